import { reserved, struct, uint } from '@ibkit/codec';

/** Where a driver tells the adapter how much it has posted to a queue pair. */
export const QpDoorbellRecord = struct({
  name: 'mlx5.qpDoorbellRecord',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: "mlx5 QP doorbell record, as in rdma-core's mlx5dv.h",
  fields: {
    receiveCounter: uint(16, { doc: 'Receive WQEs posted, modulo 65536' }),
    reserved16: reserved(16),
    sendCounter: uint(16, { doc: 'Send blocks posted, modulo 65536' }),
    reserved48: reserved(16),
  },
});

/** Where a driver tells the adapter how much of a completion queue it has read. */
export const CqDoorbellRecord = struct({
  name: 'mlx5.cqDoorbellRecord',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: "mlx5 CQ doorbell record, as in Linux's mlx5/cq.h",
  fields: {
    consumerCounter: uint(24, { doc: 'CQEs polled, modulo 2 to the 24th' }),
    reserved24: reserved(8),
    armCounter: uint(24),
    armCommand: uint(1, { doc: '1 waits for a solicited completion' }),
    reserved57: reserved(3),
    armSequence: uint(2),
    reserved62: reserved(2),
  },
});
