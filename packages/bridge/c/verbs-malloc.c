// Stands in for `malloc` and its like, and so for C++'s `new`, to see freed regions' blocks given out again.
#include "verbs-allocator.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

struct allocator allocator;

static bool in_one_library(void *function, void *other) {
  Dl_info one, two;
  return dladdr(function, &one) && dladdr(other, &two) && one.dli_fbase == two.dli_fbase;
}

bool find_allocator(void) {
  static __thread __attribute__((tls_model("initial-exec"))) volatile bool is_searching;
  if (is_searching) return false;
  is_searching = true;
  void *next_free = dlsym(RTLD_NEXT, "free"), *size_of = dlsym(RTLD_NEXT, "malloc_usable_size");
  allocator.malloc = dlsym(RTLD_NEXT, "malloc");
  allocator.calloc = dlsym(RTLD_NEXT, "calloc");
  allocator.realloc = dlsym(RTLD_NEXT, "realloc");
  if (!has_sanitizer() && in_one_library(next_free, size_of)) allocator.size_of = size_of;
  allocator.is_glibc =
      allocator.size_of && &__curbrk && in_one_library(next_free, dlsym(RTLD_NEXT, "gnu_get_libc_version"));
  // Huge pages change the alignment of heaps.
  allocator.knows_thread_heaps = !strstr(getenv("GLIBC_TUNABLES") ?: "", "hugetlb");
  __atomic_store_n(&allocator.free, next_free, __ATOMIC_RELEASE);
  is_searching = false;
  return true;
}

// Later, the search could clear an error that the program has yet to take from dlerror.
__attribute__((constructor)) static void find_allocator_early(void) { has_allocator(); }

static __attribute__((noinline)) void *give_out(void *block, size_t alignment) {
  struct range range = block ? bytes_at(block, allocator.size_of(block)) : NO_RANGE;
  if (!freed_pins_overlap(range)) return block;
  void *substitute = substitute_for(block, alignment);
  if (!substitute) pins_resume(range);
  return substitute ?: block;
}

// Another thread may free the block, with the first region, during the call: so the look comes after.
static inline void *checked(void *block, size_t alignment) { return any_freed_pins() ? give_out(block, alignment) : block; }

// Any other allocator gets a tail call, which keeps this library out of a sanitizer's stack traces.
#define ALLOCATE(call, alignment) (!has_allocator() ? NULL : allocator.is_glibc ? checked(call, alignment) : (call))

EXPORT void *malloc(size_t size) { return ALLOCATE(allocator.malloc(size), 0); }
EXPORT void *calloc(size_t count, size_t size) { return ALLOCATE(allocator.calloc(count, size), 0); }

#ifdef __GLIBC__
NEXT_FUNCTION(aligned_alloc)
NEXT_FUNCTION(memalign)
NEXT_FUNCTION(posix_memalign)
NEXT_FUNCTION(valloc)
NEXT_FUNCTION(pvalloc)

EXPORT void *aligned_alloc(size_t alignment, size_t size) { return ALLOCATE(NEXT(aligned_alloc)(alignment, size), alignment); }
EXPORT void *memalign(size_t alignment, size_t size) { return ALLOCATE(NEXT(memalign)(alignment, size), alignment); }
EXPORT void *valloc(size_t size) { return ALLOCATE(NEXT(valloc)(size), getpagesize()); }
EXPORT void *pvalloc(size_t size) { return ALLOCATE(NEXT(pvalloc)(size), getpagesize()); }

EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
  if (!has_allocator() || !allocator.is_glibc) return NEXT(posix_memalign)(block, alignment, size);
  int error = NEXT(posix_memalign)(block, alignment, size);
  if (!error) *block = checked(*block, alignment);
  return error;
}
#endif
