import { array, bytes, flag, reserved, struct, uint } from '@ibkit/codec';
import { hex } from './words.js';

/** The LIDs in one block of a linear forwarding table. */
export const LIDS_PER_BLOCK = 64;

/** The forwarding table entry of a LID whose packets are discarded. */
export const NO_ROUTE = 0xff;

/** One block of a switch's routes. The attribute modifier is the block's number. */
export const LinearForwardingTable = struct({
  name: 'linearForwardingTable',
  size: 64,
  doc: 'LinearForwardingTable (IBA 14.2.5.10)',
  fields: { ports: bytes(LIDS_PER_BLOCK, { doc: 'The port to leave by, for each LID' }) },
});

const RandomForwardingEntry = struct({
  name: 'randomForwardingEntry',
  size: 4,
  doc: 'An entry of a RandomForwardingTable (IBA 14.2.5.11)',
  fields: { lid: uint(16), valid: flag(), lmc: uint(3), reserved20: reserved(4), port: uint(8) },
});

/** One block of routes that each name their LID. The attribute modifier is the block's number. */
export const RandomForwardingTable = struct({
  name: 'randomForwardingTable',
  size: 64,
  doc: 'RandomForwardingTable (IBA 14.2.5.11)',
  fields: { entries: array(RandomForwardingEntry, 16) },
});

/**
 * For 32 multicast LIDs, which of 16 ports get a copy. The attribute modifier's top four bits choose
 * the ports, and its low nine the block of LIDs from 0xc000.
 */
export const MulticastForwardingTable = struct({
  name: 'multicastForwardingTable',
  size: 64,
  doc: 'MulticastForwardingTable (IBA 14.2.5.12)',
  fields: { portMasks: array(uint(16, hex), 32) },
});
