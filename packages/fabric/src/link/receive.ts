// The checks that a port makes on each data packet (IBA 7.4), and what it counts.
import {
  Bth,
  bthOffset,
  CRC_SIZE,
  declaredLength,
  hasValidVcrc,
  Lrh,
  MANAGEMENT_VL,
  PERMISSIVE_LID,
} from '@ibkit/packet';
import { FRAME, LANE, PORT, PORT_FLAG, STATE, TRAIT } from './columns.js';
import type { Frame } from './frame.js';
import type { DiscardReason, Links } from './links.js';
import { advance, canAdvance, hasFlag, hasLid, peerOf } from './ports.js';
import { longestPacket } from './settings.js';
import type { Row } from './table.js';

const { FLAGS, STATE: PORT_STATE, DATA_VLS, MTU_CODE, BUFFER_BLOCKS, LID } = PORT;
const { RECEIVED_PACKETS, RECEIVED_BYTES } = PORT;
const { ON_SWITCH } = PORT_FLAG;
const { TO, VL, HELD, CLOSED } = LANE;
const { LENGTH, TRAITS, DLID, IN_LANE, BLOCKS } = FRAME;
const { GIVEN_CRCS, BAD_END, MULTICAST } = TRAIT;
const { INITIALIZE, ARMED } = STATE;
const VL15 = MANAGEMENT_VL;

const SHORTEST_RAW_PACKET = 22;
const ERRORS_IN_A_BURST = 4;

/** A frame has reached the far end of its lane. */
export function arrive(links: Links, frame: Row): void {
  const { ints, floats } = links.ports;
  const frames = links.frames.ints;
  const lane = occupy(links, frame);
  const port = links.lanes.ints[lane + TO]!;
  const reason = objection(links, port, lane, frame);
  if (reason) {
    refuse(links, port, frame, reason);
    return;
  }
  floats[(port >> 1) + RECEIVED_PACKETS]!++;
  floats[(port >> 1) + RECEIVED_BYTES]! += frames[frame + LENGTH]!;
  if (frames[frame + TRAITS]! & MULTICAST) links.counters.add(port, 'receivedMulticastPackets');
  const activates = ints[port + PORT_STATE] === ARMED && links.lanes.ints[lane + VL] !== VL15;
  if (activates && canAdvance(links, port, 'active')) advance(links, port, 'active');
  links.listener.arrived(port, frame);
}

/** Puts a frame in the receive buffer of the lane that it came by, and returns that lane. */
export function occupy({ lanes, frames: { ints } }: Links, frame: Row): Row {
  const lane = ints[frame + IN_LANE]!;
  lanes.ints[lane + HELD]! += ints[frame + BLOCKS]!;
  return lane;
}

function objection(links: Links, port: Row, lane: Row, frame: Row): DiscardReason | undefined {
  const ports = links.ports.ints;
  const lanes = links.lanes.ints;
  const frames = links.frames.ints;
  if (lanes[lane + CLOSED]) return 'portState';
  if (frames[frame + TRAITS]! & (GIVEN_CRCS | BAD_END)) {
    const reason = damage(links, port, links.frames.at(frame));
    if (reason) return reason;
  }
  const vl = lanes[lane + VL]!;
  if (frames[frame + LENGTH]! > longestPacket(ports[port + MTU_CODE]!)) return 'length';
  if (!(ports[port + FLAGS]! & ON_SWITCH) && !isAddressedTo(links, port, vl, frame)) return 'dlid';
  if (vl === VL15) return undefined;
  if (vl >= ports[port + DATA_VLS]!) return 'vl';
  if (ports[port + PORT_STATE] === INITIALIZE) return 'portState';
  return lanes[lane + HELD]! > ports[port + BUFFER_BLOCKS]! ? 'overrun' : undefined;
}

/** Only a sender that supplied its own end or CRCs can have got these wrong. */
function damage(links: Links, port: Row, frame: Frame): DiscardReason | undefined {
  const { buffer, length, end } = frame;
  if (end !== 'egp') return end === 'ebp' ? 'markedBad' : 'delimiter';
  if (!hasValidVcrc(buffer, length)) return 'vcrc';
  if (Lrh.get.linkVersion(buffer) !== 0) return 'linkVersion';
  const bthAt = bthOffset(buffer);
  const shortest = bthAt ? bthAt + Bth.size + CRC_SIZE : SHORTEST_RAW_PACKET;
  if (declaredLength(buffer) !== length || length < shortest) return 'length';
  return bthAt && !hasFlag(links, port, ON_SWITCH) && !frame.hasValidIcrc() ? 'icrc' : undefined;
}

/** A port that has no LID yet takes any. */
function isAddressedTo(links: Links, port: Row, vl: number, frame: Row): boolean {
  const { ints } = links.frames;
  const dlid = ints[frame + DLID]!;
  if (hasLid(links, port, dlid) || links.ports.ints[port + LID] === 0) return true;
  return vl === VL15 ? dlid === PERMISSIVE_LID : (ints[frame + TRAITS]! & MULTICAST) !== 0;
}

/** Whether the reason is an error of the physical link, as opposed to a packet that was sent wrong. */
export function isPhysicalError(reason: DiscardReason): boolean {
  return reason === 'delimiter' || reason === 'vcrc' || reason === 'icrc';
}

function refuse(links: Links, port: Row, frame: Row, reason: DiscardReason): void {
  const { counters } = links;
  const { end } = links.frames.at(frame);
  if (reason === 'markedBad') counters.add(port, 'remotePhysicalErrors');
  else counters.add(port, reason === 'overrun' ? 'bufferOverruns' : 'receiveErrors');
  if (isPhysicalError(reason)) counters.add(port, 'damaged');
  if (end === 'invalid' || end === 'disparity') counters.add(port, 'symbolErrors');
  if (end === 'disparityBurst') {
    counters.add(port, 'symbolErrors', ERRORS_IN_A_BURST);
    for (const each of [port, peerOf(links, port)])
      if (each) counters.add(each, 'linkErrorRecoveries');
  }
  links.listener.failed(port, reason, frame);
  links.frames.release(frame);
}
