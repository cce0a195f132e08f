// A sanitizer's allocator unmaps by system calls of its own, and may come before this library's `free`.
// It reports each block to hooks instead.
#include "verbs-pins.h"

#define WEAK __attribute__((weak))
WEAK int __sanitizer_install_malloc_and_free_hooks(void (*)(const void *, size_t), void (*)(const void *));
WEAK int __sanitizer_get_ownership(const void *block);
WEAK size_t __sanitizer_get_allocated_size(const void *block);

// A sanitizer gives larger blocks pages of their own.
enum { LARGEST_SMALL_BLOCK = 128 << 10 };

bool has_sanitizer(void) {
  return __sanitizer_install_malloc_and_free_hooks && __sanitizer_get_ownership && __sanitizer_get_allocated_size;
}

static void on_malloc(const void *block, size_t size) { pins_resume(bytes_at(block, size)); }

static void on_free(const void *block) {
  // A bad pointer is the sanitizer's to report.
  if (!any_pins() || !__sanitizer_get_ownership(block)) return;
  size_t size = __sanitizer_get_allocated_size(block);
  if (size <= LARGEST_SMALL_BLOCK) return pins_suspend("free or realloc", bytes_at(block, size));
  struct loss loss = loss_begin("free or realloc", NO_RANGE);
  loss_end(&loss, pages_at(block, size));
}

void watch_sanitizer(void) {
  if (has_sanitizer()) __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}
