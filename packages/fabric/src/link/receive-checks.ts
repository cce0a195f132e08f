import { declaredLength, hasValidVcrc, Lrh, MANAGEMENT_VL } from '@ibkit/packet';
import type { Port, PortCounters } from '../port.js';
import type { Frame } from './frame.js';
import type { Lane } from './lane.js';

/** The counter of the reason for which a port discards an arriving packet, if it does. */
export function arrivalFault(port: Port, lane: Lane, frame: Frame): keyof PortCounters | undefined {
  if (frame.end !== 'egp') return frame.end === 'ebp' ? 'remotePhysicalErrors' : 'receiveErrors';
  if (frame.crcs === 'given' && !isWellFormed(frame)) return 'receiveErrors';
  if (lane.vl === MANAGEMENT_VL) return undefined;
  if (lane.vl >= port.dataVls || port.state === 'initialize') return 'receiveErrors';
  if (lane.received - lane.freed > port.node.fabric.bufferBlocks) return 'bufferOverruns';
  return undefined;
}

function isWellFormed({ buffer, length }: Frame): boolean {
  return (
    hasValidVcrc(buffer, length) &&
    declaredLength(buffer) === length &&
    Lrh.get.linkVersion(buffer) === 0
  );
}
