// Stands in for `free` and `realloc`, and so for C++'s `delete`. Only glibc's allocator needs that: any
// other gives pages up by calls that the library sees.
#include "verbs-allocator.h"

#include <stdlib.h>
#include <string.h>

static bool has_own_mapping(void *block) { return flags_of(block) & HAS_OWN_MAPPING; }

static inline struct heap heap_of(void *block, size_t size) {
  if (!(flags_of(block) & IN_THREAD_HEAP)) return main_heap();
  return allocator.knows_thread_heaps ? thread_heap_of(block, size) : (struct heap){UNKNOWN_HEAP, NULL, 0};
}

static void free_in_heap(void *block, size_t size) {
  uint64_t serial = latest_serial();
  struct heap heap = heap_of(block, size);
  pins_suspend("free", bytes_at(block, size));
  allocator.free(block);
  struct range trimmed = trimmed_from(heap);
  if (trimmed.end)
    loss_end(&(struct loss){.cause = "free", .last_serial = serial, .freed = bytes_at(block, size)}, trimmed);
}

static __attribute__((noinline)) void free_watched(void *block) {
  if (is_substitute(block)) {
    retire_substitute("free", block);
    block = original_of(block);
  }
  size_t size = allocator.size_of(block);
  if (!has_own_mapping(block)) return free_in_heap(block, size);
  struct loss loss = loss_begin("free", pages_at(block, size));
  allocator.free(block);
  loss_end(&loss, loss.at_risk);
}

static inline bool is_watched(void *block) { return (any_pins() && block && allocator.is_glibc) || is_substitute(block); }

EXPORT void free(void *block) {
  if (!has_allocator()) return;
  if (is_watched(block)) free_watched(block);
  else allocator.free(block);
}

static bool has_moved(uintptr_t block, void *result, size_t new_size) {
  return (uintptr_t)result != block && (result || new_size == 0);
}

static void *realloc_mapping(void *block, size_t size, size_t new_size) {
  struct range pages = pages_at(block, size);
  uintptr_t start = (uintptr_t)block;
  struct loss loss = loss_begin("realloc", new_size > size ? pages : (struct range){start + new_size, pages.end});
  void *result = allocator.realloc(block, new_size);
  struct range tail = {result ? page_up(start + allocator.size_of(result)) : pages.end, pages.end};
  loss_end(&loss, has_moved(start, result, new_size) ? pages : tail);
  return result;
}

static void *realloc_in_heap(void *block, size_t size, size_t new_size) {
  struct range old = bytes_at(block, size);
  struct loss loss = loss_begin("realloc", NO_RANGE);
  struct heap heap = heap_of(block, size);
  // Afterwards, another thread might have the old block already.
  pins_suspend("realloc", old);
  void *result = allocator.realloc(block, new_size);
  if (has_moved(old.start, result, new_size)) loss.freed = old;
  else if (!result) pins_resume(old);
  loss_end(&loss, trimmed_from(heap));
  return result;
}

static void *realloc_watched(void *block, size_t new_size) {
  void *result = (has_own_mapping(block) ? realloc_mapping : realloc_in_heap)(block, allocator.size_of(block), new_size);
  if (result) pins_resume(bytes_at(result, allocator.size_of(result)));
  return result;
}

static void *realloc_substitute(void *substitute, size_t new_size) {
  void *original = memcpy(original_of(substitute), substitute, allocator.size_of(substitute));
  void *result = realloc_watched(original, new_size);
  if (result || new_size == 0) retire_substitute("realloc", substitute);
  return result;
}

EXPORT void *realloc(void *block, size_t new_size) {
  if (!has_allocator()) return NULL;
  if (!block && allocator.is_glibc) return malloc(new_size);
  if (!is_watched(block)) return allocator.realloc(block, new_size);
  return (is_substitute(block) ? realloc_substitute : realloc_watched)(block, new_size);
}
