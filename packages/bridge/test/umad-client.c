// Uses the parts of libibumad that OpenSM and the diagnostics leave alone, or use only one way.
// It runs on host-0 of fat-tree:4x2, once that is up. Its argument is the LID of host-7, or "unread"
// and a number of MADs.
#include <assert.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAD = 256, DIRECTED = 0x81, VENDOR = 0x35, GET = 1, RESPONSE = 0x81, NODE_DESCRIPTION = 0x10 };
enum { PERFORMANCE = 4, CLASS_PORT_INFO = 1, NOBODY = 900 };
enum { FOR_EVER = -1, VENDOR_HEADERS = 40, LONG = VENDOR_HEADERS + 100000, THREADS = 4, EACH = 50 };

static uint8_t oui[3] = {0x00, 0x02, 0xc9};

static void *request(int size, int class, uint32_t tid) {
  void *umad = umad_alloc(1, umad_size() + size);
  uint8_t *mad = umad_get_mad(umad);
  mad[0] = mad[2] = 1;
  mad[1] = class;
  mad[3] = GET;
  memcpy(mad + 12, &(uint32_t){htobe32(tid)}, 4);
  mad[17] = NODE_DESCRIPTION;
  return umad;
}

static uint32_t tid_of(void *umad) { return be32toh(((uint32_t *)umad_get_mad(umad))[3]); }

// Asks for the description of the node at a port of leaf-0.
static int try_asking(int fd, int agent, uint32_t tid, int exit, int timeout_ms, int retries) {
  void *umad = request(MAD, DIRECTED, tid);
  uint8_t *mad = umad_get_mad(umad);
  mad[7] = 2;
  memset(mad + 32, 0xff, 4);
  mad[129] = 1;
  mad[130] = exit;
  umad_set_addr(umad, 0xffff, 0, 0, 0);
  int result = umad_send(fd, agent, umad, MAD, timeout_ms, retries);
  umad_free(umad);
  return result;
}

#define ask(...) assert(try_asking(__VA_ARGS__) == 0)
#define REFUSED(send) assert((send) == -EIO && errno == EINVAL)

static void devices(void) {
  char names[UMAD_MAX_DEVICES][UMAD_CA_NAME_LEN];
  assert(umad_get_cas_names(names, UMAD_MAX_DEVICES) == 1);
  struct umad_device_node *list = umad_get_ca_device_list();
  assert(strcmp(list->ca_name, names[0]) == 0 && !list->next);
  umad_free_ca_device_list(list);
  umad_ca_t ca;
  assert(umad_get_ca(names[0], &ca) == 0 && ca.numports == 1 && ca.ports[1]->state == 4);
  assert(be64toh(ca.node_guid) == 0x0002c90300000010 && ca.ports[1]->pkeys[0] == 0xffff);
  umad_release_ca(&ca);
  umad_port_t port;
  assert(umad_get_ca("mlx5_9", &ca) < 0 && umad_get_port(NULL, 2, &port) < 0);
  assert(umad_open_port("mlx5_9", 1) < 0 && umad_open_port(NULL, 2) < 0);
}

static void registration(int fd) {
  long gets[16 / sizeof(long)] = {1 << GET};
  int other = umad_open_port(NULL, 0), first = umad_register_oui(fd, VENDOR, 0, oui, gets);
  assert(first == 0 && umad_register_oui(other, VENDOR, 0, oui, gets) == -EPERM);
  assert(umad_unregister(fd, first) == 0 && umad_unregister(fd, first) < 0);
  struct umad_reg_attr attr = {VENDOR, 1, .method_mask = {1 << GET}, .oui = 0x0002c9};
  uint32_t id;
  assert(umad_register2(other, &attr, &id) == 0 && id == 0);
  assert(umad_register(other, 0x50, 1, 0, NULL) < 0 && umad_register(other, VENDOR, 0x83, 0, NULL) < 0);
  for (int i = 1; i < 32; i++) assert(umad_register(other, DIRECTED, 1, 0, NULL) == i);
  assert(umad_register(other, DIRECTED, 1, 0, NULL) < 0);
  assert(umad_close_port(other) == 0 && umad_close_port(other) < 0);
}

static void waiting(int fd, int agent) {
  void *umad = request(MAD, 0, 0);
  int length = MAD;
  assert(umad_recv(fd, umad, &length, 0) == -EWOULDBLOCK);
  assert(umad_recv(fd, umad, &length, 5) == -ETIMEDOUT && umad_poll(fd, 5) == -ETIMEDOUT);
  assert(umad_send(fd, agent + 1, umad, MAD, 0, 0) < 0 && umad_send(fd, agent, umad, 8, 0, 0) < 0);

  ask(fd, agent, 7, 2, FOR_EVER, 0);
  assert(poll(&(struct pollfd){umad_get_fd(fd), POLLIN, 0}, 1, FOR_EVER) == 1);
  assert(umad_recv(fd, umad, &length, 0) == agent && length == MAD && umad_status(umad) == 0);
  assert(tid_of(umad) == 7 && strcmp((char *)umad_get_mad(umad) + 64, "host-1") == 0);

  ask(fd, agent, 0xdead, 9, 10, 2);
  assert(umad_recv(fd, umad, &length, FOR_EVER) == agent && umad_status(umad) == ETIMEDOUT);
  assert(length == 24 && tid_of(umad) == 0xdead);
  umad_free(umad);
}

// Linux fails the write itself, so nothing comes back.
static void refusals(void) {
  int fd = umad_open_port(NULL, 0), agent = umad_register(fd, DIRECTED, 1, 0, NULL), length = MAD;
  int plain = umad_register_oui(fd, VENDOR, 0, oui, NULL), splitting = umad_register_oui(fd, VENDOR, 1, oui, NULL);
  ask(fd, agent, 20, 9, FOR_EVER, 0);
  REFUSED(try_asking(fd, agent, 20, 2, FOR_EVER, 0));
  REFUSED(try_asking(fd, agent, 20, 2, 0, 0));
  void *umad = request(300, VENDOR, 21), *other_class = request(MAD, PERFORMANCE, 22);
  umad_set_addr(umad, NOBODY, 1, 0, 0);
  REFUSED(umad_send(fd, plain, umad, 300, 0, 0));
  REFUSED(umad_send(fd, splitting, umad, 300, 0, 0));
  REFUSED(umad_send(fd, plain, umad, 35, 0, 0));
  REFUSED(umad_send(fd, splitting, other_class, MAD, 0, 0));
  umad_get_mad_addr(other_class)->grh_present = 1;
  umad_get_mad_addr(other_class)->gid_index = 200;
  REFUSED(umad_send(fd, plain, other_class, MAD, 0, 0));

  // An ID is free again once its response has come, read or not.
  ask(fd, agent, 23, 2, FOR_EVER, 0);
  assert(umad_poll(fd, FOR_EVER) == 0);
  ask(fd, agent, 23, 2, FOR_EVER, 0);
  for (int i = 0; i < 2; i++)
    assert(umad_recv(fd, umad, &length, FOR_EVER) == agent && tid_of(umad) == 23 && umad_status(umad) == 0);
  umad_free(umad);
  umad_free(other_class);
  umad_close_port(fd);
}

static void any_q_key(int far_lid) {
  int fd = umad_open_port(NULL, 0), agent = umad_register(fd, PERFORMANCE, 1, 0, NULL), length = MAD;
  int q_keys[] = {0, 0x180, 0x80010000};
  for (int i = 0; i < 3; i++) {
    void *umad = request(MAD, PERFORMANCE, i);
    ((uint8_t *)umad_get_mad(umad))[17] = CLASS_PORT_INFO;
    umad_set_addr(umad, far_lid, 1, 0, q_keys[i]);
    assert(umad_send(fd, agent, umad, MAD, 30000, 0) == 0);
    assert(umad_recv(fd, umad, &length, FOR_EVER) == agent && umad_status(umad) == 0);
    umad_free(umad);
  }
  umad_close_port(fd);
}

// Whatever has a timeout waits for a response: each segment of a program's own RMPP, and a response too.
static void timed_sends(void) {
  int fd = umad_open_port(NULL, 0), length = MAD;
  uint32_t agent;
  struct umad_reg_attr attr = {VENDOR, 1, UMAD_USER_RMPP, .oui = 0x0002c9, .rmpp_version = 1};
  assert(umad_register2(fd, &attr, &agent) == 0);
  void *umad = request(MAD, VENDOR, 30);
  uint8_t *mad = umad_get_mad(umad);
  umad_set_addr(umad, NOBODY, 1, 0, 0);
  mad[26] = 1;
  assert(umad_send(fd, agent, umad, MAD, FOR_EVER, 0) == 0);
  for (int i = 0; i < 2; i++) assert(umad_send(fd, agent, umad, MAD, 10, 0) == 0);
  mad[26] = 0;
  mad[3] = RESPONSE;
  assert(umad_send(fd, agent, umad, MAD, 10, 0) == 0);
  assert(umad_set_addr(umad, NOBODY + 1, 1, 0, 0) == 0 && umad_send(fd, agent, umad, MAD, FOR_EVER, 0) == 0);
  REFUSED(umad_send(fd, agent, umad, MAD, 0, 0));
  int responses = 0;
  for (int i = 0; i < 3; i++, length = MAD) {
    assert(umad_recv(fd, umad, &length, FOR_EVER) == (int)agent && umad_status(umad) == ETIMEDOUT);
    responses += mad[3] == RESPONSE;
  }
  assert(responses == 1);
  umad_free(umad);
  umad_close_port(fd);
}

// Linux keeps 200,000 unread MADs, and beyond those only the news of timeouts.
static void unread(int sent) {
  int fd = umad_open_port(NULL, 0), agent = umad_register(fd, DIRECTED, 1, 0, NULL), length = MAD, kept = 0;
  int other = umad_open_port(NULL, 0), other_agent = umad_register(other, DIRECTED, 1, 0, NULL);
  void *umad = request(MAD, DIRECTED, 0);
  uint8_t *mad = umad_get_mad(umad);
  memset(mad + 32, 0xff, 4);
  umad_set_addr(umad, 0xffff, 0, 0, 0);
  for (int i = 0; i < sent; i++) {
    memcpy(mad + 12, &(uint32_t){htobe32(i)}, 4);
    assert(umad_send(fd, agent, umad, MAD, FOR_EVER, 0) == 0);
  }
  // This one waits for the emulator, as its ID is not the highest. Then a later timeout passes.
  ask(fd, agent, 0, 9, 200, 0);
  ask(other, other_agent, 0, 9, 400, 0);
  assert(umad_poll(other, FOR_EVER) == 0);
  while (umad_recv(fd, umad, &length, FOR_EVER) == agent && umad_status(umad) == 0) kept++;
  assert(umad_status(umad) == ETIMEDOUT);
  printf("%d\n", kept);
}

struct sender {
  int fd, agent, first;
  pthread_t thread;
};

static void *send_many(void *given) {
  struct sender *sender = given;
  for (int i = 0; i < EACH; i++) ask(sender->fd, sender->agent, sender->first + i, 2, FOR_EVER, 0);
  return NULL;
}

static void threads(int fd, int agent) {
  struct sender senders[THREADS];
  for (int i = 0; i < THREADS; i++) {
    senders[i] = (struct sender){.fd = fd, .agent = agent, .first = i * EACH};
    pthread_create(&senders[i].thread, NULL, send_many, &senders[i]);
  }
  void *umad = request(MAD, 0, 0);
  char seen[THREADS * EACH] = {0};
  for (int i = 0, length = MAD; i < THREADS * EACH; i++) {
    assert(umad_recv(fd, umad, &length, FOR_EVER) == agent && !seen[tid_of(umad)]++);
  }
  for (int i = 0; i < THREADS; i++) pthread_join(senders[i].thread, NULL);
  umad_free(umad);
}

// The buffer starts too short, and is then exactly long enough.
static void *receive_long(int fd) {
  void *umad = request(MAD, 0, 0);
  int length = MAD;
  assert(umad_recv(fd, umad, &length, FOR_EVER) == -ENOSPC && length == LONG);
  assert(umad_poll(fd, 0) == 0);
  umad = realloc(umad, umad_size() + length);
  assert(umad_recv(fd, umad, &length, 0) >= 0 && length == LONG && umad_status(umad) == 0);
  for (int i = VENDOR_HEADERS; i < LONG; i++) assert(((uint8_t *)umad_get_mad(umad))[i] == i % 251);
  return umad;
}

// A forked child on another host sends a long message back.
static void rmpp(int fd, int far_lid) {
  int ready[2];
  assert(pipe(ready) == 0);
  if (fork() == 0) {
    setenv("SIM_HOST", "host-7", 1);
    int far = umad_open_port(NULL, 0);
    int agent = umad_register_oui(far, VENDOR, 1, oui, (long[16 / sizeof(long)]){1 << GET});
    assert(write(ready[1], "", 1) == 1);
    void *umad = receive_long(far);
    ib_mad_addr_t *from = umad_get_mad_addr(umad);
    assert(from->sl == 2 && be32toh(from->qpn) == 1);
    assert(from->qkey == 0);
    ((uint8_t *)umad_get_mad(umad))[3] = RESPONSE;
    assert(umad_send(far, agent, umad, LONG, 0, 0) == 0);
    close(ready[1]);
    _exit(read(ready[0], &(char){0}, 1));
  }
  assert(read(ready[0], &(char){0}, 1) == 1);
  int agent = umad_register_oui(fd, VENDOR, 1, oui, NULL), status;
  void *umad = request(LONG, VENDOR, 9);
  uint8_t *mad = umad_get_mad(umad);
  mad[26] = 1;
  memcpy(mad + 37, oui, sizeof oui);
  for (int i = VENDOR_HEADERS; i < LONG; i++) mad[i] = i % 251;
  umad_set_addr(umad, far_lid, 1, 2, 0x80010000);
  assert(umad_send(fd, agent, umad, LONG, 60000, 0) == 0);
  umad_free(umad);
  umad_free(receive_long(fd));
  close(ready[1]);
  assert(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv) {
  assert(argc >= 2 && umad_init() == 0);
  if (strcmp(argv[1], "unread") == 0) return unread(atoi(argv[2])), 0;
  devices();
  int fd = umad_open_port(NULL, 0);
  registration(fd);
  int agent = umad_register(fd, DIRECTED, 1, 0, NULL);
  waiting(fd, agent);
  refusals();
  any_q_key(atoi(argv[1]));
  timed_sends();
  threads(fd, agent);
  rmpp(fd, atoi(argv[1]));
  assert(umad_close_port(fd) == 0);
  puts("done");
}
