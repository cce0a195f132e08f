import { mlx5 } from '@ibkit/prm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileAndRun, hasCompiler } from '#oracle';

const LAST_WORDS = (qpnWord) => ({
  qpn: `be32toh(s->${qpnWord}) & 0xffffff`,
  wqeOpcode: `be32toh(s->${qpnWord}) >> 24`,
  wqeCounter: 'be16toh(s->wqe_counter)',
  signature: 's->signature',
  owner: 'mlx5dv_get_cqe_owner((void *)s)',
  opcode: 'mlx5dv_get_cqe_opcode((void *)s)',
  format: 'mlx5dv_get_cqe_format((void *)s)',
  solicited: 'mlx5dv_get_cqe_se((void *)s)',
});

/** For each of our fields, how a C program reads it through rdma-core's header. */
const IN_C = {
  ControlSegment: [
    'struct mlx5_wqe_ctrl_seg',
    {
      opcode: 'be32toh(s->opmod_idx_opcode) & 0xff',
      wqeIndex: 'be32toh(s->opmod_idx_opcode) >> 8 & 0xffff',
      opcodeModifier: 'be32toh(s->opmod_idx_opcode) >> 24',
      ds: 'be32toh(s->qpn_ds) & 0x3f',
      qpn: 'be32toh(s->qpn_ds) >> 8',
      signature: 's->signature',
      streamChannel: 'be16toh(s->dci_stream_channel_id)',
      solicited: '!!(s->fm_ce_se & MLX5_WQE_CTRL_SOLICITED)',
      ce: `s->fm_ce_se / (MLX5_WQE_CTRL_CQ_UPDATE / ${mlx5.ALWAYS_COMPLETE}) & 3`,
      fenceMode: 's->fm_ce_se / MLX5_WQE_CTRL_INITIATOR_SMALL_FENCE',
      immediate: 'be32toh(s->imm)',
    },
  ],
  RemoteAddressSegment: [
    'struct mlx5_wqe_raddr_seg',
    { address: 'be64toh(s->raddr)', rkey: 'be32toh(s->rkey)' },
  ],
  DataSegment: [
    'struct mlx5_wqe_data_seg',
    {
      byteCount: 'be32toh(s->byte_count) & ~MLX5_INLINE_SEG',
      inline: '!!(be32toh(s->byte_count) & MLX5_INLINE_SEG)',
      lkey: 'be32toh(s->lkey)',
      address: 'be64toh(s->addr)',
    },
  ],
  Cqe: [
    'struct mlx5_cqe64',
    {
      wqeId: 'be16toh(s->wqe_id)',
      pathBits: 's->ml_path',
      slid: 'be16toh(s->slid)',
      remoteQpn: 'be32toh(s->flags_rqpn) & 0xffffff',
      sl: 'be32toh(s->flags_rqpn) >> 24 & 15',
      srqn: 'be32toh(s->srqn_uidx) & 0xffffff',
      immediate: 'be32toh(s->imm_inval_pkey)',
      byteCount: 'be32toh(s->byte_cnt)',
      timestamp: 'be64toh(s->timestamp)',
      ...LAST_WORDS('sop_drop_qpn'),
    },
  ],
  ErrorCqe: [
    'struct mlx5_err_cqe',
    {
      srqn: 'be32toh(s->srqn) & 0xffffff',
      syndrome: 's->syndrome',
      vendorSyndrome: 's->vendor_err_synd',
      ...LAST_WORDS('s_wqe_opcode_qpn'),
    },
  ],
  QpDoorbellRecord: [
    'uint32_t',
    {
      receiveCounter: 'be32toh(s[MLX5_RCV_DBR]) & 0xffff',
      sendCounter: 'be32toh(s[MLX5_SND_DBR]) & 0xffff',
    },
  ],
};

const canCompile = hasCompiler('infiniband/mlx5dv.h', 'libibverbs-dev');

function evaluateInC(type, expressions, buffers) {
  const prints = expressions.map(
    (expression) => `printf("%llu ", (unsigned long long)(${expression}));`,
  );
  const source = `#include <infiniband/mlx5dv.h>
    #include <stdio.h>
    int main(void) {
      uint64_t buffer[8];
      ${type} *s = (void *)buffer;
      while (fread(buffer, 64, 1, stdin)) { ${prints.join('')} }
    }`;
  return compileAndRun(source, Buffer.concat(buffers)).trim().split(' ').map(BigInt);
}

test.skipIf(!canCompile).for(Object.keys(IN_C))(
  '%s agrees with mlx5dv.h on random bytes',
  (name) => {
    const [type, fields] = IN_C[name];
    const buffers = fc.sample(fc.noBias(fc.uint8Array({ minLength: 64, maxLength: 64 })), 30);
    const ours = buffers.flatMap((bytes) =>
      Object.keys(fields).map((field) => BigInt(mlx5[name].get[field](bytes))),
    );
    expect(ours).toEqual(evaluateInC(type, Object.values(fields), buffers));
  },
);

test.skipIf(!canCompile)('constants agree with mlx5dv.h', () => {
  const ours = {
    MLX5_SEND_WQE_BB: mlx5.BLOCK_SIZE,
    MLX5_INVALID_LKEY: mlx5.END_OF_LIST_KEY,
    MLX5_OPCODE_SEND: mlx5.WqeOpcode.send,
    MLX5_OPCODE_RDMA_WRITE: mlx5.WqeOpcode.write,
    MLX5_OPCODE_RDMA_READ: mlx5.WqeOpcode.read,
    MLX5_CQE_REQ: mlx5.CqeOpcode.requester,
    MLX5_CQE_RESP_SEND: mlx5.CqeOpcode.responderSend,
    MLX5_CQE_REQ_ERR: mlx5.CqeOpcode.requesterError,
    MLX5_CQE_RESP_ERR: mlx5.CqeOpcode.responderError,
    MLX5_CQE_INVALID: mlx5.CqeOpcode.invalid,
  };
  expect(Object.values(ours).map(BigInt)).toEqual(
    evaluateInC('char', Object.keys(ours), [new Uint8Array(64)]),
  );
});
