// What the parts of the libibverbs service share. Each object is the public struct with more after it.
#pragma once
#include "verbs-pins.h"

#include <errno.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define CONTAINER(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

enum { NEWS_SLOTS = 256 };

struct context {
  struct channel calls, news, async_events;
  // For calls about stale regions, which cannot wait for a thread that allocates during its own call.
  struct channel pins;
  pid_t owner;
  uint64_t proof;
  // Counts the news of each completion queue, by its handle. Those that share a slot poll in vain.
  unsigned news_count[NEWS_SLOTS];
  unsigned cqs;
  struct verbs_context verbs;
};

static inline struct context *context_of(struct ibv_context *context) {
  return CONTAINER(context, struct context, verbs.context);
}

struct comp_channel {
  struct ibv_comp_channel verbs;
  struct channel channel;
};

struct cq {
  union {
    struct ibv_cq verbs;
    struct ibv_cq_ex ex;
  };
  pthread_mutex_t polling;
  // It is worth a call if it has `more`, or if there is news that it has not seen.
  bool more;
  unsigned news_seen;
  // The one that the extended calls read.
  struct ibv_wc current;
};

// Work requests on their way to the server.
struct batch {
  char *bytes;
  size_t size, room;
  // Where the latest send request is.
  size_t latest;
  int error;
};

struct qp {
  // Its first member is the plain struct.
  struct ibv_qp_ex ex;
  struct ibv_qp_cap cap;
  bool is_extended, signals_all;
  // Held from ibv_wr_start on.
  pthread_mutex_t building;
  struct batch batch;
};

struct srq {
  struct ibv_srq verbs;
  uint32_t max_sge;
};

// Calls to the server. A forked child gets EACCES for its parent's context, as from Linux.
int verbs_call(struct ibv_context *context, struct request request, void *answer, size_t size);
int verbs_call_alloc(struct ibv_context *context, struct request request, void **answer, size_t *size);
// Fills a struct from the answer's tail, and the rest of it with zeros.
int verbs_query(struct ibv_context *context, struct request request, void *into, size_t size);
// Unless it succeeds, it frees `object`, which may be NULL for want of memory, and sets errno.
bool verbs_create(struct ibv_context *context, struct request request, void *object,
                  struct ibkit_verbs_created *created);
// `taken` is for an object that has events, and NULL for others.
int verbs_destroy(struct ibv_context *context, uint32_t handle, struct ibkit_verbs_destroyed *taken);

#define WITH_TAIL(kind, message, tail) \
  ((struct request){kind, &(message), sizeof(message), &(tail), sizeof(tail)})

// A handle means something only in its own context. The server has no object of the last handle.
#define HANDLE_IN(verbs, object) ((object) && (object)->context == (verbs) ? (object)->handle : UINT32_MAX)

// Once the main thread has ended, /proc shows the process's memory only under another thread.
static inline pid_t thread_id(void) { return syscall(SYS_gettid); }

// libibverbs' ways to fail.
static inline int with_errno(int error) { return error ? errno = error : 0; }
static inline int minus_one(int error) { return with_errno(error) ? -1 : 0; }
static inline void *no_object(int error) {
  errno = error;
  return NULL;
}

struct mailbox async_mailbox(struct ibv_context *context);
struct mailbox comp_mailbox(struct ibv_comp_channel *channel);
// Destroying an object waits until the events that were taken for it have been acknowledged.
void await_acks(pthread_mutex_t *mutex, pthread_cond_t *cond, const uint32_t *acked, uint32_t taken);

// The latest request, or NULL once the batch has an error. It moves when more is added.
struct ibkit_verbs_send *batch_latest(struct batch *batch);
void batch_add_send(struct batch *batch, const struct qp *qp, const struct ibv_send_wr *wr);
void batch_add_segments(struct batch *batch, const struct qp *qp, const struct ibv_sge *list, size_t count);
void batch_add_inline(struct batch *batch, const struct qp *qp, const void *data, size_t length);
// Sends the batch after `request`, and empties it. `posted` counts the requests that were taken.
int batch_post(struct batch *batch, struct ibv_context *context, struct request request, uint32_t *posted);

// Each fills in the functions that <infiniband/verbs.h> calls through pointers.
void offer_queries(struct verbs_context *verbs);
void offer_windows(struct verbs_context *verbs);
void offer_completions(struct verbs_context *verbs);
void offer_queue_pairs(struct verbs_context *verbs);
void offer_posting(struct verbs_context *verbs);
void offer_builder(struct ibv_qp_ex *qp);
void offer_cq_readers(struct ibv_cq_ex *cq);
