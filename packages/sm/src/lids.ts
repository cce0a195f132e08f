import { PortInfo } from '@ibkit/mad';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import type { KnownPort } from './subnet.js';

/**
 * Gives each port one LID. A port keeps the LID it has unless an earlier one has it too, so that
 * a capture of an emulated cluster shows the real cluster's addresses.
 *
 * @returns The highest LID in use. Ports for which none is left keep 0.
 */
export function assignLids(ports: readonly KnownPort[]): number {
  const taken = new Uint8Array(MAX_UNICAST_LID + 1);
  for (const port of ports) {
    const lid = PortInfo.get.lid(port.info!);
    if (lid === 0 || lid > MAX_UNICAST_LID || taken[lid]) continue;
    port.lid = lid;
    taken[lid] = 1;
  }
  let free = 0;
  for (const port of ports) {
    if (port.lid) continue;
    free = taken.indexOf(0, free + 1);
    if (free < 0) break;
    port.lid = free;
    taken[free] = 1;
  }
  return taken.lastIndexOf(1);
}
