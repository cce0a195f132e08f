export { connect } from '@ibkit/hca';
export { loadTopology } from './files/load-topology.js';
export { InputError } from './input-error.js';
export type { LiveSubnet, ServeOptions } from './live/live-subnet.js';
export { serve } from './live/live-subnet.js';
export type {
  ControlRequest,
  ControlResponses,
  LiveSettings,
  LiveStatus,
  LiveTrafficResult,
  NodeStatus,
  PortStatus,
} from './live/requests.js';
export type { PortName } from './port-name.js';
export type { FaultEntry } from './run/faults.js';
export type {
  Deadlock,
  FabricHealth,
  PortErrors,
  SweepEntry,
  TrapCount,
  TrapEntry,
} from './run/health.js';
export type { RunReport } from './run/report.js';
export { runScenario } from './run/run.js';
export type { ExpectationResult, Verdict } from './run/verdict.js';
export { loadScenario } from './scenario/load.js';
export type {
  Bounds,
  CounterExpectation,
  ErrorExpectation,
  Expectation,
  Scenario,
  TrafficExpectation,
  TrapExpectation,
} from './scenario/scenario.js';
export type { ManagerOptions, SubnetOptions } from './subnet.js';
export { bringUp, Subnet } from './subnet.js';
export type { LinkLoad } from './traffic/link-loads.js';
export type { Mistake, TrafficOptions, TrafficPattern, Workload } from './traffic/options.js';
export type {
  FlowFailure,
  FlowStall,
  FlowStatus,
  GroupResult,
  Latencies,
  TrafficCounts,
  TrafficResult,
} from './traffic/results.js';
