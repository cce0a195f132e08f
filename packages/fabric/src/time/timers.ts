import { ArgumentError } from '@ibkit/codec';
import { EventHeap } from './event-heap.js';

/** A timeout that is cheap to push back or call off. One that is off never holds the clock up. */
export interface Timer {
  /** It was started, and has neither expired nor been stopped. */
  readonly running: boolean;
  /** Starts it, or starts it afresh. */
  start(delayNs: number): void;
  /** Calls it off, if it is running. */
  stop(): void;
}

const FEWEST_WORTH_SWEEPING = 1024;

/**
 * Timeouts are restarted all the time and hardly ever expire, so they wait apart from events, and
 * moving or stopping one only changes its deadline. Its entry is put right when it surfaces.
 */
export class TimerQueue {
  #heap = new EventHeap<QueuedTimer>();
  #sweepAtSize = FEWEST_WORTH_SWEEPING;

  get nextTime(): number {
    return this.#heap.nextTime;
  }

  /** Drops dead entries from the front until it finds a running timer. */
  anyRunning(): boolean {
    while (this.#heap.size > 0 && !this.#heap.peek().running) this.#takeRunning();
    return this.#heap.size > 0;
  }

  /** Puts entries right until the first is a timer's true deadline. */
  nextDeadline(): number {
    while (this.anyRunning() && this.#heap.peek().deadline !== this.nextTime) this.takeExpired();
    return this.nextTime;
  }

  add(timer: QueuedTimer): void {
    if (this.#heap.size >= this.#sweepAtSize) this.#sweep();
    this.#enter(timer, this.#heap);
  }

  /** Takes the first entry, and returns its timer if that has really expired. */
  takeExpired(): QueuedTimer | undefined {
    const time = this.#heap.nextTime;
    const timer = this.#takeRunning();
    if (timer && timer.deadline > time) {
      this.#enter(timer, this.#heap);
      return undefined;
    }
    timer?.stop();
    return timer;
  }

  #enter(timer: QueuedTimer, heap: EventHeap<QueuedTimer>): void {
    timer.entryTime = timer.deadline;
    heap.push(timer.deadline, timer);
  }

  #takeRunning(): QueuedTimer | undefined {
    const time = this.#heap.nextTime;
    const timer = this.#heap.pop();
    if (time !== timer.entryTime) return undefined;
    timer.entryTime = Infinity;
    return timer.running ? timer : undefined;
  }

  /** Drops stopped timers, which would otherwise keep their owners alive. */
  #sweep(): void {
    const kept = new EventHeap<QueuedTimer>();
    while (this.#heap.size > 0) {
      const timer = this.#takeRunning();
      if (timer) this.#enter(timer, kept);
    }
    this.#heap = kept;
    this.#sweepAtSize = Math.max(FEWEST_WORTH_SWEEPING, 2 * kept.size);
  }
}

export class QueuedTimer implements Timer {
  deadline = Infinity;
  /** The time of its entry in the queue, which is never after the deadline. */
  entryTime = Infinity;

  constructor(
    private readonly clock: { readonly now: number },
    private readonly queue: TimerQueue,
    readonly action: () => void,
  ) {}

  get running(): boolean {
    return this.deadline !== Infinity;
  }

  start(delayNs: number): void {
    this.deadline = this.clock.now + checkDelay(delayNs);
    if (this.deadline < this.entryTime) this.queue.add(this);
  }

  stop(): void {
    this.deadline = Infinity;
  }
}

export function checkDelay(delayNs: number): number {
  if (delayNs >= 0) return delayNs;
  throw new ArgumentError(`a delay cannot be ${delayNs} ns`);
}
