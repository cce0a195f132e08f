import { MANAGEMENT_VL } from '@ibkit/packet';
import { timeoutNs } from '../ports/settings.js';
import type { Timer } from '../time/timers.js';
import type { Channel } from './channel.js';
import type { Lane } from './lane.js';

const LONGEST_HOQ_LIFE = 19;
const LIFETIMES_STALLED = 8;

/** Discards the packets that wait too long at the head of a switch port's queues (IBA 18.2.5.4). */
export class HeadOfQueue {
  static isLimited(hoqLife: number): boolean {
    return hoqLife <= LONGEST_HOQ_LIFE;
  }

  #timer: Timer | undefined = undefined;

  constructor(private readonly channel: Channel) {
    for (const lane of channel.dataLanes) lane.headSinceNs = channel.clock.now;
  }

  get #lifeNs(): number {
    return timeoutNs(this.channel.from.settings.hoqLife);
  }

  /** A packet is about to join the lane, unless that is stalled. */
  refuses(lane: Lane): boolean {
    const { now } = this.channel.clock;
    if (!lane.head) lane.headSinceNs = now;
    return now < lane.stalledUntilNs;
  }

  sent(lane: Lane, endNs: number): void {
    if (lane.vl === MANAGEMENT_VL) return;
    lane.headSinceNs = endNs;
    lane.expiredInARow = 0;
    this.stop();
  }

  expire(now: number): void {
    const { channel } = this;
    for (const lane of channel.dataLanes) {
      if (!lane.head || now < lane.headSinceNs + this.#lifeNs) continue;
      const stalls = ++lane.expiredInARow === channel.from.settings.vlStallCount;
      if (stalls) {
        lane.expiredInARow = 0;
        lane.stalledUntilNs = now + LIFETIMES_STALLED * this.#lifeNs;
      }
      do {
        channel.queued--;
        channel.from.discard(lane.shift(), 'tooOld');
      } while (stalls && lane.head);
      lane.headSinceNs = now;
    }
  }

  /** Nothing can be sent: looks again when the oldest packet's time is up. */
  watch(): void {
    const { channel } = this;
    let oldestNs = Infinity;
    for (const lane of channel.dataLanes)
      if (lane.head) oldestNs = Math.min(oldestNs, lane.headSinceNs);
    this.#timer ??= channel.clock.timer(() => channel.transmitNext());
    // A whole nanosecond more, so that rounding cannot wake it just too early.
    this.#timer.start(Math.max(0, oldestNs + this.#lifeNs - channel.clock.now) + 1);
  }

  stop(): void {
    this.#timer?.stop();
  }
}
