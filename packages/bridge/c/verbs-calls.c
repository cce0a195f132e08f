// The kinds of call that every object uses.
#include "verbs.h"

#include <unistd.h>

static int checked(int error) {
  if (error == ECONNRESET || error == EPIPE) emulator_gone();
  return error;
}

int verbs_call(struct ibv_context *verbs, struct request request, void *answer, size_t size) {
  struct context *context = context_of(verbs);
  if (context->owner != getpid()) return EACCES;
  return checked(channel_call(&context->calls, request, answer, size));
}

int verbs_call_alloc(struct ibv_context *verbs, struct request request, void **answer, size_t *size) {
  struct context *context = context_of(verbs);
  if (context->owner != getpid()) return EACCES;
  return checked(channel_call_alloc(&context->calls, request, answer, size));
}

int verbs_query(struct ibv_context *context, struct request request, void *into, size_t size) {
  struct ibkit_verbs_struct *answer;
  size_t length;
  int error = verbs_call_alloc(context, request, (void **)&answer, &length);
  if (error) return error;
  length -= sizeof *answer;
  memset(into, 0, size);
  memcpy(into, answer + 1, length < size ? length : size);
  free(answer);
  return 0;
}

bool verbs_create(struct ibv_context *context, struct request request, void *object,
                  struct ibkit_verbs_created *created) {
  int error = object ? verbs_call(context, request, created, sizeof *created) : ENOMEM;
  if (error) free(object);
  return !with_errno(error);
}

int verbs_destroy(struct ibv_context *context, uint32_t handle, struct ibkit_verbs_destroyed *taken) {
  struct ibkit_verbs_destroy request = {.handle = handle};
  int error = verbs_call(context, REQUEST(IBKIT_VERBS_DESTROY, request), taken, sizeof *taken);
  if (!error && taken) mailbox_settle(async_mailbox(context));
  return with_errno(error);
}
