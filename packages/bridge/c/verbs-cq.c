// Completion queues.
#include "verbs.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

// A program that does nothing but poll would keep the emulator from the processor. After this many
// empty polls for each queue, if they took little time, it sleeps until there is news or for a nap.
enum { SPINS = 8, IDLE_POLL_NS = 5000, NAP_NS = 200000 };

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define ADD(variable, amount) __atomic_add_fetch(&(variable), amount, __ATOMIC_SEQ_CST)

static bool has_unseen_news(struct context *context, struct cq *cq) {
  return LOAD(context->news_count[cq->verbs.handle % NEWS_SLOTS]) != cq->news_seen;
}

static void read_news(struct context *context, struct cq *cq) {
  struct {
    struct ibkit_frame frame;
    struct ibkit_verbs_news news;
  } __attribute__((packed)) item;
  int error = 0, cancel_state = acquire(&context->news.reading);
  while (!has_unseen_news(context, cq)) {
    if ((error = channel_read(&context->news, &item, sizeof item, false))) break;
    ADD(context->news_count[item.news.cq % NEWS_SLOTS], 1);
  }
  release(&context->news.reading, cancel_state);
  if (error == ECONNRESET) emulator_gone();
}

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static __thread struct {
  unsigned count;
  uint64_t since_ns;
} empty_polls;

static void rest_if_spinning(struct context *context) {
  if (empty_polls.count++ == 0) empty_polls.since_ns = now_ns();
  if (empty_polls.count < SPINS * LOAD(context->cqs)) return;
  bool is_spinning = now_ns() - empty_polls.since_ns < (uint64_t)empty_polls.count * IDLE_POLL_NS;
  empty_polls.count = 0;
  if (!is_spinning) return;
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  struct pollfd news = {.fd = context->news.fd, .events = POLLIN};
  ppoll(&news, 1, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
  pthread_setcancelstate(cancel_state, NULL);
}

// Gives the number of completions, or minus an errno.
static int fetch(struct cq *cq, struct request request, struct ibv_wc *into) {
  struct ibkit_verbs_polled *polled;
  size_t size;
  int error = verbs_call_alloc(cq->verbs.context, request, (void **)&polled, &size);
  if (error) return -error;
  size -= sizeof *polled;
  if (into) memcpy(into, polled + 1, size);
  if (polled->more) __atomic_store_n(&cq->more, true, __ATOMIC_SEQ_CST);
  free(polled);
  return size / sizeof *into;
}

static int poll_cq(struct ibv_cq *verbs, int most, struct ibv_wc *into) {
  struct cq *cq = (struct cq *)verbs;
  struct context *context = context_of(verbs->context);
  if (most <= 0) return 0;
  if (context->owner != getpid()) return -EACCES;
  int count = 0, errno_before = errno;
  pthread_mutex_lock(&cq->polling);
  bool more = __atomic_exchange_n(&cq->more, false, __ATOMIC_SEQ_CST);
  // Even with more to come, or a program that polls once for each event would let news pile up.
  read_news(context, cq);
  if (more || has_unseen_news(context, cq)) {
    cq->news_seen = LOAD(context->news_count[verbs->handle % NEWS_SLOTS]);
    struct ibkit_verbs_poll request = {.cq = verbs->handle, .most = most};
    count = fetch(cq, REQUEST(IBKIT_VERBS_POLL, request), into);
  }
  pthread_mutex_unlock(&cq->polling);
  if (count == 0) rest_if_spinning(context);
  else empty_polls.count = 0;
  errno = errno_before;
  return count;
}

static int req_notify_cq(struct ibv_cq *cq, int solicited_only) {
  struct ibkit_verbs_arm request = {.cq = cq->handle, .solicited_only = solicited_only != 0};
  return -fetch((struct cq *)cq, REQUEST(IBKIT_VERBS_ARM, request), NULL);
}

EXPORT struct ibv_cq *ibv_create_cq(struct ibv_context *context, int depth, void *cq_context,
                                    struct ibv_comp_channel *channel, int vector) {
  if (vector < 0 || vector >= context->num_comp_vectors || (channel && channel->context != context))
    return no_object(EINVAL);
  struct cq *cq = calloc(1, sizeof *cq);
  struct ibkit_verbs_create_cq request = {
      .cookie = (uintptr_t)cq, .depth = depth, .mailbox = channel ? comp_mailbox(channel).id : 0};
  struct ibkit_verbs_created created;
  if (!verbs_create(context, REQUEST(IBKIT_VERBS_CREATE_CQ, request), cq, &created)) return NULL;
  cq->verbs = (struct ibv_cq){.context = context, .channel = channel, .cq_context = cq_context,
                              .handle = created.handle, .cqe = created.number,
                              .mutex = PTHREAD_MUTEX_INITIALIZER, .cond = PTHREAD_COND_INITIALIZER};
  // The extended calls hold it from the start of a poll to its end.
  cq->polling = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  ADD(context_of(context)->cqs, 1);
  if (channel) ADD(channel->refcnt, 1);
  return &cq->verbs;
}

static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr) {
  uint32_t flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
  if (attr->comp_mask & ~IBV_CQ_INIT_ATTR_MASK_FLAGS || flags & ~IBV_CREATE_CQ_ATTR_SINGLE_THREADED ||
      attr->wc_flags & ~IBV_WC_STANDARD_FLAGS)
    return no_object(EOPNOTSUPP);
  struct ibv_cq *cq = ibv_create_cq(context, attr->cqe, attr->cq_context, attr->channel, attr->comp_vector);
  if (cq) offer_cq_readers(&((struct cq *)cq)->ex);
  return (struct ibv_cq_ex *)cq;
}

EXPORT int ibv_destroy_cq(struct ibv_cq *cq) {
  struct ibkit_verbs_destroyed taken;
  int error = verbs_destroy(cq->context, cq->handle, &taken);
  if (error) return error;
  if (cq->channel) mailbox_settle(comp_mailbox(cq->channel));
  await_acks(&cq->mutex, &cq->cond, &cq->async_events_completed, taken.async_events);
  await_acks(&cq->mutex, &cq->cond, &cq->comp_events_completed, taken.cq_events);
  if (cq->channel) ADD(cq->channel->refcnt, -1);
  ADD(context_of(cq->context)->cqs, -1);
  free(cq);
  return 0;
}

void offer_completions(struct verbs_context *verbs) {
  verbs->context.ops.poll_cq = poll_cq;
  verbs->context.ops.req_notify_cq = req_notify_cq;
  verbs->create_cq_ex = create_cq_ex;
}
