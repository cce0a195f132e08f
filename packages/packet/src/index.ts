export {
  AddressError,
  formatGid,
  formatGuid,
  formatLid,
  gid,
  MAX_UNICAST_LID,
  PERMISSIVE_LID,
  parseGid,
  parseGuid,
  parseLid,
} from './addresses.js';
export type { PacketHeaders, PacketInput } from './build.js';
export { buildPacket, writeHeaders } from './build.js';
export { CRC_SIZE, hasValidIcrc, hasValidVcrc, icrc, vcrc, writeCrcs } from './checksums.js';
export { buildFlowControl, CREDIT_BLOCK_SIZE, FlowControl, hasValidLpcrc } from './flow-control.js';
export { Aeth, Bth, Deth, Grh, LinkNextHeader, Lrh, Reth } from './headers.js';
export type { Layer } from './layer.js';
export {
  DEFAULT_P_KEY,
  declaredLength,
  MANAGEMENT_VL,
} from './link-layer.js';
export { Opcode } from './opcode-numbers.js';
export type { OpcodeInfo } from './opcodes.js';
export { describeOpcode } from './opcodes.js';
export type { CheckedCrc, Packet, PacketProblem } from './parse.js';
export { parsePacket } from './parse.js';
export { rnrDelayNs, rnrNak, Syndrome } from './syndromes.js';
