import type { Completion, CompletionRing } from '../work.js';
import { Serial } from './serial.js';

/** The adapter's side of a completion queue. */
export class CompletionWriter {
  /** A completion found no room. It and all later ones are lost. */
  overrun = false;
  readonly #queue: Serial<Completion>;

  constructor(ring: CompletionRing, interrupt: () => void) {
    this.#queue = new Serial((completion, done) => {
      if (this.overrun) return done();
      ring.write(completion, (ok) => {
        this.overrun = !ok;
        interrupt();
        done();
      });
    });
  }

  push(completion: Completion): void {
    this.#queue.push(completion);
  }
}
