// The classes that a script can use, in TypeScript and in Tcl.
export {
  IGCDCommMgtAttribute,
  IGCDTAAttribute,
  IGCMADAttribute,
  IGCPerfMgtAttribute,
  IGCSubnMgmtAttribute,
} from './attributes/attribute.js';
export * from './attributes/general.js';
export {
  IGCGUIDInfo,
  IGCLinearForwardingTable,
  IGCMulticastForwardingTable,
  IGCNodeDescription,
  IGCNodeInfo,
  IGCPKeyTable,
  IGCPortInfo,
  IGCSLtoVLMappingTable,
  IGCSMInfo,
  IGCSwitchInfo,
  IGCVLArbitrationTable,
} from './attributes/subnet.js';
export { IGCGeneratorInfo, IGCGeneratorList } from './bench/list.js';
export { IGCBuffer } from './buffer.js';
export { IGCCompliance } from './compliance/suite.js';
export { IGCError } from './error.js';
export { IGCGenerator } from './generator/generator.js';
export { IGCCallBack, IGCPacketHandler } from './generator/handlers.js';
export {
  IGCIBAPacket,
  IGCMADPacket,
  IGCPacket,
  IGCRawIPPacket,
  IGCRawPacket,
  IGCSMPPacket,
} from './packets/packets.js';
export { IGCObject } from './properties/object.js';
export {
  IGCLinkPacketStatus,
  IGCPerformance,
  IGCProtocolObserver,
  IGCStatus,
} from './properties/readings.js';
export { IGCVal } from './value.js';
