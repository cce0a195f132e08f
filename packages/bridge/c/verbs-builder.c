// The ibv_wr_* calls, which build requests piece by piece and post all of them or none.
#include "verbs.h"

static struct batch *batch_of(struct ibv_qp_ex *qp) { return &((struct qp *)qp)->batch; }

static void add(struct ibv_qp_ex *qp, struct ibv_send_wr wr) {
  wr.wr_id = qp->wr_id;
  wr.send_flags = qp->wr_flags & ~IBV_SEND_INLINE;
  batch_add_send(batch_of(qp), (struct qp *)qp, &wr);
}
#define ADD(...) add(qp, (struct ibv_send_wr){__VA_ARGS__})

static void wr_send(struct ibv_qp_ex *qp) { ADD(.opcode = IBV_WR_SEND); }

static void wr_send_imm(struct ibv_qp_ex *qp, __be32 data) {
  ADD(.opcode = IBV_WR_SEND_WITH_IMM, .imm_data = data);
}

static void wr_send_inv(struct ibv_qp_ex *qp, uint32_t rkey) {
  ADD(.opcode = IBV_WR_SEND_WITH_INV, .invalidate_rkey = rkey);
}

static void wr_rdma_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address) {
  ADD(.opcode = IBV_WR_RDMA_WRITE, .wr.rdma = {address, rkey});
}

static void wr_rdma_write_imm(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, __be32 data) {
  ADD(.opcode = IBV_WR_RDMA_WRITE_WITH_IMM, .wr.rdma = {address, rkey}, .imm_data = data);
}

static void wr_rdma_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address) {
  ADD(.opcode = IBV_WR_RDMA_READ, .wr.rdma = {address, rkey});
}

static void wr_atomic_cmp_swp(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, uint64_t compare,
                              uint64_t swap) {
  ADD(.opcode = IBV_WR_ATOMIC_CMP_AND_SWP, .wr.atomic = {address, compare, swap, rkey});
}

static void wr_atomic_fetch_add(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, uint64_t amount) {
  ADD(.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD, .wr.atomic = {address, amount, 0, rkey});
}

static void wr_bind_mw(struct ibv_qp_ex *qp, struct ibv_mw *mw, uint32_t rkey,
                       const struct ibv_mw_bind_info *info) {
  ADD(.opcode = IBV_WR_BIND_MW, .bind_mw = {mw, rkey, *info});
}

static void wr_local_inv(struct ibv_qp_ex *qp, uint32_t rkey) {
  ADD(.opcode = IBV_WR_LOCAL_INV, .invalidate_rkey = rkey);
}

static void wr_set_ud_addr(struct ibv_qp_ex *qp, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey) {
  struct ibkit_verbs_send *send = batch_latest(batch_of(qp));
  if (!send) return;
  send->ah = HANDLE_IN(qp->qp_base.context, ah);
  send->remote_qpn = qpn;
  send->remote_qkey = qkey;
}

static void wr_set_sge_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_sge *list) {
  batch_add_segments(batch_of(qp), (struct qp *)qp, list, count);
}

static void wr_set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t address, uint32_t length) {
  wr_set_sge_list(qp, 1, &(struct ibv_sge){address, length, lkey});
}

static void wr_set_inline_data(struct ibv_qp_ex *qp, void *data, size_t length) {
  batch_add_inline(batch_of(qp), (struct qp *)qp, data, length);
}

static void wr_set_inline_data_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_data_buf *list) {
  for (size_t i = 0; i < count; i++) wr_set_inline_data(qp, list[i].addr, list[i].length);
}

static void wr_start(struct ibv_qp_ex *qp) { pthread_mutex_lock(&((struct qp *)qp)->building); }

static void wr_abort(struct ibv_qp_ex *qp) {
  batch_of(qp)->size = batch_of(qp)->error = 0;
  pthread_mutex_unlock(&((struct qp *)qp)->building);
}

static int wr_complete(struct ibv_qp_ex *qp) {
  struct ibkit_verbs_post_send request = {.qp = qp->qp_base.handle, .all_or_none = true};
  uint32_t count;
  int error = batch_post(batch_of(qp), qp->qp_base.context, REQUEST(IBKIT_VERBS_POST_SEND, request), &count);
  wr_abort(qp);
  return error;
}

static void wr_unsupported(struct ibv_qp_ex *qp) { batch_of(qp)->error = EOPNOTSUPP; }

void offer_builder(struct ibv_qp_ex *qp) {
  // The rest of the struct is functions, and newer headers have more. Each takes the queue pair first.
  void (*const unsupported)(struct ibv_qp_ex *) = wr_unsupported;
  for (char *slot = (char *)qp + offsetof(struct ibv_qp_ex, wr_atomic_cmp_swp); slot < (char *)(qp + 1);
       slot += sizeof unsupported)
    memcpy(slot, &unsupported, sizeof unsupported);
  qp->wr_send = wr_send;
  qp->wr_send_imm = wr_send_imm;
  qp->wr_send_inv = wr_send_inv;
  qp->wr_rdma_write = wr_rdma_write;
  qp->wr_rdma_write_imm = wr_rdma_write_imm;
  qp->wr_rdma_read = wr_rdma_read;
  qp->wr_atomic_cmp_swp = wr_atomic_cmp_swp;
  qp->wr_atomic_fetch_add = wr_atomic_fetch_add;
  qp->wr_bind_mw = wr_bind_mw;
  qp->wr_local_inv = wr_local_inv;
  qp->wr_set_ud_addr = wr_set_ud_addr;
  qp->wr_set_sge = wr_set_sge;
  qp->wr_set_sge_list = wr_set_sge_list;
  qp->wr_set_inline_data = wr_set_inline_data;
  qp->wr_set_inline_data_list = wr_set_inline_data_list;
  qp->wr_start = wr_start;
  qp->wr_complete = wr_complete;
  qp->wr_abort = wr_abort;
}
