// Stands in for `free` and `realloc`, and so for C++'s `delete`.
//
// A small block keeps its pages when it is freed, so on Linux a region in it goes on working, and a
// registration cache rightly uses it again when malloc gives the block out again. Any other use is a
// use after free. To tell the two apart, such a block is kept from the allocator for a while.
#include "verbs-glibc-heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static struct {
  void (*free)(void *);
  void *(*realloc)(void *, size_t);
  // NULL if the allocator has none, or a sanitizer reports its blocks.
  size_t (*size_of)(void *);
  bool is_glibc, knows_thread_heaps;
} allocator;

static bool in_one_library(void *function, void *other) {
  Dl_info one, two;
  return dladdr(function, &one) && dladdr(other, &two) && one.dli_fbase == two.dli_fbase;
}

// False for a call that the search itself makes: dlsym may free the text of an old error.
static bool find_allocator(void) {
  static __thread __attribute__((tls_model("initial-exec"))) volatile bool is_searching;
  if (is_searching) return false;
  is_searching = true;
  void *next_free = dlsym(RTLD_NEXT, "free"), *size_of = dlsym(RTLD_NEXT, "malloc_usable_size");
  allocator.realloc = dlsym(RTLD_NEXT, "realloc");
  if (!has_sanitizer() && in_one_library(next_free, size_of)) allocator.size_of = size_of;
  allocator.is_glibc = &__curbrk && in_one_library(next_free, dlsym(RTLD_NEXT, "gnu_get_libc_version"));
  // Huge pages change the alignment of heaps.
  allocator.knows_thread_heaps = !strstr(getenv("GLIBC_TUNABLES") ?: "", "hugetlb");
  __atomic_store_n(&allocator.free, next_free, __ATOMIC_RELEASE);
  is_searching = false;
  return true;
}

static bool has_allocator(void) { return __atomic_load_n(&allocator.free, __ATOMIC_ACQUIRE) || find_allocator(); }

// Later, the search could clear an error that the program has yet to take from dlerror.
__attribute__((constructor)) static void find_allocator_early(void) { has_allocator(); }

static bool has_own_mapping(void *block) { return allocator.is_glibc && flags_of(block) & HAS_OWN_MAPPING; }

static inline struct heap heap_of(void *block, size_t size) {
  if (allocator.is_glibc && !(flags_of(block) & IN_THREAD_HEAP)) return main_heap();
  if (allocator.is_glibc && allocator.knows_thread_heaps) return thread_heap_of(block, size);
  return (struct heap){UNKNOWN_HEAP, NULL, 0};
}

static inline void free_in_heap(void *block, size_t size) {
  uint64_t serial = latest_serial();
  struct heap heap = heap_of(block, size);
  allocator.free(block);
  struct range trimmed = trimmed_from(heap);
  if (trimmed.end)
    loss_end(&(struct loss){.cause = "free", .last_serial = serial, .freed = bytes_at(block, size)}, trimmed);
}

// The latest small blocks that were freed with a region in them.
enum { MOST_KEPT = 256 };
static void *kept[MOST_KEPT];
static unsigned kept_count;

static bool stop_keeping(void *block) {
  for (void **slot = kept; slot < kept + MOST_KEPT; slot++) {
    void *expected = block;
    if (__atomic_load_n(slot, __ATOMIC_RELAXED) == block &&
        __atomic_compare_exchange_n(slot, &expected, NULL, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
      return true;
  }
  return false;
}

static void give_back(void *block) {
  size_t size = allocator.size_of(block);
  pins_resume(bytes_at(block, size));
  free_in_heap(block, size);
}

static void keep_or_free(const char *cause, void *block, size_t size) {
  if (size > LARGEST_SMALL_BLOCK || !pins_lie_in(bytes_at(block, size))) return free_in_heap(block, size);
  if (stop_keeping(block)) {
    // A double free, which is the allocator's to report.
    give_back(block);
    return allocator.free(block);
  }
  pins_suspend(cause, bytes_at(block, size));
  void **slot = &kept[__atomic_fetch_add(&kept_count, 1, __ATOMIC_RELAXED) % MOST_KEPT];
  void *oldest = __atomic_exchange_n(slot, block, __ATOMIC_ACQ_REL);
  if (oldest) give_back(oldest);
}

void release_freed_block(void *block) {
  if (stop_keeping(block)) keep_or_free("free", block, allocator.size_of(block));
}

static __attribute__((noinline)) void free_watched(void *block) {
  size_t size = allocator.size_of(block);
  if (!has_own_mapping(block)) return keep_or_free("free", block, size);
  struct loss loss = loss_begin("free", pages_at(block, size));
  allocator.free(block);
  loss_end(&loss, loss.at_risk);
}

EXPORT void free(void *block) {
  if (!has_allocator()) return;
  if (any_pins() && block && allocator.size_of) free_watched(block);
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

// realloc has freed the old block by itself. It is nearly always what the next malloc of its size gives.
static void keep_moved_block(struct range old) {
  size_t size = old.end - old.start;
  if (size > LARGEST_SMALL_BLOCK || !pins_lie_in(old)) return;
  void *again = malloc(size);
  if ((uintptr_t)again == old.start) keep_or_free("realloc", again, size);
  else free(again);
}

static void *realloc_in_heap(void *block, size_t size, size_t new_size) {
  struct range old = bytes_at(block, size);
  struct loss loss = loss_begin("realloc", NO_RANGE);
  struct heap heap = heap_of(block, size);
  void *result = allocator.realloc(block, new_size);
  bool moved = has_moved(old.start, result, new_size);
  if (moved) loss.freed = old;
  loss_end(&loss, trimmed_from(heap));
  if (moved) keep_moved_block(old);
  return result;
}

EXPORT void *realloc(void *block, size_t new_size) {
  if (!has_allocator()) return NULL;
  if (!any_pins() || !block || !allocator.size_of) return allocator.realloc(block, new_size);
  return (has_own_mapping(block) ? realloc_mapping : realloc_in_heap)(block, allocator.size_of(block), new_size);
}
