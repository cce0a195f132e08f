import { Ethernet, Ipv4, Ipv6, Udp } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { Offloads } from '../work.js';
import { fillL3Checksum, fillL4Checksum } from './checksums.js';
import { findPackets, type IpPacket, Protocol, Tcp } from './headers.js';

/** The most that one WQE may hold, and the longest frame that may leave. */
export const MAX_LSO_SIZE: number = 2 ** 18;
const MAX_FRAME_SIZE = 10_000;

/** The frames that leave for one WQE, or the syndrome of why none does. */
export function applyOffloads(frame: Uint8Array, offloads: Offloads): Uint8Array[] | number {
  const frames = offloads.mss ? segment(frame, offloads.mss) : [frame];
  if (typeof frames === 'number') return frames;
  if (frame.length < Ethernet.size || frames[0]!.length > MAX_FRAME_SIZE)
    return CompletionSyndrome.localLength;
  for (const each of frames) {
    // From the inside out, since the outer UDP checksum covers the inner ones.
    const { outer, inner } = findPackets(each);
    if (inner && offloads.innerL4Checksum) fillL4Checksum(each, inner);
    if (inner && offloads.innerL3Checksum) fillL3Checksum(each, inner);
    if (outer && offloads.l4Checksum) fillL4Checksum(each, outer);
    if (outer && offloads.l3Checksum) fillL3Checksum(each, outer);
  }
  return frames;
}

/** Cuts the innermost TCP payload up. The lengths in the headers that came with it do not matter. */
function segment(frame: Uint8Array, mss: number): Uint8Array[] | number {
  const { outer, inner } = findPackets(frame);
  const carrier = inner ?? outer;
  if (carrier?.protocol !== Protocol.tcp) return CompletionSyndrome.localQpOperation;
  const tcpAt = carrier.payloadAt;
  const tcp = Tcp.decode(frame, tcpAt);
  const headersSize = tcpAt + tcp.headerLength * 4;
  if (headersSize < tcpAt + Tcp.size || headersSize > frame.length)
    return CompletionSyndrome.localQpOperation;
  if (Math.min(headersSize + mss, frame.length) > MAX_FRAME_SIZE)
    return CompletionSyndrome.localLength;

  const count = Math.max(1, Math.ceil((frame.length - headersSize) / mss));
  return Array.from({ length: count }, (_, index) => {
    const start = headersSize + index * mss;
    const payload = frame.subarray(start, start + mss);
    const piece = new Uint8Array(headersSize + payload.length);
    piece.set(frame.subarray(0, headersSize));
    piece.set(payload, headersSize);
    for (const packet of [outer, inner]) if (packet) resize(piece, packet, index);
    const isLast = index + 1 === count;
    const flags = { cwr: tcp.cwr && index === 0, psh: tcp.psh && isLast, fin: tcp.fin && isLast };
    Tcp.encode({ ...tcp, ...flags, sequence: (tcp.sequence + index * mss) >>> 0 }, piece, tcpAt);
    return piece;
  });
}

function resize(
  piece: Uint8Array,
  { version, at, protocol, payloadAt }: IpPacket,
  index: number,
): void {
  if (version === 6) {
    Ipv6.set.payloadLength(piece, at, piece.length - at - Ipv6.size);
  } else {
    Ipv4.set.totalLength(piece, at, piece.length - at);
    Ipv4.set.identification(piece, at, (Ipv4.get.identification(piece, at) + index) & 0xffff);
  }
  if (protocol === Protocol.udp) Udp.set.length(piece, payloadAt, piece.length - payloadAt);
}
