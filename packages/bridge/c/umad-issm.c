// A subnet manager announces itself by holding a device file open. Here that is a session.
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#include "umad.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define ISSM_PREFIX "/dev/infiniband/ibkit-issm"

EXPORT int umad_get_issm_path(const char *ca_name, int portnum, char path[], int max) {
  uint32_t number;
  int error = resolve_port(ca_name, portnum, &number);
  if (error) return failure(error);
  snprintf(path, max, ISSM_PREFIX "%u", number);
  return 0;
}

static int claim(const char *number) {
  struct channel channel;
  struct ibkit_umad_claim_sm request = {.port = atoi(number)};
  int error = channel_open(&channel, "umad");
  if (!error) {
    error = channel_call(&channel, REQUEST(IBKIT_UMAD_CLAIM_SM, request), NULL, 0);
    if (!error) return channel_detach(&channel);
    channel_close(&channel);
  }
  errno = error;
  return -1;
}

typedef int opener(const char *path, int flags, ...);

static int open_as(const char *name, opener **real, const char *path, int flags, va_list rest) {
  // libc answers a null path with an error, though its header rules one out.
  const char *volatile given = path;
  if (given && strncmp(path, ISSM_PREFIX, strlen(ISSM_PREFIX)) == 0)
    return claim(path + strlen(ISSM_PREFIX));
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
