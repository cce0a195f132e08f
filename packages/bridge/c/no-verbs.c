// Takes the place of the verbs and CM files where libibverbs' headers are missing.
#include "courier.h"

#include <errno.h>
#include <stdio.h>

int open_cm_device(void) {
  errno = ENODEV;
  return -1;
}

// Every program of libibverbs or librdmacm starts here.
EXPORT void *ibv_get_device_list(int *count);
void *ibv_get_device_list(int *count) {
  fprintf(stderr, "ibkit: running %s needs infiniband/verbs.h; on Debian or Ubuntu, run: "
                  "apt-get install libibverbs-dev\n", program_invocation_short_name);
  if (count) *count = 0;
  errno = ENOSYS;
  return NULL;
}
