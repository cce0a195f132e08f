// What the parts of the libibumad service share.
#pragma once
#include "courier.h"

#include <errno.h>
#include <infiniband/umad.h>

enum { MAD_SIZE = 256 };

// An open port. The program knows it by the inbox's descriptor.
struct handle {
  struct channel calls, inbox;
  // A bit for each registered agent, and for each of those that has an RMPP version.
  uint32_t agents, rmpp_agents;
  // One more than the highest transaction ID of any request so far.
  uint64_t fresh_tid;
  // Sends since the emulator last confirmed one.
  uint32_t unconfirmed;
  // A forked child shares the sockets, so it could take the answer to another process's call.
  bool is_inherited;
  bool has_warned_of_loss;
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
