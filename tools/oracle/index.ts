export { readCapture, writeCapture } from './captures.ts';
export { compileAndRun, hasCompiler } from './gcc.ts';
export { hasLibibmad, hasOpensmHeaders, libibmadFields, madGet, readInC } from './libibmad.ts';
export { hasScapy, scapy } from './scapy.ts';
export { hex, scratchPath } from './scratch.ts';
export { sharedFiles, sharedPath } from './shared-data.ts';
export { hasTshark, tshark, tsharkTrees } from './tshark.ts';
export { compareWithTshark } from './tshark-fields.ts';
export { tsharkMads } from './tshark-mads.ts';
