// How the RC transport cuts messages into packets and numbers them.
import { Bth, Lrh, Opcode, type OpcodeInfo } from '@ibkit/packet';

/** An RC packet has one extended header at most. */
export const EXTENDED_HEADER_AT: number = Lrh.size + Bth.size;

/** A packet that has arrived. Its bytes last until its handler says that it is done. */
export interface Incoming {
  readonly bytes: Uint8Array;
  readonly info: OpcodeInfo;
  readonly psn: number;
  readonly ackRequest: boolean;
  readonly payloadAt: number;
  readonly payloadLength: number;
}

/** By position: middle, first, last, only. */
const OPCODES = {
  send: [Opcode.rcSendMiddle, Opcode.rcSendFirst, Opcode.rcSendLast, Opcode.rcSendOnly],
  write: [Opcode.rcWriteMiddle, Opcode.rcWriteFirst, Opcode.rcWriteLast, Opcode.rcWriteOnly],
  readResponse: [
    Opcode.rcReadResponseMiddle,
    Opcode.rcReadResponseFirst,
    Opcode.rcReadResponseLast,
    Opcode.rcReadResponseOnly,
  ],
} as const;

export function opcodeOf(operation: keyof typeof OPCODES, first: boolean, last: boolean): number {
  return OPCODES[operation][(first ? 1 : 0) + (last ? 2 : 0)]!;
}

/** Even an empty message takes a packet. */
export function packetCount(length: number, mtu: number): number {
  return Math.max(1, Math.ceil(length / mtu));
}

/** Half of the 24-bit space lies ahead of a PSN, and half behind it. */
export const PSN_WINDOW: number = 2 ** 23;

/** PSNs and MSNs both wrap at 24 bits. */
export function wrap24(count: number): number {
  return count & 0xffffff;
}

/** How far `psn` is ahead of `reference`; negative if behind. */
export function psnDistance(psn: number, reference: number): number {
  return ((psn - reference) << 8) >> 8;
}
