export type { FabricData, LinkData, LinkEndData, NodeData } from './fabric-data.js';
export { fabricSince } from './fabric-data.js';
export type { EventData, FailureData, RunData } from './run-data.js';
