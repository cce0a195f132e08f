/** What an adapter's transport has had to put right or turn away. */
export interface AdapterCounters {
  /** Request packets sent again. */
  retransmits: number;
  /** Packets with a bad ICRC, or for no connection of this adapter. */
  droppedPackets: number;
}
