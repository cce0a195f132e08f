// Stands in for the calls by which a program, or an allocator other than glibc's, gives pages up. Each
// goes on to the next function of its name, where UCX and Open MPI keep their own hooks.
#undef _FILE_OFFSET_BITS
#include "verbs-mappings.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

// Newer than some systems' headers.
enum { DONTUNMAP = 4, DONTNEED_LOCKED = 24, FIXED_NOREPLACE = 0x100000 };

NEXT_FUNCTION(munmap)
NEXT_FUNCTION(mremap)
NEXT_FUNCTION(madvise)
NEXT_FUNCTION(brk)
NEXT_FUNCTION(sbrk)
NEXT_FUNCTION(shmdt)
NEXT_FUNCTION(shmat)

static void end_whole(const struct loss *loss, bool is_lost) { loss_end(loss, is_lost ? loss->at_risk : NO_RANGE); }

EXPORT int munmap(void *start, size_t size) {
  struct loss loss = loss_begin("munmap", pages_at(start, size));
  int result = NEXT(munmap)(start, size);
  end_whole(&loss, result == 0);
  return result;
}

#define INTERPOSE_MMAP(name, offset_type)                                                            \
  NEXT_FUNCTION(name)                                                                                \
  EXPORT void *name(void *start, size_t size, int rights, int flags, int fd, offset_type offset) {   \
    bool replaces = (flags & MAP_FIXED) && !(flags & FIXED_NOREPLACE);                               \
    struct loss loss = loss_begin("mmap MAP_FIXED", replaces ? pages_at(start, size) : NO_RANGE);    \
    void *result = NEXT(name)(start, size, rights, flags, fd, offset);                               \
    end_whole(&loss, result != MAP_FAILED);                                                          \
    return result;                                                                                   \
  }

INTERPOSE_MMAP(mmap, off_t)
#ifdef __GLIBC__
INTERPOSE_MMAP(mmap64, off64_t)
#endif

EXPORT void *mremap(void *start, size_t size, size_t new_size, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  void *target = flags & (MREMAP_FIXED | DONTUNMAP) ? va_arg(rest, void *) : NULL;
  va_end(rest);
  struct range all = pages_at(start, size), tail = {page_up((uintptr_t)start + new_size), all.end};
  bool may_move = flags & (MREMAP_FIXED | DONTUNMAP) || (flags & MREMAP_MAYMOVE && tail.start > all.end);
  struct loss source = loss_begin("mremap", may_move ? all : tail);
  struct loss replaced = loss_begin("mremap", flags & MREMAP_FIXED ? pages_at(target, new_size) : NO_RANGE);
  void *result = NEXT(mremap)(start, size, new_size, flags, target);
  loss_end(&source, result == MAP_FAILED ? NO_RANGE : result == start ? tail : all);
  end_whole(&replaced, result != MAP_FAILED);
  return result;
}

// MADV_FREE is not here, since Linux never reclaims a pinned page.
EXPORT int madvise(void *start, size_t size, int advice) {
  struct range pages = pages_at(start, size);
  struct loss loss = advice == MADV_DONTNEED || advice == DONTNEED_LOCKED
                         ? discard_begin("madvise", pages)
                         : loss_begin("madvise", advice == MADV_REMOVE ? pages : NO_RANGE);
  int result = NEXT(madvise)(start, size, advice);
  // With a hole in the range it fails, after it has done the rest.
  end_whole(&loss, result == 0 || errno == ENOMEM);
  return result;
}

static struct range above_break(uintptr_t new_break) {
  return (struct range){page_up(new_break), page_up((uintptr_t)NEXT(sbrk)(0))};
}

EXPORT int brk(void *end) {
  struct loss loss = loss_begin("brk", any_pins() && end ? above_break((uintptr_t)end) : NO_RANGE);
  int result = NEXT(brk)(end);
  end_whole(&loss, result == 0 && loss.at_risk.end && NEXT(sbrk)(0) == end);
  return result;
}

EXPORT void *sbrk(intptr_t change) {
  if (change >= 0 || !any_pins()) return NEXT(sbrk)(change);
  struct loss loss = loss_begin("sbrk", above_break((uintptr_t)NEXT(sbrk)(0) + change));
  void *result = NEXT(sbrk)(change);
  end_whole(&loss, result != (void *)-1);
  return result;
}

static void extend_attachment(const struct mapping *mapping, void *state) {
  struct range *found = state;
  if (mapping->range.start - mapping->offset == found->start && strncmp(mapping->path, "/SYSV", 5) == 0)
    found->end = mapping->range.end;
}

// Only the kernel knows the size of an attachment, which mprotect may have cut into several mappings.
static struct range attachment_at(const void *start) {
  struct range found = bytes_at(start, 0);
  each_mapping(extend_attachment, &found);
  return found;
}

EXPORT int shmdt(const void *start) {
  struct loss loss = loss_begin("shmdt", any_pins() ? attachment_at(start) : NO_RANGE);
  int result = NEXT(shmdt)(start);
  end_whole(&loss, result == 0);
  return result;
}

EXPORT void *shmat(int id, const void *start, int flags) {
  struct shmid_ds segment;
  if (!(flags & SHM_REMAP) || !any_pins() || shmctl(id, IPC_STAT, &segment) < 0) return NEXT(shmat)(id, start, flags);
  void *rounded = (void *)((uintptr_t)start & -(uintptr_t)SHMLBA);
  struct loss loss = loss_begin("shmat", pages_at(rounded, segment.shm_segsz));
  void *result = NEXT(shmat)(id, start, flags);
  end_whole(&loss, result != (void *)-1);
  return result;
}
