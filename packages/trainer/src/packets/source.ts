import type { Port } from '@ibkit/fabric';
import { MgmtClass } from '@ibkit/mad';
import { IGCMADPacket, type IGCPacket } from './packets.js';

/** Gives a packet a port's LID and GID as its source. A directed-route SMP keeps its SLID. */
export function setSource({ lid, gidPrefix, guid }: Port, packet: IGCPacket): void {
  const names = packet.Names();
  const isDirected =
    packet instanceof IGCMADPacket && packet.Get('MAD_MgmtClass') === MgmtClass.directedSmp;
  if (!isDirected) packet.Set('LRH_SLID', lid);
  for (const name of ['GRH_SGID', 'IPv6_Source']) {
    if (names.includes(name)) packet.write(name, (gidPrefix << 64n) | guid);
  }
}
