// A message's request packets, on every transport.
import { AtomicEth, Bth, Ieth, ImmDt, Opcode, Reth } from '@ibkit/packet';
import type { SendWork } from '../common/work.js';
import type { Departure, Route } from '../wire/route.js';
import type { Message } from './message.js';
import { wrap24 } from './psn.js';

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

/** One packet of a SEND or a WRITE. `opcodeClass` is what the transport adds to RC's opcodes. */
export function dataPacket(
  route: Route,
  opcodeClass: number,
  message: Message,
  packet: number,
  mtu: number,
): Departure {
  const { work, length: total } = message;
  const start = (packet - message.first) * mtu;
  const isLast = packet + 1 === message.end;
  const opcode = dataOpcode(work, start === 0, isLast) + opcodeClass;
  const departure = route.packet(opcode, wrap24(packet), isLast ? total - start : mtu);
  departure.carry(message.extents!, start, packet);
  const bytes = departure.frame.buffer;
  if (work.operation === 'write' && start === 0)
    writeReth(bytes, route.headersAt, work.remoteAddress, work.remoteKey, total);
  if (!isLast) return departure;

  const lastHeaderAt = departure.payloadAt - ImmDt.size;
  if (work.immediate !== undefined) ImmDt.set.data(bytes, lastHeaderAt, work.immediate);
  else if (work.invalidate !== undefined) Ieth.set.rKey(bytes, lastHeaderAt, work.invalidate);
  const takesReceive = work.operation === 'send' || work.immediate !== undefined;
  if (work.solicited && takesReceive) Bth.set.solicited(bytes, route.bthAt, true);
  return departure;
}

/** An atomic's request, or a READ's. A READ that is sent again asks only for what is still missing. */
export function fetchPacket(
  route: Route,
  message: Message,
  packet: number,
  mtu: number,
): Departure {
  const { operation, remoteAddress, remoteKey: rKey, swapOrAdd, compare } = message.work;
  if (operation === 'read') {
    const read = route.packet(Opcode.rcReadRequest, wrap24(packet), 0);
    const start = (packet - message.first) * mtu;
    const address = start ? BigInt.asUintN(64, remoteAddress + BigInt(start)) : remoteAddress;
    writeReth(read.frame.buffer, route.headersAt, address, rKey, message.length - start);
    return read;
  }
  const opcode = operation === 'fetchAdd' ? Opcode.rcFetchAdd : Opcode.rcCompareSwap;
  const atomic = route.packet(opcode, wrap24(packet), 0);
  const header = { virtualAddress: remoteAddress, rKey, swapOrAdd, compare };
  AtomicEth.encode(header, atomic.frame.buffer, route.headersAt);
  return atomic;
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
