import { array, reserved, struct, uint } from '@ibkit/codec';
import { hex } from './words.js';

/** One block of a port's GUIDs. The attribute modifier is the block's number. */
export const GuidInfo = struct({
  name: 'guidInfo',
  size: 64,
  doc: 'GUIDInfo (IBA 14.2.5.5)',
  fields: { guids: array(uint(64), 8) },
});

/** One block of partition keys. The modifier has a switch's port in its high half, the block low. */
export const PKeyTable = struct({
  name: 'pKeyTable',
  size: 64,
  doc: 'P_KeyTable (IBA 14.2.5.7)',
  fields: { pKeys: array(uint(16, hex), 32, { doc: 'The top bit marks a full member' }) },
});

/** The lane of each service level. On a switch the modifier's low bytes are the ports in and out. */
export const SlToVlMappingTable = struct({
  name: 'slToVlMappingTable',
  size: 8,
  doc: 'SLtoVLMappingTable (IBA 14.2.5.8)',
  fields: { vls: array(uint(4), 16, { doc: 'By service level; 15 discards' }) },
});

const VlArbitrationEntry = struct({
  name: 'vlArbitrationEntry',
  size: 2,
  doc: 'An entry of a VLArbitrationTable (IBA 14.2.5.9)',
  fields: { reserved0: reserved(4), vl: uint(4), weight: uint(8, { doc: 'In units of 64 bytes' }) },
});

/** The lanes' turns to send. The modifier's high half is 1 or 2 for low priority, 3 or 4 for high. */
export const VlArbitrationTable = struct({
  name: 'vlArbitrationTable',
  size: 64,
  doc: 'VLArbitrationTable (IBA 14.2.5.9)',
  fields: { entries: array(VlArbitrationEntry, 32) },
});
