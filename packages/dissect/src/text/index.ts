export { explainBytes } from './explain.js';
export type { Finding } from './finding.js';
export { HexError } from './hex/hex-error.js';
export type { HexDump } from './hex/parse-hex.js';
export { parseHex } from './hex/parse-hex.js';
export { LogReader, readLog } from './log-reader.js';
export type { FindingGroup } from './summary.js';
export { FindingSummary } from './summary.js';
