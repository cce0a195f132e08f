import { EventHeap } from './event-heap.js';
import { checkDelay, QueuedTimer, type Timer, TimerQueue } from './timers.js';

/** Frames and channels are their own events, so that a hop allocates nothing. */
export interface ClockEvent {
  fire(): void;
}

/** Virtual time. It moves only inside `run`, from one event to the next. */
export class Clock {
  #now = 0;
  readonly #events = new EventHeap<ClockEvent>();
  readonly #timers = new TimerQueue();

  /** Nanoseconds since the start, with fractions. */
  get now(): number {
    return this.#now;
  }

  /** @internal */
  schedule(timeNs: number, event: ClockEvent): void {
    this.#events.push(timeNs, event);
  }

  /** Runs `action` later. Actions for the same instant run in the order they were scheduled. */
  after(delayNs: number, action: () => void): void {
    this.#events.push(this.#now + checkDelay(delayNs), { fire: action });
  }

  /** Makes a timer, not yet started, that runs `action` each time it expires. */
  timer(action: () => void): Timer {
    return new QueuedTimer(this, this.#timers, action);
  }

  /**
   * Runs events until there are none, `forNs` has passed or `maxEvents` have run.
   *
   * @returns Whether nothing is left to happen.
   */
  run({
    forNs = Infinity,
    maxEvents = Infinity,
  }: {
    forNs?: number;
    maxEvents?: number;
  } = {}): boolean {
    const end = this.#now + checkDelay(forNs);
    for (let fired = 0; fired < maxEvents; ) {
      const eventTime = this.#events.nextTime;
      const time = Math.min(eventTime, this.#timers.nextTime);
      if (time > end || time === Infinity) {
        if (end !== Infinity) this.#now = end;
        break;
      }
      if (time === eventTime) {
        this.#now = time;
        this.#events.pop().fire();
      } else {
        const timer = this.#timers.takeExpired();
        if (!timer) continue;
        this.#now = time;
        timer.action();
      }
      fired++;
    }
    return this.#events.size === 0 && !this.#timers.anyRunning();
  }
}
