import { bytes, enumeration, flag, reserved, struct, text, uint } from '@ibkit/codec';

/** A node's name for people. */
export const NodeDescription = struct({
  name: 'nodeDescription',
  size: 64,
  doc: 'NodeDescription (IBA 14.2.5.2)',
  fields: { description: text(64) },
});

/** A node's identity, and the port by which the question reached it. */
export const NodeInfo = struct({
  name: 'nodeInfo',
  size: 40,
  doc: 'NodeInfo (IBA 14.2.5.3)',
  fields: {
    baseVersion: uint(8),
    classVersion: uint(8),
    nodeType: enumeration(8, { adapter: 1, switch: 2, router: 3 }),
    numPorts: uint(8),
    systemImageGuid: uint(64, { doc: 'Shared by the nodes of one chassis or card' }),
    nodeGuid: uint(64),
    portGuid: uint(64),
    partitionCap: uint(16, { doc: 'Entries in the P_Key table' }),
    deviceId: uint(16, { hex: true }),
    revision: uint(32, { hex: true }),
    localPortNum: uint(8, { doc: 'The port by which the SMP came in' }),
    vendorId: uint(24, { hex: true }),
  },
});

/** A subnet manager's identity and state. The modifier of a Set asks for a change of state. */
export const SmInfo = struct({
  name: 'smInfo',
  size: 21,
  doc: 'SMInfo (IBA 14.2.5.13)',
  fields: {
    guid: uint(64),
    smKey: uint(64),
    actCount: uint(32, { doc: 'Rises while the manager is alive' }),
    priority: uint(4),
    smState: enumeration(4, { notActive: 0, discovering: 1, standby: 2, master: 3 }),
  },
});

/** One link of a chain of diagnostic data. The attribute modifier is its index. */
export const VendorDiag = struct({
  name: 'vendorDiag',
  size: 64,
  doc: 'VendorDiag (IBA 14.2.5.14)',
  fields: { nextIndex: uint(16, { doc: '0 ends the chain' }), diagData: bytes(62) },
});

/** The light by which a person finds a node. */
export const LedInfo = struct({
  name: 'ledInfo',
  size: 4,
  doc: 'LedInfo (IBA 14.2.5.15)',
  fields: { ledMask: flag({ doc: 'The light is on' }), reserved1: reserved(31) },
});
