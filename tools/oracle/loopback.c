// Preloaded into the servers that tests and benchmarks start. Those of rdma-core and perftest would
// listen on every interface, at a fixed port. This keeps them to a free port of 127.0.0.1, and says
// on stderr when they are ready: "listening on PORT".
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, __CONST_SOCKADDR_ARG given, socklen_t size) {
  struct sockaddr_in local = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int family = given.__sockaddr__->sa_family;
  if (family == AF_INET) return syscall(SYS_bind, fd, &local, sizeof local);
  if (family != AF_INET6) return syscall(SYS_bind, fd, given.__sockaddr__, size);
  errno = EAFNOSUPPORT;
  return -1;
}

int listen(int fd, int backlog) {
  struct sockaddr_in local = {0};
  getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local});
  int result = syscall(SYS_listen, fd, backlog);
  if (result == 0) dprintf(STDERR_FILENO, "listening on %u\n", ntohs(local.sin_port));
  return result;
}

// These ports are the emulated host's own, and no socket's.
int rdma_listen(void *id, int backlog) {
  int result = ((int (*)(void *, int))dlsym(RTLD_NEXT, "rdma_listen"))(id, backlog);
  uint16_t port = ((uint16_t (*)(void *))dlsym(RTLD_NEXT, "rdma_get_src_port"))(id);
  if (result == 0) dprintf(STDERR_FILENO, "listening on %u\n", ntohs(port));
  return result;
}
