export { connect } from '@ibkit/hca';
export { loadTopology } from './files/load-topology.js';
export { InputError } from './input-error.js';
export type { ServeOptions } from './live/live-subnet.js';
export { LiveSubnet, serve } from './live/live-subnet.js';
export type {
  ControlRequest,
  ControlResponses,
  LiveStatus,
  LiveTrafficResult,
  NodeStatus,
  PortStatus,
} from './live/requests.js';
export type { SubnetOptions } from './subnet.js';
export { bringUp, Subnet } from './subnet.js';
export type { LinkLoad, PortName } from './traffic/link-loads.js';
export type { TrafficOptions, TrafficPattern } from './traffic/options.js';
export type { Latencies, TrafficResult } from './traffic/run-traffic.js';
