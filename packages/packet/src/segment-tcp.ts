import { checkRange } from '@ibkit/codec';
import { findIpPackets, type IpPacket } from './ip-packets.js';
import { IpProtocol, Ipv4, Ipv6, Tcp, Udp } from './network-headers.js';

/**
 * Cuts an Ethernet frame's innermost TCP payload into frames that carry up to `mss` bytes each, as an
 * adapter does. It sets their lengths, but not their checksums. Yields nothing if there is no TCP header.
 */
export function* segmentTcp(frame: Uint8Array, mss: number): Generator<Uint8Array, void> {
  checkRange('mss', mss, 1, 0xffff);
  const { outer, inner } = findIpPackets(frame);
  const carrier = inner ?? outer;
  if (carrier?.protocol !== IpProtocol.tcp) return;
  const tcpAt = carrier.payloadAt;
  const tcp = Tcp.decode(frame, tcpAt);
  const headersSize = tcpAt + tcp.headerLength * 4;
  if (headersSize < tcpAt + Tcp.size || headersSize > frame.length) return;

  const count = Math.max(1, Math.ceil((frame.length - headersSize) / mss));
  for (let index = 0; index < count; index++) {
    const start = headersSize + index * mss;
    const payload = frame.subarray(start, start + mss);
    const piece = new Uint8Array(headersSize + payload.length);
    piece.set(frame.subarray(0, headersSize));
    piece.set(payload, headersSize);
    for (const packet of [outer, inner]) if (packet) resize(piece, packet, index);
    const isLast = index + 1 === count;
    const flags = { cwr: tcp.cwr && index === 0, psh: tcp.psh && isLast, fin: tcp.fin && isLast };
    Tcp.encode({ ...tcp, ...flags, sequence: (tcp.sequence + index * mss) >>> 0 }, piece, tcpAt);
    yield piece;
  }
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
  if (protocol === IpProtocol.udp) Udp.set.length(piece, payloadAt, piece.length - payloadAt);
}
