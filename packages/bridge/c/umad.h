// What the parts of the libibumad service share.
#pragma once
#include "courier.h"

#include <errno.h>
#include <infiniband/umad.h>

enum { MAD_SIZE = 256 };

// An open port. The program knows it by the inbox's descriptor.
struct handle {
  struct channel calls, inbox;
  // A bit for each registered agent.
  uint32_t agents;
  // The start of the next message, which stays here if the program's buffer is too short.
  bool is_holding;
  struct {
    struct ibkit_frame frame;
    struct ibkit_umad_received received;
    uint8_t mad[MAD_SIZE];
  } __attribute__((packed)) held;
  struct handle *next;
};

struct handle *find_handle(int fd);

// Finds the number of the port that a name and number, each of which may be left open, stand for.
int resolve_port(const char *ca_name, int portnum, uint32_t *number);

// libibumad's way to fail.
static inline int failure(int error) {
  errno = error;
  return -error;
}
