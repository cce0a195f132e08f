export { readCapture, writeCapture } from './captures.ts';
export { compileAndRun, hasCompiler } from './gcc.ts';
export { hex, scratchPath } from './scratch.ts';
export { sharedFiles, sharedPath } from './shared-data.ts';
export { hasTshark, tshark } from './tshark.ts';
export { compareWithTshark } from './tshark-fields.ts';
