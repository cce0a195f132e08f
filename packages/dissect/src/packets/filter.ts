import { checkKeys, type KeyTable } from '@ibkit/codec';
import { crcsOf, type Dissection } from './dissect.js';

/** Which packets to show. A packet must meet every condition that is given. */
export interface PacketFilter {
  /** As its source or its destination. */
  readonly lid?: number | undefined;
  /** As its destination or, in a datagram, its source. */
  readonly qp?: number | undefined;
  /** That of its BTH. */
  readonly opcode?: number | undefined;
  /** Any of its CRCs is wrong. */
  readonly badCrc?: boolean | undefined;
}

const KEYS: KeyTable<PacketFilter> = { lid: 0, qp: 0, opcode: 0, badCrc: 0 };

/** Whether a packet meets a filter. */
export function matchesFilter(dissection: Dissection, filter: PacketFilter): boolean {
  checkKeys('matchesFilter', filter, KEYS);
  const { packet } = dissection;
  const { lid, qp, opcode, badCrc } = filter;
  return (
    (lid === undefined || lid === packet.lrh?.slid || lid === packet.lrh?.dlid) &&
    (qp === undefined || qp === packet.bth?.destQp || qp === packet.deth?.srcQp) &&
    (opcode === undefined || opcode === packet.bth?.opcode) &&
    (!badCrc || crcsOf(packet).some(([, { valid }]) => !valid))
  );
}
