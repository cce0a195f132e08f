import { Bth, Deth, Grh, Lrh } from '@ibkit/packet';
import type { Frame } from '../link/frame.js';
import { bthOffset } from '../link/peek.js';
import type { Port } from '../port.js';

export const FULL_MEMBER = 0x8000;
export const PARTITION_BITS = 0x7fff;

/** Whether holders of these P_Keys may talk: they share a partition, and one is a full member. */
export function pKeysMatch(a: number, b: number): boolean {
  return isSamePartition(a, b) && ((a | b) & FULL_MEMBER) !== 0;
}

export function isSamePartition(a: number, b: number): boolean {
  return (a & PARTITION_BITS) !== 0 && ((a ^ b) & PARTITION_BITS) === 0;
}

export function countViolation(port: Port, counter: `${'m' | 'p' | 'q'}KeyViolations`): void {
  port.configure({ [counter]: Math.min(port.settings[counter] + 1, 0xffff) });
}

const SERVICE_BITS = 0xe0;
const UNRELIABLE_DATAGRAM = 0x60;

/** What the traps for bad keys say about a packet that has a BTH. */
export function describeOffender(frame: Frame) {
  const { buffer } = frame;
  const bthAt = bthOffset(frame);
  const { slid, dlid, sl } = Lrh.decode(buffer);
  const { opcode, pKey, destQp } = Bth.decode(buffer, bthAt);
  const grh = bthAt > Lrh.size ? Grh.decode(buffer, Lrh.size) : undefined;
  const isDatagram = (opcode & SERVICE_BITS) === UNRELIABLE_DATAGRAM;
  const deth = isDatagram ? Deth.decode(buffer, bthAt + Bth.size) : undefined;
  const gids = grh && { gid1: grh.sgid, gid2: grh.dgid };
  const ends = { lid1: slid, lid2: dlid, sl, qp1: deth?.srcQp ?? 0, qp2: destQp, ...gids };
  return { ends, pKey, qKey: deth?.qKey ?? 0, hasSourceQp: isDatagram, hasGids: grh !== undefined };
}

export function reportBadKey(port: Port, frame: Frame, key: 'pKey' | 'qKey'): void {
  const offender = describeOffender(frame);
  countViolation(port, `${key}Violations`);
  port.node.traps.raise(port, key === 'pKey' ? 257 : 258, { ...offender.ends, key: offender[key] });
}
