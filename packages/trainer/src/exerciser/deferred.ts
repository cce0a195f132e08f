import type { Clock } from '@ibkit/fabric';
import { Fifo } from '@ibkit/fabric';

const DEEPEST = 32;

/**
 * Runs a script's code from clock events of its own, in order, so that it may throw, or wait and so
 * be entered again, without catching a port half way through a packet.
 */
export class Deferred {
  readonly #actions = new Fifo<() => void>();
  #depth = 0;
  #postponed = 0;

  constructor(private readonly clock: Clock) {}

  add(action: () => void): void {
    this.#actions.push(action);
    this.clock.after(0, this.#runNext);
  }

  readonly #runNext = (): void => {
    // A handler that waits, under a flood, would otherwise nest until the stack ran out.
    if (this.#depth === DEEPEST) {
      this.#postponed++;
      return;
    }
    this.#depth++;
    try {
      this.#actions.shift()!();
    } finally {
      this.#depth--;
      if (this.#postponed > 0) {
        this.#postponed--;
        this.clock.after(0, this.#runNext);
      }
    }
  };
}
