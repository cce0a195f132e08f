// What the link layer reads of a packet, in place.
import { Bth, Grh, LinkNextHeader, Lrh } from '@ibkit/packet';
import type { Frame } from './frame.js';

export function vlOf(frame: Frame): number {
  return frame.length > 0 ? Lrh.get.vl(frame.buffer) : 0;
}

/** 0 for a raw packet, which has no BTH. */
export function bthOffset({ buffer }: Frame): number {
  const lnh = Lrh.get.lnh(buffer);
  if (lnh === LinkNextHeader.local) return Lrh.size;
  return lnh === LinkNextHeader.global ? Lrh.size + Grh.size : 0;
}

export function isForQp1(frame: Frame): boolean {
  const at = bthOffset(frame);
  return at > 0 && Bth.get.destQp(frame.buffer, at) === 1;
}

/** The longest packet on a link with this MTU code: the payload, with every header and CRC. */
export function longestPacket(mtuCode: number): number {
  return (128 << mtuCode) + 126;
}
