import type { Clock } from '@ibkit/fabric';
import { NotifyEvent } from '../constants.js';
import { integer } from '../conversions.js';
import type { IGCPacket } from '../packets/packets.js';
import type { Deferred } from './deferred.js';

/** Whoever is connected to an exerciser. */
export interface Listener {
  /** Returns whether the packet is used up. */
  handle(packet: IGCPacket): boolean;
  wants(event: number): boolean;
  notify(event: number): void;
}

export const eventMask = (mask: number): number =>
  integer('mask', mask, 0, NotifyEvent.NOTIFY_ALL, 'NotifyEvent');

/** Lets virtual time pass, and tells those who wait what happens. */
export class Events {
  readonly #waiters = new Set<{ seen: number }>();
  listener: Listener | undefined = undefined;

  constructor(
    private readonly clock: Clock,
    private readonly deferred: Deferred,
  ) {}

  raise(event: number): void {
    for (const waiter of this.#waiters) waiter.seen |= event;
    if (this.listener?.wants(event)) this.deferred.add(() => this.listener?.notify(event));
  }

  waitUntil(timeoutNs: number, until: () => boolean): void {
    this.clock.run({ forNs: timeoutNs, until });
  }

  /** Returns the events of the mask that ended the wait, or 0. Their callbacks have run by then. */
  waitFor(mask: number, timeoutNs: number): number {
    const waiter = { seen: 0 };
    this.#waiters.add(waiter);
    try {
      this.waitUntil(timeoutNs, () => (waiter.seen & mask) !== 0);
      this.clock.run({ forNs: 0 });
    } finally {
      this.#waiters.delete(waiter);
    }
    return waiter.seen & mask;
  }
}
