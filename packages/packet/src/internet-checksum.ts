// The Internet checksum (RFC 1071), in the headers that an adapter fills in.
import { checkKeys, type KeyTable } from '@ibkit/codec';
import { findIpPackets, type IpPacket } from './ip-packets.js';
import { IpProtocol, Ipv4, Ipv6, Tcp, Udp } from './network-headers.js';

/** Which checksums of an Ethernet frame to fill in. */
export interface Checksums {
  /** The IPv4 header's checksum. */
  readonly l3Checksum?: boolean | undefined;
  /** The TCP or UDP checksum. */
  readonly l4Checksum?: boolean | undefined;
  /** The IPv4 header's checksum inside a tunnel. */
  readonly innerL3Checksum?: boolean | undefined;
  /** The TCP or UDP checksum inside a tunnel. */
  readonly innerL4Checksum?: boolean | undefined;
}

const CHECKSUMS: KeyTable<Checksums> = {
  l3Checksum: true,
  l4Checksum: true,
  innerL3Checksum: true,
  innerL4Checksum: true,
};

/**
 * Fills in checksums as an adapter does, also inside VXLAN, Geneve, GRE and IP in IP. A checksum that
 * the frame has no header for is skipped, and so is that of a fragment or of a packet cut short.
 */
export function fillChecksums(frame: Uint8Array, wanted: Checksums): void {
  checkKeys('fillChecksums', wanted, CHECKSUMS);
  // From the inside out, since the outer UDP checksum covers the inner ones.
  const { outer, inner } = findIpPackets(frame);
  if (inner && wanted.innerL4Checksum) fillL4Checksum(frame, inner);
  if (inner?.version === 4 && wanted.innerL3Checksum)
    fillIpv4Checksum(frame, inner.at, inner.payloadAt);
  if (outer && wanted.l4Checksum) fillL4Checksum(frame, outer);
  if (outer?.version === 4 && wanted.l3Checksum) fillIpv4Checksum(frame, outer.at, outer.payloadAt);
}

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

export function fillIpv4Checksum(frame: Uint8Array, at: number, payloadAt: number): void {
  Ipv4.set.checksum(frame, at, 0);
  Ipv4.set.checksum(frame, at, complement(sum(frame, at, payloadAt)));
}

/** Leaves all but whole TCP and UDP packets as they are. */
function fillL4Checksum(frame: Uint8Array, packet: IpPacket): void {
  const { version, at, end, protocol, payloadAt } = packet;
  if (protocol !== IpProtocol.tcp && protocol !== IpProtocol.udp) return;
  const header = protocol === IpProtocol.tcp ? Tcp : Udp;
  if (end > frame.length || end < payloadAt + header.size) return;
  // Both addresses are the end of either fixed header.
  const addresses =
    version === 4
      ? sum(frame, at + Ipv4.offsetOf('source'), at + Ipv4.size)
      : sum(frame, at + Ipv6.offsetOf('source'), at + Ipv6.size);
  header.set.checksum(frame, payloadAt, 0);
  const checksum = complement(addresses + protocol + end - payloadAt + sum(frame, payloadAt, end));
  // In UDP, zero would mean that there is none.
  header.set.checksum(
    frame,
    payloadAt,
    protocol === IpProtocol.udp ? checksum || 0xffff : checksum,
  );
}
