export { MAD_SIZE, MadHeader, MadStatus, Method, MgmtClass, RESPONSE_BIT } from './header.js';
export { NodeDescription, NodeInfo } from './node-info.js';
export { Capability, Capability2, mtuBytes, PortInfo } from './port-info.js';
export {
  DirectedSmp,
  LidRoutedSmp,
  MAX_DIRECTED_HOPS,
  SMP_DATA_OFFSET,
  SmpAttribute,
} from './smp.js';
export type { SmpAddress } from './smp-packet.js';
export { MAD_OFFSET, SMP_PACKET_SIZE, writeSmpHeaders } from './smp-packet.js';
export { LIDS_PER_BLOCK, LinearForwardingTable, NO_ROUTE, SwitchInfo } from './switch-info.js';
export type { TrapDescription } from './traps.js';
export { describeTrap } from './traps.js';
