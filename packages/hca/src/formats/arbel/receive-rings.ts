import { arbel } from '@ibkit/prm';
import type { ReceiveFormat } from '../family.js';
import { MAX_WQE_SIZE, UNIT } from '../segments.js';
import { addressOf, Resource, slotAt, WQE_ALIGNMENT } from './addresses.js';

const { QpDoorbellRecord, ReceiveControlSegment, ReceiveNextSegment } = arbel;

/** Each WQE has the address of the next, whether the queue is shared or not. */
function linkedList(resource: number): ReceiveFormat {
  return {
    headerSize: ReceiveControlSegment.size,
    leastStride: WQE_ALIGNMENT,
    setPosted: (ring, counter, qpn) =>
      QpDoorbellRecord.encode({ counter, resource, qpn }, ring.bytes, ring.recordAt),
    posted: (record) => QpDoorbellRecord.get.counter(record),
    link(ring, slot, nextSlot) {
      const nextDs = Math.min(ring.stride, MAX_WQE_SIZE) / UNIT;
      const next = { nextAddress: addressOf(ring, nextSlot), nextDs };
      ReceiveNextSegment.encode(next, ring.bytes, ring.offsetOf(slot));
    },
    next: (ring, wqe) => slotAt(ring, ReceiveNextSegment.get.nextAddress(wqe)),
    tag: addressOf,
    slotOf: slotAt,
  };
}

export const RECEIVE: ReceiveFormat = linkedList(Resource.receiveQueue);
export const SHARED_RECEIVE: ReceiveFormat = linkedList(Resource.srq);
