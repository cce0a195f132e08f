// The checks that a port makes on each data packet (IBA 7.4), and what it counts.
import {
  Bth,
  CRC_SIZE,
  declaredLength,
  hasValidVcrc,
  Lrh,
  MANAGEMENT_VL,
  PERMISSIVE_LID,
} from '@ibkit/packet';
import type { Port } from '../port.js';
import { countCause } from '../ports/counters.js';
import type { Frame } from './frame.js';
import type { Lane } from './lane.js';
import { bthOffset, longestPacket } from './peek.js';
import { ErrorThresholds } from './thresholds.js';

/** Why a port discarded a packet. `markedBad` is an "end of bad packet" delimiter. */
export type DiscardReason =
  | 'markedBad'
  | 'delimiter'
  | 'vcrc'
  | 'icrc'
  | 'linkVersion'
  | 'length'
  | 'dlid'
  | 'vl'
  | 'portState'
  | 'overrun';

const SHORTEST_RAW_PACKET = 22;
const ERRORS_IN_A_BURST = 4;

/** Counts an arriving packet, and returns whether it passed. */
export function admit(port: Port, lane: Lane, frame: Frame): boolean {
  if (frame.mishap === 'lost') return false;
  const reason = lane.channel.closed
    ? 'portState'
    : (damage(port, frame) ?? misfit(port, lane, frame));
  if (reason) {
    countDiscard(port, frame, reason);
    port.node.device?.discarded?.(port, frame, reason);
    return false;
  }
  const { counters } = port;
  counters.receivedPackets++;
  counters.receivedBytes += frame.length;
  if (frame.multicast) counters.receivedMulticastPackets++;
  port.thresholds?.soundPacket();
  if (port.state === 'armed' && lane.vl !== MANAGEMENT_VL && port.canAdvanceTo('active'))
    port.advanceTo('active');
  return true;
}

/** Only a sender that supplied its own CRCs can have got these wrong. */
function damage(port: Port, frame: Frame): DiscardReason | undefined {
  if (frame.end !== 'egp') return frame.end === 'ebp' ? 'markedBad' : 'delimiter';
  if (frame.crcs !== 'given') return undefined;
  const { buffer, length } = frame;
  if (!hasValidVcrc(buffer, length)) return 'vcrc';
  if (Lrh.get.linkVersion(buffer) !== 0) return 'linkVersion';
  const bthAt = bthOffset(frame);
  const shortest = bthAt ? bthAt + Bth.size + CRC_SIZE : SHORTEST_RAW_PACKET;
  if (declaredLength(buffer) !== length || length < shortest) return 'length';
  return bthAt && !port.node.relay && !frame.hasValidIcrc() ? 'icrc' : undefined;
}

function misfit(port: Port, lane: Lane, frame: Frame): DiscardReason | undefined {
  if (frame.length > longestPacket(port.mtuCode)) return 'length';
  if (!port.node.relay && !isAddressedTo(port, lane, frame)) return 'dlid';
  if (lane.vl === MANAGEMENT_VL) return undefined;
  if (lane.vl >= port.dataVls) return 'vl';
  if (port.state === 'initialize') return 'portState';
  const isFull = lane.received - lane.freed > port.node.fabric.bufferBlocks;
  return isFull || port.defects.overruns ? 'overrun' : undefined;
}

/** A port that has no LID yet takes any. */
function isAddressedTo(port: Port, lane: Lane, frame: Frame): boolean {
  const { dlid } = frame;
  if (port.hasLid(dlid) || port.lid === 0) return true;
  return lane.vl === MANAGEMENT_VL ? dlid === PERMISSIVE_LID : frame.multicast;
}

function countDiscard(port: Port, frame: Frame, reason: DiscardReason): void {
  const { counters } = port;
  if (reason === 'markedBad') counters.remotePhysicalErrors++;
  else if (reason === 'overrun') counters.bufferOverruns++;
  else counters.receiveErrors++;
  if (frame.end === 'invalid' || frame.end === 'disparity') counters.symbolErrors++;
  if (frame.end === 'disparityBurst') {
    counters.symbolErrors += ERRORS_IN_A_BURST;
    for (const end of [port, port.peer]) if (end) end.counters.linkErrorRecoveries++;
  }

  const isPhysical = reason === 'delimiter' || reason === 'vcrc' || reason === 'icrc';
  if (!isPhysical && reason !== 'overrun') return;
  port.thresholds ??= new ErrorThresholds(port);
  if (isPhysical) {
    countCause(counters, 'damaged');
    port.thresholds.damagedPacket();
  } else {
    port.thresholds.overrun();
  }
}
