// Blocks that the program gets in place of those that hold a freed region. See verbs-allocator.h.
#include "verbs-allocator.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOM = 64 << 20 };

// To glibc's malloc_usable_size it is the header of a block with a mapping of its own.
struct header {
  void *original;
  size_t size_and_flags;
};

struct range substitutes;
static uintptr_t first_unused;
static bool has_cache;

static void note_cache(void) { __atomic_store_n(&has_cache, true, __ATOMIC_RELAXED); }

void reserve_substitutes(void) {
  if (!has_allocator() || !allocator.is_glibc) return;
  if (getenv("MALLOC_TRIM_THRESHOLD_") || strstr(getenv("GLIBC_TUNABLES") ?: "", "trim_threshold")) return;
  void *room = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return;
  substitutes.start = first_unused = (uintptr_t)room;
  __atomic_store_n(&substitutes.end, substitutes.start + ROOM, __ATOMIC_RELEASE);
}

#ifdef __GLIBC__
NEXT_FUNCTION(mallopt)

// A cache that does not watch the heap has to keep it from being trimmed.
EXPORT int mallopt(int setting, int value) {
  if (setting == M_TRIM_THRESHOLD) note_cache();
  return NEXT(mallopt)(setting, value);
}
#endif

void *substitute_for(void *original, size_t alignment) {
  // Once the heap has taken pages from a freed region, a faulty cache must get the hit that loses data.
  if (__atomic_load_n(&has_cache, __ATOMIC_RELAXED) || any_trimmed_pins() || alignment > ROOM) return NULL;
  size_t size = allocator.size_of(original), step = 2 * sizeof(struct header);
  while (step < alignment) step *= 2;
  uintptr_t start, unused = __atomic_load_n(&first_unused, __ATOMIC_RELAXED);
  do {
    start = (unused + sizeof(struct header) + step - 1) & -step;
    if (start + size > substitutes.end) return NULL;
  } while (!__atomic_compare_exchange_n(&first_unused, &unused, start + size, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  ((struct header *)start)[-1] = (struct header){original, (size + sizeof(struct header)) | HAS_OWN_MAPPING};
  return (void *)start;
}

void *original_of(void *substitute) { return ((struct header *)substitute)[-1].original; }

void retire_substitute(const char *cause, void *substitute) {
  size_t size = allocator.size_of(substitute);
  // It took the substitute for a miss, and keeps that region across `free` as it does the first.
  if (pins_lie_in(bytes_at(substitute, size)) && freed_pins_overlap(bytes_at(original_of(substitute), size)))
    note_cache();
  pins_suspend(cause, bytes_at(substitute, size));
}
