// Posting work requests. Of a list that is too long, one item too many is sent, for the adapter to refuse.
#include "verbs.h"

#include <stdio.h>

static size_t at_most(size_t value, size_t most) { return value < most ? value : most; }

static void append(struct batch *batch, const void *data, size_t size) {
  if (batch->error || size == 0) return;
  if (batch->size + size > batch->room) {
    size_t room = 2 * (batch->size + size);
    char *bytes = realloc(batch->bytes, room);
    if (!bytes) {
      batch->error = ENOMEM;
      return;
    }
    batch->bytes = bytes;
    batch->room = room;
  }
  memcpy(batch->bytes + batch->size, data, size);
  batch->size += size;
}

struct ibkit_verbs_send *batch_latest(struct batch *batch) {
  if (batch->size == 0 && !batch->error) batch->error = EINVAL;
  return batch->error ? NULL : (struct ibkit_verbs_send *)(batch->bytes + batch->latest);
}

void batch_add_segments(struct batch *batch, const struct qp *qp, const struct ibv_sge *list, size_t count) {
  struct ibkit_verbs_send *send = batch_latest(batch);
  if (!send) return;
  if (send->inline_bytes) batch->error = EINVAL;
  count = at_most(count, qp->cap.max_send_sge + 1);
  send->segments += count;
  append(batch, list, count * sizeof *list);
}

void batch_add_inline(struct batch *batch, const struct qp *qp, const void *data, size_t length) {
  struct ibkit_verbs_send *send = batch_latest(batch);
  if (!send) return;
  if (send->segments) batch->error = EINVAL;
  length = at_most(length, qp->cap.max_inline_data + 1 - send->inline_bytes);
  send->inline_bytes += length;
  append(batch, data, length);
}

void batch_add_send(struct batch *batch, const struct qp *qp, const struct ibv_send_wr *wr) {
  struct ibv_context *context = qp->ex.qp_base.context;
  struct ibkit_verbs_send send = {
      .id = wr->wr_id, .opcode = wr->opcode, .flags = wr->send_flags, .immediate = wr->imm_data};
  if (qp->ex.qp_base.qp_type == IBV_QPT_UD) {
    bool is_send = wr->opcode == IBV_WR_SEND || wr->opcode == IBV_WR_SEND_WITH_IMM;
    // Any other request has something else in the place of the handle's pointer.
    send.ah = is_send ? HANDLE_IN(context, wr->wr.ud.ah) : UINT32_MAX;
    send.remote_qpn = wr->wr.ud.remote_qpn;
    send.remote_qkey = wr->wr.ud.remote_qkey;
  } else if (wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP || wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
    send.remote_address = wr->wr.atomic.remote_addr;
    send.rkey = wr->wr.atomic.rkey;
    send.compare_add = wr->wr.atomic.compare_add;
    send.swap = wr->wr.atomic.swap;
  } else if (wr->opcode == IBV_WR_BIND_MW) {
    const struct ibv_mw_bind_info *info = &wr->bind_mw.bind_info;
    send.window = HANDLE_IN(context, wr->bind_mw.mw);
    send.rkey = wr->bind_mw.rkey;
    send.remote_address = info->addr;
    send.bind_length = info->length;
    send.bind_key = info->mr ? info->mr->lkey : 0;
    send.bind_access = info->mw_access_flags;
  } else {
    send.remote_address = wr->wr.rdma.remote_addr;
    send.rkey = wr->wr.rdma.rkey;
  }
  batch->latest = batch->size;
  append(batch, &send, sizeof send);
  if (wr->opcode == IBV_WR_BIND_MW || wr->opcode == IBV_WR_LOCAL_INV) return;
  if (!(wr->send_flags & IBV_SEND_INLINE)) batch_add_segments(batch, qp, wr->sg_list, wr->num_sge);
  else
    for (const struct ibv_sge *sge = wr->sg_list; sge < wr->sg_list + wr->num_sge; sge++)
      batch_add_inline(batch, qp, (void *)(uintptr_t)sge->addr, sge->length);
}

int batch_post(struct batch *batch, struct ibv_context *context, struct request request, uint32_t *count) {
  request.tail = batch->bytes;
  request.tail_size = batch->size;
  struct ibkit_verbs_posted *posted;
  size_t size;
  int error = batch->error ?: verbs_call_alloc(context, request, (void **)&posted, &size);
  batch->size = batch->error = *count = 0;
  if (error) return error;
  int words = size - sizeof *posted;
  if (words > 0) fprintf(stderr, "ibkit: %.*s\n", words, (char *)(posted + 1));
  *count = posted->count;
  error = posted->error;
  free(posted);
  return error;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *list, struct ibv_send_wr **bad) {
  struct batch batch = {0};
  for (struct ibv_send_wr *wr = list; wr; wr = wr->next) batch_add_send(&batch, (struct qp *)qp, wr);
  struct ibkit_verbs_post_send request = {.qp = qp->handle};
  uint32_t count;
  int error = batch_post(&batch, qp->context, REQUEST(IBKIT_VERBS_POST_SEND, request), &count);
  free(batch.bytes);
  while (error && count-- > 0) list = list->next;
  if (error && bad) *bad = list;
  return error;
}

static int post_receives(struct ibv_context *context, uint32_t queue, uint32_t max_sge,
                         struct ibv_recv_wr *list, struct ibv_recv_wr **bad) {
  struct batch batch = {0};
  for (struct ibv_recv_wr *wr = list; wr; wr = wr->next) {
    struct ibkit_verbs_recv recv = {.id = wr->wr_id, .segments = at_most(wr->num_sge, max_sge + 1)};
    append(&batch, &recv, sizeof recv);
    append(&batch, wr->sg_list, recv.segments * sizeof *wr->sg_list);
  }
  struct ibkit_verbs_post_recv request = {.queue = queue};
  uint32_t count;
  int error = batch_post(&batch, context, REQUEST(IBKIT_VERBS_POST_RECV, request), &count);
  free(batch.bytes);
  while (error && count-- > 0) list = list->next;
  if (error && bad) *bad = list;
  return error;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *list, struct ibv_recv_wr **bad) {
  return post_receives(qp->context, qp->handle, ((struct qp *)qp)->cap.max_recv_sge, list, bad);
}

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *list, struct ibv_recv_wr **bad) {
  return post_receives(srq->context, srq->handle, ((struct srq *)srq)->max_sge, list, bad);
}

void offer_posting(struct verbs_context *verbs) {
  verbs->context.ops.post_send = post_send;
  verbs->context.ops.post_recv = post_recv;
  verbs->context.ops.post_srq_recv = post_srq_recv;
}
