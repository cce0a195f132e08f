export type { Blockage } from './blockage.js';
export { findBlockage } from './blockage.js';
export type { BlockedLink } from './deadlock.js';
export { findCreditDeadlock } from './deadlock.js';
export type { Device, PortChange } from './device.js';
export type { FabricOptions, Tap } from './fabric.js';
export { Fabric } from './fabric.js';
export type { AppliedFault } from './faults/apply.js';
export { applyFault, checkFault } from './faults/apply.js';
export type { Fault, FaultSite, PacketChoice, PacketPattern } from './faults/fault.js';
export { FaultError } from './faults/fields.js';
export type { EndDelimiter } from './link/frame.js';
export { Frame } from './link/frame.js';
export { PortProbe } from './link/probe.js';
export type { LinkRate, LinkSpeed, LinkWidth } from './link/rate.js';
export { activeRate, gigabitsPerSecond } from './link/rate.js';
export type { DiscardReason } from './link/receive-checks.js';
export type { CounterName } from './management/counter-views.js';
export { COUNTER_NAMES, readCounters } from './management/counter-views.js';
export { GmpInterface } from './management/gmp-interface.js';
export type { GmpAddress, GmpSender } from './management/gmp-packet.js';
export type { MadAgentOptions } from './management/mad-agent.js';
export { isSmpClass, MadAgent } from './management/mad-agent.js';
export { MadEndpoint } from './management/mad-endpoint.js';
export type {
  MadEndpointOptions,
  MadHandling,
  MadOutcome,
  MadSendOptions,
  MadSlot,
} from './management/mad-types.js';
export type { SmpSender } from './management/smp-interface.js';
export { SmpInterface } from './management/smp-interface.js';
export { FabricNode } from './node.js';
export type { PhysicalState, PortState } from './port.js';
export { Port } from './port.js';
export type { PortTotals } from './ports/counters.js';
export { pKeysMatch } from './ports/keys.js';
export { Random } from './random.js';
export type { RunLimits } from './time/clock.js';
export { Clock } from './time/clock.js';
export { Fifo } from './time/fifo.js';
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
