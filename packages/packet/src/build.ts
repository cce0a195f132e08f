import type { Input } from '@ibkit/codec';
import { CRC_SIZE, Icrc, icrc, Vcrc, vcrc } from './checksums.js';
import { filledGrh, filledIpv6 } from './defaults.js';
import { Grh, LinkNextHeader, Lrh, Rwh } from './headers.js';
import { inputCheck, TRANSPORT_KEYS } from './input-checks.js';
import { ICRC_SIZE, VCRC_SIZE } from './link-layer.js';
import { Ipv6 } from './network-headers.js';
import {
  MOST_TRANSPORT_BYTES,
  padded,
  type TransportHeaders,
  writeTransport,
} from './write-transport.js';

/** A native packet's headers. Lengths and next headers are filled in where they are left out. */
export interface PacketHeaders extends TransportHeaders {
  /** Local route header. */
  readonly lrh: Input<typeof Lrh>;
  /** Global route header. */
  readonly grh?: Input<typeof Grh> | undefined;
}

/** What `buildPacket` takes. A CRC that is left out is computed. */
export interface PacketInput extends PacketHeaders {
  /** Without padding. */
  readonly payload?: Uint8Array | undefined;
  /** Sent in place of the right invariant CRC. */
  readonly icrc?: number | undefined;
  /** Sent in place of the right variant CRC. */
  readonly vcrc?: number | undefined;
}

/** What `buildRawPacket` takes: an `rwh` or an `ipv6` header, where other packets have a BTH. */
export type RawPacketInput = {
  readonly lrh: Input<typeof Lrh>;
  readonly payload?: Uint8Array | undefined;
  readonly vcrc?: number | undefined;
} & (
  | { readonly rwh: Input<typeof Rwh>; readonly ipv6?: undefined }
  | { readonly ipv6: Input<typeof Ipv6>; readonly rwh?: undefined }
);

const PACKET_KEYS = { lrh: 0, grh: 0, ...TRANSPORT_KEYS, payload: 0, icrc: 0, vcrc: 0 };
const checkPacket = inputCheck<PacketInput>('buildPacket', PACKET_KEYS);
const checkHeaders = inputCheck<PacketInput>('writeHeaders', PACKET_KEYS);
const RAW_KEYS = { lrh: 0, rwh: 0, ipv6: 0, payload: 0, vcrc: 0 };
const checkRawPacket = inputCheck<RawPacketInput>('buildRawPacket', RAW_KEYS);

function writeLrh(lrh: Input<typeof Lrh>, lnh: number, vcrcAt: number, into: Uint8Array): void {
  Lrh.encode(lrh, into);
  if (lrh.lnh === undefined) Lrh.set.lnh(into, 0, lnh);
  if (lrh.packetLength === undefined) Lrh.set.packetLength(into, 0, vcrcAt / 4);
}

/**
 * Writes a packet's headers and padding into a buffer of the caller's, and returns the offset at
 * which the payload belongs. The payload and the CRCs are the caller's to write.
 */
export function writeHeaders(
  headers: PacketHeaders,
  payloadLength: number,
  into: Uint8Array,
): number {
  checkHeaders(headers);
  return putHeaders(headers, payloadLength, into);
}

function putHeaders(headers: PacketHeaders, payloadLength: number, into: Uint8Array): number {
  const { lrh, grh } = headers;
  const bthAt = grh ? Lrh.size + Grh.size : Lrh.size;
  const payloadAt = writeTransport(headers, payloadLength, into, bthAt);
  const vcrcAt = payloadAt + padded(payloadLength) + ICRC_SIZE;
  writeLrh(lrh, grh ? LinkNextHeader.global : LinkNextHeader.local, vcrcAt, into);
  if (grh) Grh.encode(filledGrh(grh, vcrcAt - bthAt), into, Lrh.size);
  return payloadAt;
}

/** Builds a whole packet, from the LRH through the VCRC. */
export function buildPacket(input: PacketInput): Uint8Array {
  checkPacket(input);
  const payloadLength = input.payload?.length ?? 0;
  const afterHeaders = padded(payloadLength) + CRC_SIZE;
  const room = new Uint8Array(Lrh.size + Grh.size + MOST_TRANSPORT_BYTES + afterHeaders);
  const payloadAt = putHeaders(input, payloadLength, room);
  const packet = room.slice(0, payloadAt + afterHeaders);
  if (input.payload) packet.set(input.payload, payloadAt);
  Icrc.set.value(packet, packet.length - CRC_SIZE, input.icrc ?? icrc(packet));
  Vcrc.set.value(packet, packet.length - VCRC_SIZE, input.vcrc ?? vcrc(packet));
  return packet;
}

const NO_NEXT_HEADER = 59;

/** Builds a raw or raw IPv6 packet, which has a VCRC but no ICRC. Zeros fill its last word. */
export function buildRawPacket(input: RawPacketInput): Uint8Array {
  checkRawPacket(input);
  const { lrh, rwh, ipv6, payload = new Uint8Array() } = input;
  if (rwh && ipv6) throw new TypeError('a raw packet has an rwh or an ipv6 header, not both');
  const payloadAt = Lrh.size + (ipv6 ? Ipv6.size : Rwh.size);
  const vcrcAt = payloadAt + padded(payload.length);
  const packet = new Uint8Array(vcrcAt + VCRC_SIZE);
  writeLrh(lrh, ipv6 ? LinkNextHeader.ipv6 : LinkNextHeader.raw, vcrcAt, packet);
  if (ipv6) Ipv6.encode(filledIpv6(ipv6, payload.length, NO_NEXT_HEADER), packet, Lrh.size);
  else Rwh.encode(rwh, packet, Lrh.size);
  packet.set(payload, payloadAt);
  Vcrc.set.value(packet, vcrcAt, input.vcrc ?? vcrc(packet));
  return packet;
}
