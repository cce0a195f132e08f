// Credits travel as numbers. Here they become bytes, and bytes become credits, for the devices
// that watch or forge them.
import { buildFlowControl, FlowControl, hasValidLpcrc, MANAGEMENT_VL } from '@ibkit/packet';
import type { Channel } from './channel.js';

/** Shows the sender on `channel` the link packet that carries a grant to it. */
export function announceGrant(
  channel: Channel,
  vl: number,
  limit: number,
  arrivalNs: number,
): void {
  const { clock, from, to } = channel;
  const fctbs = (to.channel?.lane(vl).sent ?? 0) % 4096;
  const packet = buildFlowControl({ vl, fctbs, fccl: limit % 4096 });
  clock.after(arrivalNs - clock.now, () => {
    if (!channel.closed) from.node.device?.receiveLinkPacket?.(from, packet);
  });
}

/** Carries a link packet over `channel`. A sound one sets the limit for the other direction. */
export function sendLinkPacket(channel: Channel, packet: Uint8Array): void {
  const { clock, to } = channel;
  clock.after(channel.fabric.linkLatencyNs, () => {
    if (channel.closed) return;
    if (hasValidLpcrc(packet)) {
      const { operand, vl, fccl } = FlowControl.decode(packet);
      if (typeof operand === 'string' && vl !== MANAGEMENT_VL) {
        to.channel!.lane(vl).acceptWrappedLimit(fccl, clock.now);
        to.channel!.transmitNext();
      }
    } else {
      to.counters.receiveErrors++;
    }
    to.node.device?.receiveLinkPacket?.(to, packet);
  });
}
