import type { Input } from '@ibkit/codec';
import { CRC_SIZE, icrc, Trailer, vcrc } from './checksums.js';
import {
  type Aeth,
  Bth,
  type Deth,
  EXTENDED_HEADERS,
  EXTENDED_LAYOUTS,
  Grh,
  LinkNextHeader,
  Lrh,
  type Reth,
} from './headers.js';
import { DEFAULT_P_KEY, ICRC_SIZE } from './link-layer.js';
import { describeOpcode } from './opcodes.js';

/**
 * A packet's headers. Lengths, padding, next headers and the P_Key are filled in where they are
 * left out, as are the headers that the opcode calls for. Whatever is given is sent, legal or not.
 */
export interface PacketHeaders {
  readonly lrh: Input<typeof Lrh>;
  readonly grh?: Input<typeof Grh> | undefined;
  readonly bth: Input<typeof Bth>;
  readonly deth?: Input<typeof Deth> | undefined;
  readonly reth?: Input<typeof Reth> | undefined;
  readonly aeth?: Input<typeof Aeth> | undefined;
}

/** What `buildPacket` takes. A CRC that is left out is computed. */
export interface PacketInput extends PacketHeaders {
  readonly payload?: Uint8Array | undefined;
  readonly icrc?: number | undefined;
  readonly vcrc?: number | undefined;
}

const IP_VERSION = 6;
const NEXT_HEADER_IS_BTH = 0x1b;

const padding = (payloadLength: number): number => -payloadLength & 3;

/**
 * Writes a packet's headers and padding into a buffer of the caller's, and returns the offset at
 * which the payload belongs. The payload and the CRCs are the caller's to write.
 */
export function writeHeaders(
  headers: PacketHeaders,
  payloadLength: number,
  into: Uint8Array,
): number {
  const { lrh, grh, bth } = headers;
  const bthAt = grh ? Lrh.size + Grh.size : Lrh.size;
  Bth.encode(bth, into, bthAt);
  if (bth.padCount === undefined) Bth.set.padCount(into, bthAt, padding(payloadLength));
  if (bth.pKey === undefined) Bth.set.pKey(into, bthAt, DEFAULT_P_KEY);

  let payloadAt = bthAt + Bth.size;
  const required = describeOpcode(bth.opcode ?? 0)?.headers;
  for (const name of EXTENDED_HEADERS) {
    if (!headers[name] && !required?.includes(name)) continue;
    EXTENDED_LAYOUTS[name].encode(headers[name] ?? {}, into, payloadAt);
    payloadAt += EXTENDED_LAYOUTS[name].size;
  }

  const crcAt = payloadAt + payloadLength + padding(payloadLength);
  for (let i = payloadAt + payloadLength; i < crcAt; i++) into[i] = 0;
  Lrh.encode(lrh, into);
  if (lrh.lnh === undefined)
    Lrh.set.lnh(into, 0, grh ? LinkNextHeader.global : LinkNextHeader.local);
  if (lrh.packetLength === undefined) Lrh.set.packetLength(into, 0, (crcAt + ICRC_SIZE) / 4);
  if (grh) {
    const filled = {
      ...grh,
      ipVersion: grh.ipVersion ?? IP_VERSION,
      nextHeader: grh.nextHeader ?? NEXT_HEADER_IS_BTH,
      payloadLength: grh.payloadLength ?? crcAt + ICRC_SIZE - bthAt,
    };
    Grh.encode(filled, into, Lrh.size);
  }
  return payloadAt;
}

const MOST_HEADER_BYTES = [Lrh, Grh, Bth, ...Object.values(EXTENDED_LAYOUTS)].reduce(
  (sum, { size }) => sum + size,
  0,
);

/** Builds a whole packet, from the LRH through the VCRC. */
export function buildPacket(input: PacketInput): Uint8Array {
  const payloadLength = input.payload?.length ?? 0;
  const afterHeaders = payloadLength + padding(payloadLength) + CRC_SIZE;
  const room = new Uint8Array(MOST_HEADER_BYTES + afterHeaders);
  const payloadAt = writeHeaders(input, payloadLength, room);
  const packet = room.slice(0, payloadAt + afterHeaders);
  if (input.payload) packet.set(input.payload, payloadAt);
  Trailer.set.icrc(packet, packet.length - CRC_SIZE, input.icrc ?? icrc(packet));
  Trailer.set.vcrc(packet, packet.length - CRC_SIZE, input.vcrc ?? vcrc(packet));
  return packet;
}
