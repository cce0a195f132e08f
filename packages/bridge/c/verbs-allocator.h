// The allocator that comes after this library, and what becomes of a region whose block is freed.
//
// The heap must grow and shrink just as it would with no library, since that decides which regions go
// stale. So every call reaches the allocator at once. A freed block that keeps its pages is another
// matter: when malloc gives it out again, a registration cache rightly uses its region, while a peer's
// late WRITE harms the new owner, and no access shows which it is. The new owner therefore gets a
// substitute outside the heap, and the region stays stale, until the program proves to have a cache.
#pragma once
#include "verbs-glibc-heap.h"

struct allocator {
  void *(*malloc)(size_t), *(*calloc)(size_t, size_t), *(*realloc)(void *, size_t);
  void (*free)(void *);
  // NULL if the allocator has none, or a sanitizer reports its blocks.
  size_t (*size_of)(void *);
  bool is_glibc, knows_thread_heaps;
};
extern struct allocator allocator;

// False for a call that the search itself makes: dlsym may allocate, or free the text of an old error.
bool find_allocator(void);
static inline bool has_allocator(void) { return __atomic_load_n(&allocator.free, __ATOMIC_ACQUIRE) || find_allocator(); }

// Where substitutes lie. It is empty until `reserve_substitutes`.
extern struct range substitutes;

static inline bool is_substitute(const void *block) {
  return (uintptr_t)block < __atomic_load_n(&substitutes.end, __ATOMIC_ACQUIRE) && (uintptr_t)block >= substitutes.start;
}

// A zeroed block, at an address that is never used again, to give out in place of `original`; or NULL.
void *substitute_for(void *original, size_t alignment);
void *original_of(void *substitute);
// Stops work on the regions in a substitute that the program has given up.
void retire_substitute(const char *cause, void *substitute);
