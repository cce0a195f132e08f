// M_Key protection (IBA 14.2.4).
import { DirectedSmp, MAD_OFFSET, Method, MgmtClass } from '@ibkit/mad';
import { Lrh } from '@ibkit/packet';
import { countViolation } from './bad-keys.js';
import type { ManagedPort } from './managed.js';

const RETURN_PATH_ROOM = 30;

/** `limited` may read everything but the M_Key itself. */
export type Access = 'trusted' | 'limited' | 'refused';

/** Checks the request in a packet against the port's key. A refusal is counted and raises trap 256. */
export function checkMKey(packet: Uint8Array, port: ManagedPort): Access {
  if (port.settings.mKey === 0n) return 'trusted';
  const { now } = port.node.fabric.clock;
  // The lease needs no timer: only a request can show that it has run out.
  if (now >= port.settings.leaseEndNs) port.configure({ mKeyProtectBits: 0, leaseEndNs: Infinity });

  const { mKey, mKeyProtectBits, mKeyLeasePeriod, leaseEndNs } = port.settings;
  if (DirectedSmp.get.mKey(packet, MAD_OFFSET) === mKey) {
    port.configure({ leaseEndNs: Infinity });
    return 'trusted';
  }
  if (DirectedSmp.get.method(packet, MAD_OFFSET) === Method.get && mKeyProtectBits < 2) {
    return mKeyProtectBits === 0 ? 'trusted' : 'limited';
  }
  if (mKeyLeasePeriod > 0 && leaseEndNs === Infinity) {
    port.configure({ leaseEndNs: now + mKeyLeasePeriod * 1e9 });
  }
  countViolation(port, 'mKeyViolations');
  port.node.traps.raise(port, 256, describeRequest(packet));
  return 'refused';
}

function describeRequest(packet: Uint8Array) {
  const smp = DirectedSmp.decode(packet, MAD_OFFSET);
  const { method, attributeId, attributeModifier, mKey, hopCount } = smp;
  const request = { lid: Lrh.get.slid(packet), method, attributeId, attributeModifier, mKey };
  if (smp.mgmtClass !== MgmtClass.directedSmp) return request;
  return {
    ...request,
    drSlid: smp.drSlid,
    drNotice: true,
    drPathTruncated: hopCount >= RETURN_PATH_ROOM,
    drHopCount: hopCount,
    drReturnPath: smp.returnPath.subarray(0, Math.min(hopCount + 1, RETURN_PATH_ROOM)),
  };
}
