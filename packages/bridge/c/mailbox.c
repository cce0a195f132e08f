// Taking events from the server.
#include "courier.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// Gives ENOMSG if there was no letter.
static int collect(struct mailbox mailbox, void *into, size_t size) {
  struct ibkit_mailbox_take take = {.mailbox = mailbox.id, .wanted = into != NULL};
  struct ibkit_mailbox_letter *letter;
  size_t length;
  int error =
      channel_call_alloc(mailbox.calls, REQUEST(IBKIT_MAILBOX_TAKE, take), (void **)&letter, &length);
  if (error) return error;
  length -= sizeof *letter;
  if (into) memcpy(into, letter + 1, length < size ? length : size);
  if (letter->lower_flag) {
    char flag[sizeof(struct ibkit_frame) + sizeof(struct ibkit_mailbox_flag)];
    channel_read(&(struct channel){.fd = mailbox.fd}, flag, sizeof flag, true);
  }
  free(letter);
  return length > 0 ? 0 : ENOMSG;
}

static int collect_uncancelled(struct mailbox mailbox, void *into, size_t size) {
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  int error = collect(mailbox, into, size);
  pthread_setcancelstate(cancel_state, NULL);
  return error;
}

static int await_letter(struct mailbox mailbox, void *into, size_t size) {
  for (;;) {
    char first;
    ssize_t count = recv(mailbox.fd, &first, 1, MSG_PEEK);
    if (count <= 0) return count == 0 ? ECONNRESET : errno;
    // Another thread may be first.
    int error = collect_uncancelled(mailbox, into, size);
    if (error != ENOMSG) return error;
  }
}

static void close_copy(void *fd) { close(*(int *)fd); }

// As with `read`, the wait goes on if another thread closes the descriptor.
int mailbox_take(struct mailbox mailbox, void *into, size_t size) {
  int copy = fcntl(mailbox.fd, F_DUPFD_CLOEXEC, 0);
  // Linux needs no spare descriptor to give an event.
  if (copy >= 0) mailbox.fd = copy;
  int error;
  pthread_cleanup_push(close_copy, &copy);
  error = await_letter(mailbox, into, size);
  pthread_cleanup_pop(true);
  return error;
}

void mailbox_settle(struct mailbox mailbox) { collect_uncancelled(mailbox, NULL, 0); }
