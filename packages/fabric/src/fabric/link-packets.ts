// Credits travel as numbers. Here they become bytes, and bytes become credits, for the devices
// that watch or forge them.
import { buildFlowControl, FlowControl, hasValidLpcrc, MANAGEMENT_VL } from '@ibkit/packet';
import { LANE } from '../link/columns.js';
import { acceptWrappedLimit, grantedLimit } from '../link/credits.js';
import { isClosed, laneOf } from '../link/lanes.js';
import { isUp } from '../link/ports.js';
import type { Row } from '../link/table.js';
import { transmitNext } from '../link/transmit.js';
import type { ManagedPort } from '../management/managed.js';

const { TO, VL, SENT, LAST_GRANT_NS } = LANE;

/** FCTBS and FCCL have 12 bits. */
const BLOCK_COUNT_BITS = 0xfff;

/** Shows the device that sends on a lane, if it watches, the link packet that carries the last grant. */
export function announceGrant(sender: ManagedPort, lane: Row): void {
  const { links, node } = sender;
  const { clock, lanes } = links;
  if (isClosed(links, lane) || !node.device?.receiveLinkPacket) return;
  const vl = lanes.ints[lane + VL]!;
  const back = laneOf(links, lanes.ints[lane + TO]!, vl);
  const fctbs = lanes.ints[back + SENT]! & BLOCK_COUNT_BITS;
  const packet = buildFlowControl({
    vl,
    fctbs,
    fccl: grantedLimit(links, lane) & BLOCK_COUNT_BITS,
  });
  clock.after(lanes.floats[(lane >> 1) + LAST_GRANT_NS]! - clock.now, () => {
    if (!isClosed(links, lane)) node.device?.receiveLinkPacket?.(sender, packet);
  });
}

/** Carries a link packet to a port's peer. A sound one sets the limit for the other direction. */
export function sendLinkPacket({ links, row, peer }: ManagedPort, packet: Uint8Array): void {
  if (!peer || !isUp(links, row)) return;
  const way = laneOf(links, row, MANAGEMENT_VL);
  links.clock.after(links.linkLatencyNs, () => {
    if (isClosed(links, way)) return;
    if (hasValidLpcrc(packet)) {
      const { operand, vl, fccl } = FlowControl.decode(packet);
      if (typeof operand === 'string' && vl !== MANAGEMENT_VL) {
        acceptWrappedLimit(links, laneOf(links, peer.row, vl), fccl);
        transmitNext(links, peer.row);
      }
    } else {
      peer.counters.receiveErrors++;
    }
    peer.node.device?.receiveLinkPacket?.(peer, packet);
  });
}
