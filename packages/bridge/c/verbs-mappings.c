#include "verbs-mappings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

void each_mapping(void (*visit)(const struct mapping *, void *), void *state) {
  int errno_before = errno;
  FILE *maps = fopen("/proc/thread-self/maps", "re");
  char *line = NULL;
  for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
    struct mapping mapping;
    char rights[5];
    unsigned major, minor;
    int path_at;
    if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNx64 " %x:%x %" SCNu64 " %n", &mapping.range.start,
               &mapping.range.end, rights, &mapping.offset, &major, &minor, &mapping.inode, &path_at) < 7)
      continue;
    line[strcspn(line, "\n")] = '\0';
    mapping.is_shared = rights[3] == 's';
    mapping.device = makedev(major, minor);
    mapping.path = line + path_at;
    visit(&mapping, state);
  }
  free(line);
  if (maps) fclose(maps);
  errno = errno_before;
}
