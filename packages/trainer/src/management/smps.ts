import { MadStatus, Method } from '@ibkit/mad';
import type { IGCSubnMgmtAttribute } from '../attributes/attribute.js';
import type { IGCPortInfo } from '../attributes/subnet.js';
import { fail } from '../error.js';
import { IGCSMPPacket } from '../packets/packets.js';
import { setAll } from '../properties/object.js';

export function smpOf(
  attribute: IGCSubnMgmtAttribute,
  method: number = Method.get,
  modifier = 0,
  directed = true,
): IGCSMPPacket {
  const smp = new IGCSMPPacket(directed);
  setAll(smp, { MAD_Method: method, MAD_AttributeModifier: modifier });
  attribute.ToPacket(smp);
  return smp;
}

/** Fills in an attribute from a response. `refusal` says who refused what, should its status say so. */
export function takeAnswer(
  attribute: IGCSubnMgmtAttribute,
  response: IGCSMPPacket,
  refusal: string,
): void {
  const status = response.Get('SMP_Status');
  if (status !== MadStatus.ok) fail('E_STATE', `${refusal} with status 0x${status.toString(16)}`);
  attribute.FromPacket(response);
}

/** Makes a PortInfo that was read into one to set, which leaves the states alone unless they are given. */
export function changePortInfo(info: IGCPortInfo, changes: Record<string, number>): void {
  setAll(info, { PortState: 0, PortPhysicalState: 0, ...changes });
}
