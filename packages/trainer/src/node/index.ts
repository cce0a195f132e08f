export { IGCBuffer } from './file-buffer.js';
export type { TclOptions } from './run-tcl.js';
export { runTcl } from './run-tcl.js';
