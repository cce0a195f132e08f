export type { CaptureFormat } from './detect.js';
export { DETECTION_SIZE, detectCapture } from './detect.js';
export type { CapturedPacket, LinkType } from './packet.js';
export { CaptureError } from './packet.js';
export { CaptureReader } from './reader.js';
export type { CaptureOptions } from './writer.js';
export { CaptureWriter } from './writer.js';
