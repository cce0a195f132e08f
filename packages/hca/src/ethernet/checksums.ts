// The Internet checksum (RFC 1071), in the headers that an adapter fills in.
import { Ipv4, Ipv6, Udp } from '@ibkit/packet';
import { type IpPacket, Protocol, Tcp } from './headers.js';

function sum(bytes: Uint8Array, start: number, end: number): number {
  let total = 0;
  for (let at = start; at < end; at++) total += (at - start) % 2 ? bytes[at]! : bytes[at]! << 8;
  return total;
}

function complement(total: number): number {
  let folded = total;
  while (folded > 0xffff) folded = (folded % 0x10000) + Math.floor(folded / 0x10000);
  return 0xffff - folded;
}

/** IPv6 has none. */
export function fillL3Checksum(frame: Uint8Array, { version, at, payloadAt }: IpPacket): void {
  if (version !== 4) return;
  Ipv4.set.checksum(frame, at, 0);
  Ipv4.set.checksum(frame, at, complement(sum(frame, at, payloadAt)));
}

/** Leaves all but whole TCP and UDP packets as they are. */
export function fillL4Checksum(frame: Uint8Array, packet: IpPacket): void {
  const { version, at, end, protocol, payloadAt } = packet;
  if (protocol !== Protocol.tcp && protocol !== Protocol.udp) return;
  const header = protocol === Protocol.tcp ? Tcp : Udp;
  if (end > frame.length || end < payloadAt + header.size) return;
  // Both addresses are the end of either fixed header.
  const addresses =
    version === 4
      ? sum(frame, at + Ipv4.offsetOf('source'), at + Ipv4.size)
      : sum(frame, at + Ipv6.offsetOf('source'), at + Ipv6.size);
  header.set.checksum(frame, payloadAt, 0);
  const checksum = complement(addresses + protocol + end - payloadAt + sum(frame, payloadAt, end));
  // In UDP, zero would mean that there is none.
  header.set.checksum(frame, payloadAt, protocol === Protocol.udp ? checksum || 0xffff : checksum);
}
