// A message's request packets, on every transport.
import type { Frame } from '@ibkit/fabric';
import { AtomicEth, Bth, Ieth, ImmDt, Opcode, Reth } from '@ibkit/packet';
import type { Route } from '../engine/route.js';
import type { SendWork } from '../work.js';
import type { Message } from './message.js';

/** By position: middle, first, last, only. The other transports add their class to these. */
const OPCODES = {
  send: [Opcode.rcSendMiddle, Opcode.rcSendFirst, Opcode.rcSendLast, Opcode.rcSendOnly],
  write: [Opcode.rcWriteMiddle, Opcode.rcWriteFirst, Opcode.rcWriteLast, Opcode.rcWriteOnly],
} as const;

/** The RC opcode of one packet of a SEND or a WRITE. */
export function dataOpcode(work: SendWork, first: boolean, last: boolean): number {
  if (last && work.invalidate !== undefined)
    return first ? Opcode.rcSendOnlyWithInvalidate : Opcode.rcSendLastWithInvalidate;
  const plain = OPCODES[work.operation as 'send' | 'write'][(first ? 1 : 0) + (last ? 2 : 0)]!;
  // Each opcode with immediate data follows the one without.
  return last && work.immediate !== undefined ? plain + 1 : plain;
}

/** The packet that carries `length` bytes from `start` of a SEND or a WRITE, without its payload. */
export function dataPacket(
  route: Route,
  opcode: number,
  psn: number,
  { work, length: total }: Message,
  start: number,
  length: number,
): Frame {
  const frame = route.frame(opcode, psn, length);
  const bytes = frame.buffer;
  if (work.operation === 'write' && start === 0)
    writeReth(bytes, route.headersAt, work.remoteAddress, work.remoteKey, total);
  if (start + length < total) return frame;

  const lastHeaderAt = route.payloadAt(opcode) - ImmDt.size;
  if (work.immediate !== undefined) ImmDt.set.data(bytes, lastHeaderAt, work.immediate);
  else if (work.invalidate !== undefined) Ieth.set.rKey(bytes, lastHeaderAt, work.invalidate);
  const takesReceive = work.operation === 'send' || work.immediate !== undefined;
  if (work.solicited && takesReceive) Bth.set.solicited(bytes, route.bthAt, true);
  return frame;
}

/** An atomic's request, or a READ's for all from `start` on. */
export function fetchPacket(route: Route, psn: number, message: Message, start: number): Frame {
  const { operation, remoteAddress, remoteKey: rKey, swapOrAdd, compare } = message.work;
  if (operation === 'read') {
    const frame = route.frame(Opcode.rcReadRequest, psn, 0);
    const address = start ? BigInt.asUintN(64, remoteAddress + BigInt(start)) : remoteAddress;
    writeReth(frame.buffer, route.headersAt, address, rKey, message.length - start);
    return frame;
  }
  const frame = route.frame(
    operation === 'fetchAdd' ? Opcode.rcFetchAdd : Opcode.rcCompareSwap,
    psn,
    0,
  );
  const header = { virtualAddress: remoteAddress, rKey, swapOrAdd, compare };
  AtomicEth.encode(header, frame.buffer, route.headersAt);
  return frame;
}

function writeReth(
  bytes: Uint8Array,
  at: number,
  address: bigint,
  key: number,
  length: number,
): void {
  Reth.set.virtualAddress(bytes, at, address);
  Reth.set.rKey(bytes, at, key);
  Reth.set.dmaLength(bytes, at, length);
}
