// Stands in for glibc's `malloc_trim`, which empties free pages in the midst of every heap. Nothing
// says which, so it compares the registered pages that are resident before and after.
#include "verbs-glibc-heap.h"

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>

NEXT_FUNCTION(malloc_trim)

enum { POPULATE_READ = 22, BATCH_PAGES = 4096 };
// Past this size a region is not worth mapping in, only to see whether it stays so.
enum { MOST_POPULATED_BYTES = 64 << 20 };

// Which pages of part of a region were resident.
struct sample {
  struct range pages;
  unsigned char resident[BATCH_PAGES];
};

// mincore refuses a range with a hole in it, and a hole is not resident.
static void find_resident(uintptr_t start, size_t count, unsigned char *resident) {
  size_t page = getpagesize(), half = count / 2;
  if (count == 0 || mincore((void *)start, count * page, resident) == 0) return;
  *resident = 0;
  if (count == 1) return;
  find_resident(start, half, resident);
  find_resident(start + half * page, count - half, resident + half);
}

static void take(struct sample *sample, struct range pages) {
  sample->pages = pages;
  find_resident(pages.start, (pages.end - pages.start) / getpagesize(), sample->resident);
}

// Counts the samples that cover all regions, and takes as many of them as there is room for.
static size_t sample_regions(struct sample *samples, size_t room) {
  size_t count = 0, batch = (size_t)BATCH_PAGES * getpagesize();
  for (struct range pages = NO_RANGE; (pages = pinned_pages_from(pages.end)).end;) {
    size_t size = pages.end - pages.start;
    if (count < room && size <= MOST_POPULATED_BYTES) madvise((void *)pages.start, size, POPULATE_READ);
    for (uintptr_t at = pages.start; at < pages.end; at += batch, count++) {
      struct range part = {at, pages.end - at < batch ? pages.end : at + batch};
      if (count < room) take(&samples[count], part);
    }
  }
  return count;
}

static void lose_emptied(const struct loss *loss, const struct sample *before) {
  struct sample after;
  take(&after, before->pages);
  size_t page = getpagesize(), count = (after.pages.end - after.pages.start) / page;
  for (size_t first = 0, end; first < count; first = end + 1) {
    for (end = first; end < count && before->resident[end] & ~after.resident[end] & 1;) end++;
    loss_end(loss, (struct range){after.pages.start + first * page, after.pages.start + end * page});
  }
}

EXPORT int malloc_trim(size_t pad) {
  if (!any_pins()) return NEXT(malloc_trim)(pad);
  int errno_before = errno;
  struct loss loss = loss_begin("malloc_trim", NO_RANGE);
  struct heap heap = main_heap();
  // Not from malloc, which would change what there is to trim.
  size_t count = sample_regions(NULL, 0), size = count * sizeof(struct sample);
  struct sample *samples = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (samples == MAP_FAILED) count = 0;
  sample_regions(samples, count);
  int result = NEXT(malloc_trim)(pad);
  loss_end(&loss, trimmed_from(heap));
  for (size_t i = 0; i < count; i++) lose_emptied(&loss, &samples[i]);
  if (count > 0) munmap(samples, size);
  errno = errno_before;
  return result;
}
#endif
