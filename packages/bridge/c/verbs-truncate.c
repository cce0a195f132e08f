// Stands in for the calls that take pages from a file, and so from every mapping of it.
#undef _FILE_OFFSET_BITS
#include "verbs-mappings.h"

#ifdef __GLIBC__
#include <fcntl.h>
#include <sys/stat.h>

struct cut {
  struct loss loss;
  struct stat64 file;
  // Offsets in the file. Only whole pages go.
  uint64_t start, end;
  // A hole leaves the copies that a private mapping has made.
  bool spares_private;
};

// Btrfs and overlayfs give a mapping another device than they give the file.
static bool is_of_file(const struct mapping *mapping, const struct stat64 *file) {
  struct stat64 named;
  return mapping->inode == file->st_ino &&
         (mapping->device == file->st_dev || (stat64(mapping->path, &named) == 0 && named.st_dev == file->st_dev));
}

static void lose_mapped_part(const struct mapping *mapping, void *state) {
  const struct cut *cut = state;
  if (!is_of_file(mapping, &cut->file) || (cut->spares_private && !mapping->is_shared)) return;
  uint64_t page = getpagesize(), start = (cut->start + page - 1) & -page, end = cut->end & -page;
  uint64_t mapping_end = mapping->offset + (mapping->range.end - mapping->range.start);
  if (start < mapping->offset) start = mapping->offset;
  if (end > mapping_end) end = mapping_end;
  uintptr_t base = mapping->range.start - mapping->offset;
  if (start < end) loss_end(&cut->loss, (struct range){base + start, base + end});
}

static struct cut cut_from(const char *cause, uint64_t start, uint64_t end) {
  return (struct cut){.loss = loss_begin(cause, NO_RANGE), .start = start, .end = end};
}

static int finish(struct cut *cut, int result) {
  if (result == 0 && cut->start < (uint64_t)cut->file.st_size) each_mapping(lose_mapped_part, cut);
  return result;
}

#define INTERPOSE_TRUNCATE(name, file_type, offset_type, stat_of) \
  NEXT_FUNCTION(name)                                             \
  EXPORT int name(file_type file, offset_type size) {             \
    struct cut cut = cut_from(#name, size, UINT64_MAX);           \
    if (any_pins()) stat_of(file, &cut.file);                     \
    return finish(&cut, NEXT(name)(file, size));                  \
  }

#define INTERPOSE_FALLOCATE(name, offset_type)                                                      \
  NEXT_FUNCTION(name)                                                                               \
  EXPORT int name(int fd, int mode, offset_type start, offset_type size) {                          \
    struct cut cut = cut_from(#name, start, (uint64_t)start + size);                                \
    cut.spares_private = true;                                                                      \
    if (any_pins() && mode & (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE)) fstat64(fd, &cut.file); \
    return finish(&cut, NEXT(name)(fd, mode, start, size));                                         \
  }

INTERPOSE_TRUNCATE(truncate, const char *, off_t, stat64)
INTERPOSE_TRUNCATE(ftruncate, int, off_t, fstat64)
INTERPOSE_FALLOCATE(fallocate, off_t)
INTERPOSE_TRUNCATE(truncate64, const char *, off64_t, stat64)
INTERPOSE_TRUNCATE(ftruncate64, int, off64_t, fstat64)
INTERPOSE_FALLOCATE(fallocate64, off64_t)
#endif
