// Reads and writes the columns of a port, for code that is on no hot path.
import { PHYSICAL_STATES, PORT, PORT_FLAG, PORT_STATES, STATE } from './columns.js';
import type { Links } from './links.js';
import { DATA_VL_CAP, MTU_CAP } from './settings.js';
import type { Row } from './table.js';

const { FLAGS, STATE: PORT_STATE, PHYSICAL_STATE, PEER, LID, LMC, DATA_VLS, MTU_CODE } = PORT;
const { NODE, NUMBER, PORT_COUNT, BUFFER_BLOCKS } = PORT;

/** SMPs flow from `initialize` on; a port sends data when `active`, and data that reaches an `armed` one makes it so. */
export type PortState = 'down' | 'initialize' | 'armed' | 'active';

/** A link trains when one end is `polling` and the other is not `disabled`. */
export type PhysicalState = 'sleep' | 'polling' | 'disabled' | 'linkUp';

/** Where a port is. */
export interface PortPlace {
  readonly node: number;
  readonly number: number;
  readonly portCount: number;
  readonly onSwitch: boolean;
}

/** A port that is down, and polls. */
export function addPort(links: Links, place: PortPlace): Row {
  const port = links.ports.add();
  const { ints } = links.ports;
  ints[port + NODE] = place.node;
  ints[port + NUMBER] = place.number;
  ints[port + PORT_COUNT] = place.portCount;
  ints[port + FLAGS] = place.onSwitch ? PORT_FLAG.ON_SWITCH : 0;
  ints[port + BUFFER_BLOCKS] = links.bufferBlocks;
  ints[port + DATA_VLS] = DATA_VL_CAP;
  ints[port + MTU_CODE] = MTU_CAP;
  return port;
}

/** Forgets what management has set, as when the power goes. */
export function resetPort(links: Links, port: Row): void {
  const { ints } = links.ports;
  ints[port + LID] = ints[port + LMC] = 0;
  ints[port + DATA_VLS] = DATA_VL_CAP;
  ints[port + MTU_CODE] = MTU_CAP;
  links.settings.reset(port);
}

export function hasFlag({ ports }: Links, port: Row, flag: number): boolean {
  return (ports.ints[port + FLAGS]! & flag) !== 0;
}

export function setFlag({ ports }: Links, port: Row, flag: number, isSet: boolean): void {
  if (isSet) ports.ints[port + FLAGS]! |= flag;
  else ports.ints[port + FLAGS]! &= ~flag;
}

export function isUp(links: Links, port: Row): boolean {
  return hasFlag(links, port, PORT_FLAG.LINK_UP);
}

/** The port at the other end of the cable, even while that is pulled; `NONE` with no cable. */
export function peerOf({ ports }: Links, port: Row): Row {
  return ports.ints[port + PEER]!;
}

/** Whether the port answers to this LID. */
export function hasLid({ ports: { ints } }: Links, port: Row, lid: number): boolean {
  const base = ints[port + LID]!;
  const lmc = ints[port + LMC]!;
  return base !== 0 && lid >> lmc === base >> lmc;
}

export function stateOf({ ports }: Links, port: Row): PortState {
  return PORT_STATES[ports.ints[port + PORT_STATE]!]!;
}

export function physicalStateOf({ ports }: Links, port: Row): PhysicalState {
  return PHYSICAL_STATES[ports.ints[port + PHYSICAL_STATE]!]!;
}

/** Tells nobody. */
export function enter(links: Links, port: Row, state: PortState, physical: PhysicalState): void {
  links.ports.ints[port + PORT_STATE] = PORT_STATES.indexOf(state);
  links.ports.ints[port + PHYSICAL_STATE] = PHYSICAL_STATES.indexOf(physical);
}

/** A port arms from `initialize` or `active`, and goes active from `armed` once its peer has armed. */
export function canAdvance(links: Links, port: Row, to: 'armed' | 'active'): boolean {
  const state = stateOf(links, port);
  if (to === 'armed') return state === 'initialize' || state === 'active';
  const peer = peerOf(links, port);
  return to === 'active' && state === 'armed' && (!peer || stateOf(links, peer) !== 'initialize');
}

export function advance(links: Links, port: Row, to: 'armed' | 'active'): void {
  links.ports.ints[port + PORT_STATE] = to === 'armed' ? STATE.ARMED : STATE.ACTIVE;
  links.listener.changed(port, 'state');
}
