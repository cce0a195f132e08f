// Lets `async` code wait in virtual time: the clock runs while every task waits, and only then.
import type { Clock } from '@ibkit/fabric';

export interface Waiter {
  /** What it waits on. */
  readonly source: object;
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
  readonly #waiters = new Map<object, Set<Waiter>>();
  /** The sources whose waiters are worth checking. */
  readonly #news = new Set<object>();
  /** No deadline is sooner than this. */
  #horizonNs = Infinity;
  #running = false;

  constructor(private readonly clock: Clock) {}

  add(waiter: Waiter): void {
    const { source, deadlineNs } = waiter;
    this.#waiters.set(source, (this.#waiters.get(source) ?? new Set()).add(waiter));
    this.#news.add(source);
    this.#horizonNs = Math.min(this.#horizonNs, deadlineNs);
    if (!this.#running) void this.#run();
  }

  notify(source: object): void {
    if (this.#waiters.has(source)) this.#news.add(source);
  }

  async #run(): Promise<void> {
    this.#running = true;
    while (this.#waiters.size > 0) {
      for (let turn = 0; turn < TURNS_TO_SETTLE; turn++) await undefined;
      try {
        while (!this.#settleSome() && !this.#giveOneUp()) this.#runClock();
      } catch (error) {
        // A listener threw as the clock ran, and only those who wait can be told.
        for (const waiter of this.#all()) waiter.reject(error);
        this.#waiters.clear();
      }
    }
    this.#running = false;
  }

  #runClock(): void {
    const { clock } = this;
    const forNs = this.#horizonNs - clock.now;
    clock.run({ forNs, until: () => this.#news.size > 0 || clock.idle });
  }

  #settleSome(): boolean {
    let settled = false;
    for (const source of this.#news) {
      for (const waiter of this.#waiters.get(source) ?? []) {
        if (!waiter.check()) break;
        this.#remove(waiter);
        settled = true;
      }
    }
    this.#news.clear();
    return settled;
  }

  /** One at a time, since what its task does next may be what the others wait for. */
  #giveOneUp(): boolean {
    const { idle, now } = this.clock;
    if (!idle && now < this.#horizonNs) return false;
    const first = this.#all().reduce((a, b) => (b.deadlineNs < a.deadlineNs ? b : a));
    this.#horizonNs = first.deadlineNs;
    if (!idle && now < first.deadlineNs) return false;
    this.#remove(first);
    first.giveUp(idle ? 'idle' : 'deadline');
    return true;
  }

  #all(): Waiter[] {
    return [...this.#waiters.values()].flatMap((waiters) => [...waiters]);
  }

  #remove(waiter: Waiter): void {
    const waiters = this.#waiters.get(waiter.source)!;
    waiters.delete(waiter);
    if (waiters.size === 0) this.#waiters.delete(waiter.source);
  }
}

const SCHEDULERS = new WeakMap<Clock, Scheduler>();

export function wait(clock: Clock, waiter: Waiter): void {
  const scheduler = SCHEDULERS.get(clock) ?? new Scheduler(clock);
  SCHEDULERS.set(clock, scheduler);
  scheduler.add(waiter);
}

/** Something has happened at `source` that its waiters may be waiting for. */
export function notifyWaiters(clock: Clock, source: object): void {
  SCHEDULERS.get(clock)?.notify(source);
}
