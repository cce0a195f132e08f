export type { CapturedPacket } from './reader.js';
export { CaptureError, CaptureReader } from './reader.js';
export { CaptureWriter } from './writer.js';
