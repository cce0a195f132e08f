// The process's own mappings, for what only the kernel knows of them.
#pragma once
#include "verbs-pins.h"

#include <sys/types.h>

struct mapping {
  struct range range;
  bool is_shared;
  // The file, and where in it the mapping starts.
  uint64_t offset, inode;
  dev_t device;
  const char *path;
};

// Calls `visit` for each, lowest first. It keeps errno.
void each_mapping(void (*visit)(const struct mapping *, void *state), void *state);
