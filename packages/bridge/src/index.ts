export type { BridgeOptions } from './bridge.js';
export { Bridge } from './bridge.js';
export { sendControl } from './control/client.js';
export { BridgeError } from './errors.js';
export type { LibraryOptions } from './native/build.js';
export { buildLibrary } from './native/build.js';
export type { BridgeClient } from './server/session.js';
