// Stands in for libc's `open`, to catch the device files that Linux would have.
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#include "courier.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

typedef int opener(const char *path, int flags, ...);

static int open_as(const char *name, opener **real, const char *path, int flags, va_list rest) {
  // libc answers a null path with an error, though its header rules one out.
  const char *volatile given = path;
  if (given && strncmp(path, ISSM_PREFIX, strlen(ISSM_PREFIX)) == 0)
    return open_issm_device(path + strlen(ISSM_PREFIX));
  if (given && strcmp(path, CM_DEVICE) == 0) return open_cm_device();
  bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
  if (!*real) *real = (opener *)dlsym(RTLD_NEXT, name);
  return (*real)(path, flags, mode);
}

#define INTERPOSE(name)                                \
  EXPORT int name(const char *path, int flags, ...) {  \
    static opener *real;                               \
    va_list rest;                                      \
    va_start(rest, flags);                             \
    int fd = open_as(#name, &real, path, flags, rest); \
    va_end(rest);                                      \
    return fd;                                         \
  }

INTERPOSE(open)
INTERPOSE(open64)
