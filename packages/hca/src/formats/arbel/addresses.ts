// Links and CQEs name a WQE by bits 31:6 of its address.
import type { RingPlace } from '../ring.js';

export const WQE_ALIGNMENT = 64;

export function addressOf(ring: RingPlace, slot: number): number {
  return ((ring.address32 + ring.offsetOf(slot)) >>> 0) / WQE_ALIGNMENT;
}

/** -1 unless a WQE of the ring starts there. */
export function slotAt(ring: RingPlace, address: number): number {
  const slot = ((address * WQE_ALIGNMENT - ring.address32) >>> 0) / ring.stride;
  return Number.isInteger(slot) && slot < ring.slots ? slot : -1;
}

/** Values of a doorbell record's `resource`. */
export const Resource = { cqConsumer: 1, sendQueue: 3, receiveQueue: 4, srq: 5 } as const;
