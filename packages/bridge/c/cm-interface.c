// Finding the host's address, and a name and index for its interface.
#include "cm-interface.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/un.h>
#include <unistd.h>

// Open MPI keeps an index in 16 bits.
enum { FIRST_INDEX = 4096 };
// The emulator may be blocked until this very program ends.
enum { PATIENCE_MS = 10000 };
#define NETMASK 0xffff0000

static bool await_welcome(struct channel *channel) {
  int error;
  do error = channel_wait(channel, PATIENCE_MS);
  while (error == EINTR);
  if (error == ETIMEDOUT)
    fprintf(stderr, "ibkit: the emulator does not answer, so %s sees no IPoIB interface\n", program_invocation_short_name);
  struct {
    struct ibkit_frame frame;
    struct ibkit_welcome welcome;
  } __attribute__((packed)) answer;
  return !error && !channel_read(channel, &answer, sizeof answer.frame, true) && answer.frame.kind == IBKIT_WELCOME &&
         !channel_read(channel, &answer.welcome, sizeof answer.welcome, true);
}

// Unlike `channel_open`, this says nothing if there is no emulator or no such host.
static bool ask_address(int fd, struct in_addr *found) {
  const char *path = getenv("IBKIT_SOCKET"), *host = getenv("SIM_HOST") ?: "";
  struct sockaddr_un socket_address = {.sun_family = AF_UNIX};
  if (!path || !*path || strlen(path) >= sizeof socket_address.sun_path) return false;
  strcpy(socket_address.sun_path, path);
  if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&socket_address, sizeof socket_address))) return false;

  struct channel channel = {.fd = fd, .writing = PTHREAD_MUTEX_INITIALIZER, .reading = PTHREAD_MUTEX_INITIALIZER};
  struct ibkit_hello hello = {.magic = IBKIT_MAGIC, .pid = getpid(), .service = "cm"};
  snprintf(hello.program, sizeof hello.program, "%s", program_invocation_short_name);
  struct ibkit_cm_query_address query = {0};
  struct ibkit_cm_address answer;
  if (channel_post(&channel, (struct request){IBKIT_HELLO, &hello, sizeof hello, host, strnlen(host, 1024)}) ||
      !await_welcome(&channel) || channel_call(&channel, REQUEST(IBKIT_CM_QUERY_ADDRESS, query), &answer, sizeof answer))
    return false;
  found->s_addr = htonl(answer.ip);
  return true;
}

// Linux answers questions on interfaces through a socket of any family.
static void choose_name_and_index(int fd, struct interface *found) {
  struct ifreq request = {0};
  unsigned number = 0;
  do snprintf(request.ifr_name, sizeof request.ifr_name, "ib%u", number++);
  while (real_ioctl(fd, SIOCGIFINDEX, &request) == 0);
  memcpy(found->name, request.ifr_name, sizeof found->name);
  request.ifr_ifindex = FIRST_INDEX;
  while (real_ioctl(fd, SIOCGIFNAME, &request) == 0) request.ifr_ifindex++;
  found->index = request.ifr_ifindex;
}

bool find_interface(struct interface *found) {
  int old_errno = errno, fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  *found = (struct interface){.address.sin_family = AF_INET,
                              .netmask = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(NETMASK)}};
  bool exists = fd >= 0 && ask_address(fd, &found->address.sin_addr);
  if (exists) choose_name_and_index(fd, found);
  if (fd >= 0) close(fd);
  errno = old_errno;
  return exists;
}
