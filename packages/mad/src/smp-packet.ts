import { checkKeys, type KeyTable } from '@ibkit/codec';
import { Bth, CRC_SIZE, Deth, Lrh, MANAGEMENT_VL, Opcode, writeHeaders } from '@ibkit/packet';
import { MAD_SIZE } from './header.js';

/** Where the MAD starts in a packet with no GRH. */
export const MAD_OFFSET: number = Lrh.size + Bth.size + Deth.size;

/** The size of the packet that carries an SMP, from the LRH through the VCRC. */
export const SMP_PACKET_SIZE: number = MAD_OFFSET + MAD_SIZE + CRC_SIZE;

/** The fields of an SMP's packet that its sender chooses. */
export interface SmpAddress {
  /** Source LID, which is permissive on a directed route. */
  readonly slid: number;
  /** Destination LID, likewise. */
  readonly dlid: number;
  /** Packet sequence number. */
  readonly psn: number;
}

const ADDRESS_KEYS: KeyTable<SmpAddress> = { slid: true, dlid: true, psn: true };

let commonHeaders: Uint8Array | undefined;

/** Writes the headers of a datagram from QP 0 to QP 0 on the management lane. */
export function writeSmpHeaders(address: SmpAddress, into: Uint8Array): void {
  checkKeys('writeSmpHeaders', address, ADDRESS_KEYS);
  const { slid, dlid, psn } = address;
  if (!commonHeaders) {
    commonHeaders = new Uint8Array(MAD_OFFSET);
    const headers = { lrh: { vl: MANAGEMENT_VL }, bth: { opcode: Opcode.udSendOnly } };
    writeHeaders(headers, MAD_SIZE, commonHeaders);
  }
  into.set(commonHeaders);
  Lrh.set.slid(into, 0, slid);
  Lrh.set.dlid(into, 0, dlid);
  Bth.set.psn(into, Lrh.size, psn);
}
