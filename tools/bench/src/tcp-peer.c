// Two processes and TCP on loopback. "stream SIZE COUNT" prints MB/s; "pingpong SIZE COUNT" prints
// the microseconds of a round trip.
#include <assert.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void put(int fd, const char *bytes, ssize_t size) { assert(send(fd, bytes, size, 0) == size); }
static void get(int fd, char *bytes, ssize_t size) { assert(recv(fd, bytes, size, MSG_WAITALL) == size); }

static int without_delay(int fd) {
  assert(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
  return fd;
}

int main(int argc, char **argv) {
  assert(argc == 4);
  bool echoes = strcmp(argv[1], "pingpong") == 0;
  long size = atol(argv[2]), count = atol(argv[3]);
  char *bytes = calloc(1, size);

  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  assert(bind(listener, (void *)&address, sizeof address) == 0 && listen(listener, 1) == 0);
  assert(getsockname(listener, (void *)&address, &(socklen_t){sizeof address}) == 0);
  if (fork() == 0) {
    int fd = without_delay(accept(listener, NULL, NULL));
    for (long i = 0; i < count; i++) {
      get(fd, bytes, size);
      if (echoes) put(fd, bytes, size);
    }
    if (!echoes) put(fd, bytes, 1);
    return 0;
  }

  int fd = without_delay(socket(AF_INET, SOCK_STREAM, 0));
  assert(connect(fd, (void *)&address, sizeof address) == 0);
  double start_us = now_us();
  for (long i = 0; i < count; i++) {
    put(fd, bytes, size);
    if (echoes) get(fd, bytes, size);
  }
  if (!echoes) get(fd, bytes, 1);
  double took_us = now_us() - start_us;
  printf("%f\n", echoes ? took_us / count : size * count / took_us);
  wait(NULL);
}
