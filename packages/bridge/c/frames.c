// Sending and receiving on a channel.
#include "courier.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

int acquire(pthread_mutex_t *lock) {
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_mutex_lock(lock);
  return cancel_state;
}

void release(pthread_mutex_t *lock, int cancel_state) {
  pthread_mutex_unlock(lock);
  pthread_setcancelstate(cancel_state, NULL);
}

// Whether a transfer that failed should go on. The program may have made the descriptor non-blocking.
static bool can_resume(int fd, short events) {
  if (errno == EAGAIN) poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1);
  return errno == EAGAIN || errno == EINTR;
}

static int write_all(int fd, const void *bytes, size_t size) {
  for (size_t sent = 0; sent < size;) {
    ssize_t count = send(fd, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL);
    if (count >= 0) sent += count;
    else if (!can_resume(fd, POLLOUT)) return errno;
  }
  return 0;
}

// A short frame leaves from a copy, in one piece. That is quicker than gathering it, and another thread
// may free a MAD as soon as it has the response, which a sanitizer would take for a use after free.
int channel_post(struct channel *channel, struct request request) {
  if (request.tail_size > IBKIT_MAX_FRAME_BYTES - request.size) return EMSGSIZE;
  struct {
    struct ibkit_frame frame;
    char body[1024];
  } start;
  start.frame = (struct ibkit_frame){.length = request.size + request.tail_size, .kind = request.kind};
  bool is_short = start.frame.length <= sizeof start.body;
  memcpy(start.body, request.message, request.size);
  if (is_short && request.tail_size) memcpy(start.body + request.size, request.tail, request.tail_size);
  int cancel_state = acquire(&channel->writing);
  int error = write_all(channel->fd, &start, sizeof start.frame + (is_short ? start.frame.length : request.size));
  if (!error && !is_short) error = write_all(channel->fd, request.tail, request.tail_size);
  release(&channel->writing, cancel_state);
  return error;
}

int channel_read(struct channel *channel, void *into, size_t size, bool wait) {
  for (size_t got = 0; got < size;) {
    bool must_wait = wait || got > 0;
    ssize_t count = recv(channel->fd, (char *)into + got, size - got, must_wait ? 0 : MSG_DONTWAIT);
    if (count > 0) got += count;
    else if (count == 0) return ECONNRESET;
    else if (!must_wait || !can_resume(channel->fd, POLLIN)) return errno;
  }
  return 0;
}

int channel_wait(struct channel *channel, int timeout_ms) {
  int ready = poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, timeout_ms);
  return ready > 0 ? 0 : ready == 0 ? ETIMEDOUT : errno;
}

static void print_tail(const char *body, size_t size, size_t tail_at) {
  if (size > tail_at) fprintf(stderr, "ibkit: %.*s\n", (int)(size - tail_at), body + tail_at);
}

static int refusal(const char *body, size_t size) {
  struct ibkit_refused refused;
  memcpy(&refused, body, sizeof refused);
  print_tail(body, size, sizeof refused);
  return refused.error;
}

static int read_answer(struct channel *channel, void **answer, size_t *size) {
  struct ibkit_frame frame;
  int error = channel_read(channel, &frame, sizeof frame, true);
  if (error) return error;
  void *body = malloc(frame.length);
  error = body ? channel_read(channel, body, frame.length, true) : ENOMEM;
  if (!body) shutdown(channel->fd, SHUT_RDWR);
  if (!error && frame.kind == IBKIT_REFUSED) error = refusal(body, frame.length);
  bool is_notice = !error && frame.kind == IBKIT_NOTICE;
  if (is_notice) print_tail(body, frame.length, sizeof(struct ibkit_notice));
  if (error || is_notice) free(body);
  if (error) return error;
  if (is_notice) return read_answer(channel, answer, size);
  *answer = body;
  *size = frame.length;
  return 0;
}

int channel_call_alloc(struct channel *channel, struct request request, void **answer, size_t *size) {
  int cancel_state = acquire(&channel->reading);
  int error = channel_post(channel, request);
  if (!error) error = read_answer(channel, answer, size);
  release(&channel->reading, cancel_state);
  return error;
}

int channel_call(struct channel *channel, struct request request, void *answer, size_t size) {
  void *body;
  size_t length;
  int error = channel_call_alloc(channel, request, &body, &length);
  if (error) return error;
  if (answer && length != size) error = EPROTO;
  else if (answer) memcpy(answer, body, size);
  free(body);
  return error;
}
