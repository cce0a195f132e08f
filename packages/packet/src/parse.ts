import type { Value } from '@ibkit/codec';
import { CRC_SIZE, hasValidIcrc, hasValidVcrc, Trailer } from './checksums.js';
import {
  type Aeth,
  Bth,
  type Deth,
  EXTENDED_LAYOUTS,
  Grh,
  LinkNextHeader,
  Lrh,
  type Reth,
} from './headers.js';
import { declaredLength } from './link-layer.js';
import { describeOpcode } from './opcodes.js';

/** A CRC as a packet carries it. */
export interface CheckedCrc {
  value: number;
  valid: boolean;
}

/** Why a packet could not be read to its end. */
export interface PacketProblem {
  /** The byte at which reading stopped. */
  offset: number;
  message: string;
  /** The bytes end early, as opposed to saying something impossible or unknown. */
  truncated: boolean;
}

/** As much of a packet as could be read. */
export interface Packet {
  lrh?: Value<typeof Lrh>;
  grh?: Value<typeof Grh>;
  bth?: Value<typeof Bth>;
  deth?: Value<typeof Deth>;
  reth?: Value<typeof Reth>;
  aeth?: Value<typeof Aeth>;
  /** Without padding. It shares the memory of the bytes parsed. */
  payload?: Uint8Array;
  icrc?: CheckedCrc;
  vcrc?: CheckedCrc;
  problem?: PacketProblem;
}

const LAYOUTS = { lrh: Lrh, grh: Grh, bth: Bth, ...EXTENDED_LAYOUTS };

/** Reads a packet that starts with its LRH. Bad bytes give a `problem`, never an exception. */
export function parsePacket(bytes: Uint8Array): Packet {
  const packet: Packet = {};
  let at = 0;
  const stop = (offset: number, message: string, truncated = false): Packet => {
    packet.problem = { offset, message, truncated };
    return packet;
  };
  const read = (name: keyof typeof LAYOUTS): boolean => {
    const { size, decode } = LAYOUTS[name];
    if (at + size > bytes.length) {
      stop(at, `the ${name.toUpperCase()} has ${bytes.length - at} of its ${size} bytes`, true);
      return false;
    }
    (packet as Record<string, unknown>)[name] = decode(bytes, at);
    at += size;
    return true;
  };

  if (!read('lrh')) return packet;
  const { lnh } = packet.lrh!;
  if (lnh < LinkNextHeader.local) return stop(at, `LNH ${lnh} marks a raw packet, with no BTH`);
  if ((lnh === LinkNextHeader.global && !read('grh')) || !read('bth')) return packet;
  const { opcode, padCount } = packet.bth!;
  const info = describeOpcode(opcode);
  if (info && !info.headers.every(read)) return packet;

  const length = declaredLength(bytes);
  if (length > bytes.length) {
    return stop(bytes.length, `the LRH says ${length} bytes, but ${bytes.length} are there`, true);
  }
  const payloadEnd = length - CRC_SIZE - padCount;
  if (payloadEnd < at) {
    const reason = `the LRH says ${length} bytes, too few for the headers, padding and CRCs`;
    return stop(Lrh.offsetOf('packetLength'), reason);
  }
  const trailer = Trailer.decode(bytes, length - CRC_SIZE);
  packet.payload = bytes.subarray(at, payloadEnd);
  packet.icrc = { value: trailer.icrc, valid: hasValidIcrc(bytes, length) };
  packet.vcrc = { value: trailer.vcrc, valid: hasValidVcrc(bytes, length) };
  if (!info) return stop(at, `opcode ${opcode} is unknown; any further headers are in the payload`);
  if (length < bytes.length) return stop(length, `${bytes.length - length} bytes follow the VCRC`);
  return packet;
}
