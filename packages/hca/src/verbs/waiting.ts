// Lets `async` code wait in virtual time: the clock runs while every task waits, and only then.
import type { Clock } from '@ibkit/fabric';

export interface Waiter {
  readonly deadlineNs: number;
  /** Settles its promise if it can by now, and says whether it did. */
  check(): boolean;
  /** Rejects it: nothing is left to happen, or its time is up. */
  giveUp(reason: 'idle' | 'deadline'): void;
  reject(error: unknown): void;
}

/** The turns of the microtask queue that woken tasks get, to post more or to wait again. */
const TURNS_TO_SETTLE = 50;

class Scheduler {
  readonly #waiters = new Set<Waiter>();
  #running = false;
  #news = false;

  constructor(private readonly clock: Clock) {}

  add(waiter: Waiter): void {
    this.#waiters.add(waiter);
    if (!this.#running) void this.#run();
  }

  notify(): void {
    this.#news = true;
  }

  async #run(): Promise<void> {
    this.#running = true;
    while (this.#waiters.size > 0) {
      for (let turn = 0; turn < TURNS_TO_SETTLE; turn++) await undefined;
      try {
        this.#runUntilOneEnds();
      } catch (error) {
        // A listener threw as the clock ran, and only those who wait can be told.
        for (const waiter of this.#waiters) waiter.reject(error);
        this.#waiters.clear();
      }
    }
    this.#running = false;
  }

  #runUntilOneEnds(): void {
    const { clock } = this;
    const waiters = this.#waiters;
    for (;;) {
      const before = waiters.size;
      this.#news = false;
      for (const waiter of waiters) if (waiter.check()) waiters.delete(waiter);
      if (waiters.size < before) return;
      const first = [...waiters].reduce((a, b) => (b.deadlineNs < a.deadlineNs ? b : a));
      if (clock.idle || clock.now >= first.deadlineNs) {
        // One at a time, since what its task does next may be what the others wait for.
        waiters.delete(first);
        first.giveUp(clock.idle ? 'idle' : 'deadline');
        return;
      }
      clock.run({ forNs: first.deadlineNs - clock.now, until: () => this.#news || clock.idle });
    }
  }
}

const SCHEDULERS = new WeakMap<Clock, Scheduler>();

export function wait(clock: Clock, waiter: Waiter): void {
  const scheduler = SCHEDULERS.get(clock) ?? new Scheduler(clock);
  SCHEDULERS.set(clock, scheduler);
  scheduler.add(waiter);
}

/** Something that a waiter may be waiting for has happened. */
export function notifyWaiters(clock: Clock): void {
  SCHEDULERS.get(clock)?.notify();
}
