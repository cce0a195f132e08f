// Opening ports, and registering agents on them.
#include "umad.h"

#include <string.h>

enum { OPEN_FABRICS_OUI = 0x001405 };

static struct handle *handles;
static pthread_mutex_t handles_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_handles(void) { pthread_mutex_lock(&handles_lock); }
static void unlock_handles(void) { pthread_mutex_unlock(&handles_lock); }

static void inherit_handles(void) {
  for (struct handle *handle = handles; handle; handle = handle->next) handle->is_inherited = true;
  unlock_handles();
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(lock_handles, unlock_handles, inherit_handles);
}

static struct handle *look_up(int fd, bool remove) {
  lock_handles();
  struct handle **link = &handles;
  while (*link && (*link)->inbox.fd != fd) link = &(*link)->next;
  struct handle *handle = *link;
  if (handle && remove) *link = handle->next;
  unlock_handles();
  return handle;
}

struct handle *find_handle(int fd) { return look_up(fd, false); }

static int connect_handle(struct handle *handle, uint32_t port) {
  int error = channel_open(&handle->calls, "umad");
  if (error) return error;
  error = channel_join(&handle->inbox, &handle->calls);
  if (!error) {
    struct ibkit_umad_open request = {.port = port, .inbox = handle->inbox.id};
    error = channel_call(&handle->calls, REQUEST(IBKIT_UMAD_OPEN, request), NULL, 0);
    if (error) channel_close(&handle->inbox);
  }
  if (error) channel_close(&handle->calls);
  return error;
}

EXPORT int umad_open_port(const char *ca_name, int portnum) {
  uint32_t port = portnum;
  int error = ca_name ? resolve_port(ca_name, portnum, &port) : 0;
  if (error) return failure(error);
  struct handle *handle = calloc(1, sizeof *handle);
  error = handle ? connect_handle(handle, port) : ENOMEM;
  if (error) {
    free(handle);
    return failure(error);
  }
  lock_handles();
  handle->next = handles;
  handles = handle;
  unlock_handles();
  return handle->inbox.fd;
}

// Newer than some headers.
EXPORT int umad_open_smi_port(const char *ca_name, int portnum);
int umad_open_smi_port(const char *ca_name, int portnum) { return umad_open_port(ca_name, portnum); }

EXPORT int umad_close_port(int fd) {
  struct handle *handle = look_up(fd, true);
  if (!handle) return failure(EINVAL);
  channel_close(&handle->inbox);
  channel_close(&handle->calls);
  free(handle);
  return 0;
}

static int add_agent(int fd, struct ibkit_umad_register request, const void *methods, uint32_t *id) {
  struct handle *handle = find_handle(fd);
  if (!handle) return EBADF;
  if (methods) memcpy(request.methods, methods, sizeof request.methods);
  struct ibkit_umad_agent added;
  int error = channel_call(&handle->calls, REQUEST(IBKIT_UMAD_REGISTER, request), &added, sizeof added);
  if (error) return error;
  if (request.rmpp_version) __atomic_or_fetch(&handle->rmpp_agents, 1u << added.agent, __ATOMIC_SEQ_CST);
  __atomic_or_fetch(&handle->agents, 1u << added.agent, __ATOMIC_SEQ_CST);
  *id = added.agent;
  return 0;
}

// The older functions return the id, and one error for every cause.
static int add_agent_plainly(int fd, struct ibkit_umad_register request, const void *methods) {
  uint32_t id = 0;
  int error = add_agent(fd, request, methods, &id);
  if (error) errno = error;
  return error ? -EPERM : (int)id;
}

EXPORT int umad_register(int fd, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                         long method_mask[16 / sizeof(long)]) {
  struct ibkit_umad_register request = {.mgmt_class = mgmt_class,
                                        .class_version = mgmt_version,
                                        .rmpp_version = rmpp_version,
                                        .oui = OPEN_FABRICS_OUI};
  return add_agent_plainly(fd, request, method_mask);
}

EXPORT int umad_register_oui(int fd, int mgmt_class, uint8_t rmpp_version, uint8_t oui[3],
                             long method_mask[16 / sizeof(long)]) {
  if (mgmt_class < 0x30 || mgmt_class > 0x4f) return failure(EINVAL);
  struct ibkit_umad_register request = {.mgmt_class = mgmt_class,
                                        .class_version = 1,
                                        .rmpp_version = rmpp_version,
                                        .oui = oui[0] << 16 | oui[1] << 8 | oui[2]};
  return add_agent_plainly(fd, request, method_mask);
}

EXPORT int umad_register2(int fd, struct umad_reg_attr *attr, uint32_t *agent_id) {
  if (!attr || !agent_id) return EINVAL;
  if (attr->flags & ~UMAD_USER_RMPP) {
    attr->flags = UMAD_USER_RMPP;
    return EINVAL;
  }
  struct ibkit_umad_register request = {.mgmt_class = attr->mgmt_class,
                                        .class_version = attr->mgmt_class_version,
                                        .rmpp_version = attr->rmpp_version,
                                        .user_rmpp = attr->flags,
                                        .oui = attr->oui};
  return add_agent(fd, request, attr->method_mask, agent_id);
}

EXPORT int umad_unregister(int fd, int agentid) {
  struct handle *handle = find_handle(fd);
  struct ibkit_umad_unregister request = {.agent = agentid};
  int error = handle ? channel_call(&handle->calls, REQUEST(IBKIT_UMAD_UNREGISTER, request), NULL, 0)
                     : EBADF;
  if (error) {
    errno = error;
    return -1;
  }
  __atomic_and_fetch(&handle->agents, ~(1u << agentid), __ATOMIC_SEQ_CST);
  __atomic_and_fetch(&handle->rmpp_agents, ~(1u << agentid), __ATOMIC_SEQ_CST);
  return 0;
}
