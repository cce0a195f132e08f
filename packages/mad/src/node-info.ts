import { enumeration, struct, text, uint } from '@ibkit/codec';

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
