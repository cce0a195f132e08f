import { Capability } from '@ibkit/mad';
import { supportedRates } from '../link/training.js';
import type { ManagedPort } from './managed.js';

/** Bits of trap 144's `changeFlags`. */
export const LocalChange = {
  nodeDescription: 1,
  linkWidthEnabled: 2,
  linkSpeedEnabled: 4,
} as const;

const OF_EVERY_PORT =
  Capability.trap |
  Capability.slMapping |
  Capability.ledInfo |
  Capability.systemImageGuid |
  Capability.drNotice |
  Capability.capabilityMaskNotice |
  Capability.otherLocalChangesNotice;

const OF_A_SWITCH = Capability.pKeySwitchExternalPortTrap | Capability.multicastFdbTop;

/** The capability masks of a port that has an address. A switch's speak for all of its ports. */
export function capabilityMasks(port: ManagedPort): {
  capabilityMask: number;
  capabilityMask2: number;
} {
  const { tables, ports, spec } = port.node;
  let mask = OF_EVERY_PORT | port.settings.capabilities;
  mask |= tables ? OF_A_SWITCH : Capability.clientReregistration;
  // Linux sets it as a host boots, before any manager could hear of a change by trap 144.
  if (spec.kind === 'adapter') mask |= Capability.communicationManagement;
  let mask2 = 0;
  for (const each of tables ? ports : [port]) {
    const [needed, needed2] = supportedRates(each.links, each.row).capabilities;
    mask |= needed;
    mask2 |= needed2;
  }
  return { capabilityMask: mask >>> 0, capabilityMask2: mask2 };
}

/** Raises trap 144. With no `changeFlags`, it is the capability mask that changed. */
export function reportLocalChange(port: ManagedPort, changeFlags: number): void {
  const details = { lid: port.lid, otherLocalChanges: changeFlags !== 0, changeFlags };
  port.node.traps.raise(
    port,
    144,
    { ...details, ...capabilityMasks(port) },
    changeFlags * 256 + port.number,
  );
}
