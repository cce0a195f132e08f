// Partition enforcement and the raw packet filter of a switch's external ports (IBA 18.2.4).
import { Bth } from '@ibkit/packet';
import type { Frame } from '../link/frame.js';
import { bthOffset } from '../link/peek.js';
import type { Port } from '../port.js';
import { describeOffender, FULL_MEMBER, isSamePartition } from '../ports/keys.js';

/** Trap 259's `dataValid` has a bit for each field, in their order from the top. */
const VALID = { always: 0xf400, sourceQp: 0x0800, gids: 0x0300 };

/** A host may claim no fuller membership than the port's table gives it. */
export function mayEnter(port: Port, frame: Frame): boolean {
  const { partitionEnforcementInbound, filterRawInbound, pKeys } = port.settings;
  if (!partitionEnforcementInbound && !filterRawInbound) return true;
  const bthAt = bthOffset(frame);
  if (!(bthAt ? partitionEnforcementInbound : filterRawInbound)) return true;
  if (bthAt) {
    const pKey = Bth.get.pKey(frame.buffer, bthAt);
    for (const entry of pKeys) {
      if (isSamePartition(entry, pKey) && !(pKey & ~entry & FULL_MEMBER)) return true;
    }
    reportBadPKey(port, frame);
  }
  port.counters.receiveConstraintErrors++;
  return false;
}

export function mayLeave(port: Port, frame: Frame): boolean {
  const { partitionEnforcementOutbound, filterRawOutbound } = port.settings;
  if (!partitionEnforcementOutbound && !filterRawOutbound) return true;
  const bthAt = bthOffset(frame);
  if (!(bthAt ? partitionEnforcementOutbound : filterRawOutbound)) return true;
  if (bthAt) {
    if (port.pKeyIndex(Bth.get.pKey(frame.buffer, bthAt)) >= 0) return true;
    reportBadPKey(port, frame);
  }
  port.counters.transmitConstraintErrors++;
  return false;
}

function reportBadPKey({ node, endPort, number }: Port, frame: Frame): void {
  const { ends, pKey, hasSourceQp, hasGids } = describeOffender(frame);
  const dataValid = VALID.always | (hasSourceQp ? VALID.sourceQp : 0) | (hasGids ? VALID.gids : 0);
  const details = { ...ends, dataValid, pKey, switchLid: endPort.lid, port: number };
  node.traps.raise(endPort, 259, details, number);
}
