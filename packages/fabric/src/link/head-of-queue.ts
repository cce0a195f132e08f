// A switch port discards packets that wait too long at the head of its queues (IBA 18.2.5.4).
import type { Port } from '../port.js';
import { timeoutNs } from '../ports/settings.js';
import type { Channel } from './channel.js';

const LONGEST_HOQ_LIFE = 19;
const LIFETIMES_STALLED = 8;

/** 0 for no limit. */
export function lifetimeNs({ node, settings: { hoqLife } }: Port): number {
  return node.spec.kind === 'switch' && hoqLife <= LONGEST_HOQ_LIFE ? timeoutNs(hoqLife) : 0;
}

export function discardExpired(channel: Channel, now: number): void {
  const { lifeNs } = channel;
  for (let lane = channel.firstLane; lane; lane = lane.nextLane) {
    if (!lane.head || now < lane.headSinceNs + lifeNs) continue;
    const stalls = ++lane.expiredInARow === channel.from.settings.vlStallCount;
    if (stalls) {
      lane.expiredInARow = 0;
      lane.stalledUntilNs = now + LIFETIMES_STALLED * lifeNs;
    }
    do {
      channel.queued--;
      channel.from.discard(lane.shift(), 'tooOld');
    } while (stalls && lane.head);
    lane.headSinceNs = now;
  }
}

/** Until the oldest packet's time is up, and a whole nanosecond more, so that rounding cannot matter. */
export function timeToLiveNs(channel: Channel, now: number): number {
  let oldestNs = Infinity;
  for (let lane = channel.firstLane; lane; lane = lane.nextLane) {
    if (lane.head) oldestNs = Math.min(oldestNs, lane.headSinceNs);
  }
  return Math.max(0, oldestNs + channel.lifeNs - now) + 1;
}
