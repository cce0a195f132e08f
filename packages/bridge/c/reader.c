// A thread for what the server starts.
#include "courier.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

struct reader {
  struct channel *channel;
  frame_handler *handler;
  void *context;
};

static void *read_frames(void *argument) {
  struct reader reader = *(struct reader *)argument;
  free(argument);
  void *body = NULL;
  size_t room = 0;
  struct ibkit_frame frame;
  while (channel_read(reader.channel, &frame, sizeof frame, true) == 0) {
    if (frame.length > room) {
      free(body);
      body = malloc(room = frame.length);
    }
    if (!body || channel_read(reader.channel, body, frame.length, true)) break;
    reader.handler(reader.context, frame.kind, body, frame.length);
  }
  free(body);
  if (__atomic_load_n(&reader.channel->has_reader, __ATOMIC_SEQ_CST)) emulator_gone();
  return NULL;
}

int channel_start_reader(struct channel *channel, frame_handler *handler, void *context) {
  struct reader *reader = malloc(sizeof *reader);
  if (!reader) return ENOMEM;
  *reader = (struct reader){channel, handler, context};
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  channel->has_reader = true;
  int error = pthread_create(&channel->reader, NULL, read_frames, reader);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error) {
    channel->has_reader = false;
    free(reader);
  }
  return error;
}
