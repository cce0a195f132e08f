import { mlx5 } from '@ibkit/prm';
import type { ReceiveFormat } from '../family.js';
import { UNIT } from '../segments.js';

const { QpDoorbellRecord, SrqNextSegment } = mlx5;

/** Bare scatter lists, taken in turn. */
export const RECEIVE: ReceiveFormat = {
  headerSize: 0,
  leastStride: UNIT,
  setPosted: (ring, count) => QpDoorbellRecord.set.receiveCounter(ring.bytes, ring.recordAt, count),
  posted: (record) => QpDoorbellRecord.get.receiveCounter(record),
  link: () => {},
  next: (ring, _wqe, slot) => (slot + 1) % ring.slots,
  tag: (_ring, _slot, count) => count,
  slotOf: (ring, tag) => tag % ring.slots,
};

/** These complete in any order, so each names the next. */
export const SHARED_RECEIVE: ReceiveFormat = {
  ...RECEIVE,
  headerSize: SrqNextSegment.size,
  leastStride: 2 * UNIT,
  link: (ring, slot, nextSlot) =>
    SrqNextSegment.set.nextWqeIndex(ring.bytes, ring.offsetOf(slot), nextSlot),
  next: (_ring, wqe) => SrqNextSegment.get.nextWqeIndex(wqe),
  tag: (_ring, slot) => slot,
};
