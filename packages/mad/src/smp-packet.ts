import { Bth, CRC_SIZE, Deth, Lrh, MANAGEMENT_VL, Opcode, writeHeaders } from '@ibkit/packet';
import { MAD_SIZE } from './header.js';

/** Where the MAD starts in a packet with no GRH. */
export const MAD_OFFSET: number = Lrh.size + Bth.size + Deth.size;

/** The size of the packet that carries an SMP, from the LRH through the VCRC. */
export const SMP_PACKET_SIZE: number = MAD_OFFSET + MAD_SIZE + CRC_SIZE;

/** The fields of an SMP's packet that its sender chooses. */
export interface SmpAddress {
  readonly slid: number;
  readonly dlid: number;
  readonly psn: number;
}

/** Writes the headers of a datagram from QP 0 to QP 0 on the management lane. */
export function writeSmpHeaders({ slid, dlid, psn }: SmpAddress, into: Uint8Array): void {
  const lrh = { vl: MANAGEMENT_VL, slid, dlid };
  writeHeaders({ lrh, bth: { opcode: Opcode.udSendOnly, psn } }, MAD_SIZE, into);
}
