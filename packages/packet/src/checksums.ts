import { struct, uint } from '@ibkit/codec';
import { CRC32, crc16 } from './crc.js';
import { Bth, Grh, LinkNextHeader, Lrh } from './headers.js';
import { ICRC_SIZE, VCRC_SIZE } from './link-layer.js';

/** The ICRC and the VCRC together, in bytes. */
export const CRC_SIZE: number = ICRC_SIZE + VCRC_SIZE;

export const Trailer = struct({
  name: 'trailer',
  size: CRC_SIZE,
  doc: 'The two CRCs (IBA 7.8)',
  fields: {
    icrc: uint(32, { littleEndian: true, hex: true }),
    vcrc: uint(16, { littleEndian: true, hex: true }),
  },
});

let masks: { local: Uint8Array; global: Uint8Array } | undefined;

/** The header bits that may change on the way, which the ICRC takes as ones. */
function variantBits(global: boolean): Uint8Array {
  if (!masks) {
    const bth = Bth.encode({ fecn: true, becn: true, reserved34: 0x3f });
    const grh = Grh.encode({ trafficClass: 0xff, flowLabel: 0xfffff, hopLimit: 0xff });
    masks = {
      local: Uint8Array.of(...Lrh.encode({ vl: 0xf }), ...bth),
      global: Uint8Array.of(...new Uint8Array(Lrh.size).fill(0xff), ...grh, ...bth),
    };
  }
  return global ? masks.global : masks.local;
}

const maskedHeaders = new Uint8Array(Lrh.size + Grh.size + Bth.size);

/** The ICRC that a packet should have. `length` includes the six bytes of both CRCs. */
export function icrc(packet: Uint8Array, length: number = packet.length): number {
  const mask = variantBits(Lrh.get.lnh(packet) === LinkNextHeader.global);
  const end = length - CRC_SIZE;
  const headersEnd = Math.min(mask.length, end);
  for (let i = 0; i < headersEnd; i++) maskedHeaders[i] = packet[i]! | mask[i]!;
  const afterHeaders = CRC32.update(-1, maskedHeaders, 0, headersEnd);
  return ~CRC32.update(afterHeaders, packet, headersEnd, end) >>> 0;
}

/** The VCRC that a packet should have. It covers the ICRC as it stands. */
export function vcrc(packet: Uint8Array, length: number = packet.length): number {
  return crc16(packet, length - VCRC_SIZE);
}

/** Fills in the last six of the packet's `length` bytes. */
export function writeCrcs(packet: Uint8Array, length: number = packet.length): void {
  Trailer.set.icrc(packet, length - CRC_SIZE, icrc(packet, length));
  Trailer.set.vcrc(packet, length - CRC_SIZE, vcrc(packet, length));
}

/** Whether the ICRC in a packet of `length` bytes is right. */
export function hasValidIcrc(packet: Uint8Array, length: number = packet.length): boolean {
  if (length < Lrh.size + CRC_SIZE) return false;
  return Trailer.get.icrc(packet, length - CRC_SIZE) === icrc(packet, length);
}

/** Whether the VCRC in a packet of `length` bytes is right. */
export function hasValidVcrc(packet: Uint8Array, length: number = packet.length): boolean {
  if (length < Lrh.size + VCRC_SIZE) return false;
  return Trailer.get.vcrc(packet, length - CRC_SIZE) === vcrc(packet, length);
}
