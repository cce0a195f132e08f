// A subnet manager announces itself by holding a device file open. Here that is a session.
#include "umad.h"

#include <stdio.h>
#include <stdlib.h>

EXPORT int umad_get_issm_path(const char *ca_name, int portnum, char path[], int max) {
  uint32_t number;
  int error = resolve_port(ca_name, portnum, &number);
  if (error) return failure(error);
  snprintf(path, max, ISSM_PREFIX "%u", number);
  return 0;
}

int open_issm_device(const char *number) {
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
