import { Fifo } from '@ibkit/fabric';

/**
 * Works through items one at a time. A memory access may end at once or later, so each item says
 * when it is done; those that end at once do not deepen the stack.
 */
export class Serial<Item> {
  readonly #waiting = new Fifo<Item>();
  #busy = false;
  #draining = false;

  constructor(private readonly work: (item: Item, done: () => void) => void) {}

  push(item: Item): void {
    this.#waiting.push(item);
    this.#drain();
  }

  readonly #done = (): void => {
    this.#busy = false;
    this.#drain();
  };

  #drain(): void {
    if (this.#draining) return;
    this.#draining = true;
    while (!this.#busy && this.#waiting.size > 0) {
      this.#busy = true;
      this.work(this.#waiting.shift()!, this.#done);
    }
    this.#draining = false;
  }
}
