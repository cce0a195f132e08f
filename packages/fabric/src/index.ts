export type { Device } from './device.js';
export type { FabricOptions, Tap } from './fabric.js';
export { Fabric } from './fabric.js';
export type { EndDelimiter } from './link/frame.js';
export { Frame } from './link/frame.js';
export type { LinkRate, LinkSpeed, LinkWidth } from './link/rate.js';
export { activeRate, gigabitsPerSecond } from './link/rate.js';
export { SmpInterface } from './management/smp-interface.js';
export { FabricNode } from './node.js';
export type { PhysicalState, PortCounters, PortState } from './port.js';
export { Port } from './port.js';
export { Random } from './random.js';
export { MadEndpoint } from './services/rmpp-endpoint.js';
export type { MadEndpointOptions, MadOutcome, MadSendOptions } from './services/rmpp-types.js';
export { Clock } from './time/clock.js';
export type { Timer } from './time/timers.js';
export { fatTree } from './topology/fat-tree.js';
export type { ParsedTopology } from './topology/parse.js';
export { parseTopology } from './topology/parse.js';
export type { Includer, TopologyText } from './topology/records.js';
export { MAX_TOPOLOGY_SIZE } from './topology/records.js';
export type {
  Cable,
  CableEnd,
  NodeKind,
  NodeSpec,
  PortAddress,
  Topology,
} from './topology/topology.js';
export { isAggregationNode, TopologyError } from './topology/topology.js';
