// Sending and receiving MADs.
#include "umad.h"

#include <infiniband/umad_types.h>
#include <stdio.h>
#include <string.h>

// Linux wants room for the common header and RMPP's, whatever the class.
enum { LEAST_SIZE = 36 };
// The emulator keeps room for this many sends that it cannot refuse.
enum { MAX_UNCONFIRMED = 1024 };

// libibumad's own four assume an older header, with no P_Key index, until it has opened a device.
EXPORT size_t umad_size(void) { return sizeof(ib_user_mad_t); }
EXPORT void *umad_get_mad(void *umad) { return (ib_user_mad_t *)umad + 1; }
EXPORT int umad_get_pkey(void *umad) { return ((ib_user_mad_t *)umad)->addr.pkey_index; }
EXPORT int umad_set_pkey(void *umad, int pkey_index) {
  ((ib_user_mad_t *)umad)->addr.pkey_index = pkey_index;
  return 0;
}

static bool has_agent(const uint32_t *agents, unsigned agent) {
  return agent < UMAD_CA_MAX_AGENTS && __atomic_load_n(agents, __ATOMIC_SEQ_CST) >> agent & 1;
}

// Whether it is a request whose transaction ID is above all before it, and so repeats none.
static bool is_fresh_request(struct handle *handle, const void *mad) {
  struct umad_hdr header;
  memcpy(&header, mad, sizeof header);
  if (header.method & UMAD_METHOD_RESP_MASK || header.method == UMAD_METHOD_TRAP_REPRESS) return false;
  uint64_t tid = (uint32_t)be64toh(header.tid), fresh = __atomic_load_n(&handle->fresh_tid, __ATOMIC_SEQ_CST);
  while (tid >= fresh) {
    if (__atomic_compare_exchange_n(&handle->fresh_tid, &fresh, tid + 1, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
      return true;
  }
  return false;
}

// On Linux a bad send fails at once. Waiting for the emulator's verdict on each would slow a sweep,
// so the usual request, which cannot fail, does not wait.
static bool may_fail(struct handle *handle, const ib_user_mad_t *header, int length) {
  return !is_fresh_request(handle, header + 1) || length > MAD_SIZE || header->addr.grh_present ||
         has_agent(&handle->rmpp_agents, header->agent_id) ||
         __atomic_add_fetch(&handle->unconfirmed, 1, __ATOMIC_SEQ_CST) >= MAX_UNCONFIRMED;
}

EXPORT int umad_send(int fd, int agentid, void *umad, int length, int timeout_ms, int retries) {
  struct handle *handle = find_handle(fd);
  if (!handle || !has_agent(&handle->agents, agentid) || length < LEAST_SIZE) {
    errno = handle ? EINVAL : EBADF;
    return -EIO;
  }
  ib_user_mad_t *header = umad;
  header->agent_id = agentid;
  header->timeout_ms = timeout_ms;
  header->retries = retries;
  const ib_mad_addr_t *to = &header->addr;
  struct ibkit_umad_send send = {
      .agent = agentid,
      .timeout_ms = timeout_ms,
      .retries = retries,
      .wants_answer = !handle->is_inherited && may_fail(handle, header, length),
      .qp = be32toh(to->qpn),
      .lid = be16toh(to->lid),
      .sl = to->sl,
      .path_bits = to->path_bits,
      .p_key_index = to->pkey_index,
      .has_grh = to->grh_present,
      .gid_index = to->gid_index,
      .hop_limit = to->hop_limit,
      .traffic_class = to->traffic_class,
      .flow_label = be32toh(to->flow_label),
  };
  memcpy(send.gid, to->gid, sizeof send.gid);
  struct request request = {IBKIT_UMAD_SEND, &send, sizeof send, header + 1, length};
  int error = send.wants_answer ? channel_call(&handle->calls, request, NULL, 0) : channel_post(&handle->calls, request);
  if (send.wants_answer) __atomic_store_n(&handle->unconfirmed, error ? MAX_UNCONFIRMED : 0, __ATOMIC_SEQ_CST);
  errno = error;
  return error ? -EIO : 0;
}

static void fill_header(ib_user_mad_t *header, const struct ibkit_umad_received *from) {
  header->agent_id = from->agent;
  header->status = from->status;
  header->timeout_ms = header->retries = 0;
  header->length = sizeof *header + from->length;
  header->addr = (ib_mad_addr_t){
      .qpn = htobe32(from->qp),
      .lid = htobe16(from->lid),
      .sl = from->sl,
      .path_bits = from->path_bits,
      .pkey_index = from->p_key_index,
      .grh_present = from->has_grh,
      .gid_index = from->gid_index,
      .hop_limit = from->hop_limit,
      .traffic_class = from->traffic_class,
      .flow_label = htobe32(from->flow_label),
  };
  memcpy(header->addr.gid, from->gid, sizeof from->gid);
}

// What is past the first MAD stays in the socket until it fits, and keeps the descriptor readable.
static int take_message(struct handle *handle, ib_user_mad_t *header, int *length) {
  if (!handle->is_holding) {
    int error = channel_read(&handle->inbox, &handle->held, sizeof handle->held, false);
    if (error) return error;
  }
  if (handle->held.received.fills_queue && !handle->has_warned_of_loss) {
    handle->has_warned_of_loss = true;
    fprintf(stderr, "ibkit: %s left too many MADs unread; any that arrived while its queue was full are lost\n",
            program_invocation_short_name);
  }
  int room = *length, size = handle->held.received.length;
  int start = size < MAD_SIZE ? size : MAD_SIZE;
  handle->is_holding = room < size;
  if (room < start) return EINVAL;
  fill_header(header, &handle->held.received);
  memcpy(header + 1, handle->held.mad, start);
  *length = size;
  if (room < size) return ENOSPC;
  return channel_read(&handle->inbox, (char *)(header + 1) + start, size - start, true);
}

EXPORT int umad_poll(int fd, int timeout_ms) {
  struct handle *handle = find_handle(fd);
  if (!handle) return failure(EBADF);
  int error = handle->is_holding ? 0 : channel_wait(&handle->inbox, timeout_ms);
  return error == 0 ? 0 : error == ETIMEDOUT ? -ETIMEDOUT : -EIO;
}

EXPORT int umad_recv(int fd, void *umad, int *length, int timeout_ms) {
  struct handle *handle = find_handle(fd);
  if (!handle || !umad || !length) return failure(handle ? EINVAL : EBADF);
  for (;;) {
    int cancel_state = acquire(&handle->inbox.reading);
    int error = take_message(handle, umad, length);
    release(&handle->inbox.reading, cancel_state);
    if (error == ECONNRESET) emulator_gone();
    if (error != EAGAIN || timeout_ms == 0) {
      errno = error;
      return error ? -error : (int)((ib_user_mad_t *)umad)->agent_id;
    }
    error = channel_wait(&handle->inbox, timeout_ms);
    if (error) {
      errno = error;
      return error == ETIMEDOUT ? -ETIMEDOUT : -EIO;
    }
  }
}
