export type { Decoded, Decoder } from './decoders.js';
export { DECODERS, decoderOf, findDecoder } from './decoders.js';
export type { Json, JsonObject } from './json.js';
export { jsonOf } from './json.js';
export type { Dissection } from './packets/dissect.js';
export { dissect } from './packets/dissect.js';
export type { PacketFilter } from './packets/filter.js';
export { matchesFilter } from './packets/filter.js';
export { packetJson } from './packets/packet-json.js';
export { summarizePacket } from './packets/summary.js';
export type { Finding, FindingGroup, HexDump } from './text/index.js';
export {
  explainBytes,
  FindingSummary,
  HexError,
  LogReader,
  parseHex,
  readLog,
} from './text/index.js';
export { dumpLayers, dumpPacket } from './tree.js';
