export type {
  EventData,
  FabricData,
  FailureData,
  LinkData,
  LinkEndData,
  NodeData,
  RunData,
} from '../index.js';
export { reportPage } from './page.js';
export type { InspectorOptions, InspectorServer, LiveFabric } from './server.js';
export { serveInspector } from './server.js';
