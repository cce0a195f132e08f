export { Opcode } from '@ibkit/packet';
export type { AttributeProperties, FieldsOf } from './attributes/attribute.js';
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
export { Bench } from './bench.js';
export { IGCBuffer } from './buffer.js';
export type { ComplianceResult } from './compliance/suite.js';
export { IGCCompliance } from './compliance/suite.js';
export type { ConnectResponder, Responder } from './compliance/trial.js';
export * from './constants.js';
export type { Deletable } from './deletable.js';
export { IGCError } from './error.js';
export type { GeneratorProperties } from './exerciser/settings.js';
export { IGCGenerator } from './generator/generator.js';
export { IGCCallBack, IGCPacketHandler } from './generator/handlers.js';
export { IGCGeneratorInfo, IGCGeneratorList } from './generator/list.js';
export type { GeneratorReceiving } from './generator/receiving.js';
export type { GeneratorSending } from './generator/sending.js';
export type { GeneratorSession } from './generator/session.js';
export {
  IGCIBAPacket,
  IGCMADPacket,
  IGCPacket,
  IGCRawIPPacket,
  IGCRawPacket,
  IGCSMPPacket,
} from './packets/packets.js';
export type {
  MadProperties,
  PacketBehaviors,
  PacketProperties,
  SmpProperties,
  TransportProperties,
} from './packets/properties.js';
export type { PropertiesOf } from './properties/layout-properties.js';
export type { Settable } from './properties/object.js';
export { IGCObject } from './properties/object.js';
export type { SPELLINGS } from './properties/spellings.js';
export type {
  LinkPacketProperties,
  PerformanceProperties,
  ProtocolProperties,
  StatusProperties,
} from './readings.js';
export { IGCLinkPacketStatus, IGCPerformance, IGCProtocolObserver, IGCStatus } from './readings.js';
export type { PropertyValue } from './value.js';
export { IGCVal } from './value.js';
