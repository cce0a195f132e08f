import type { Clock } from '@ibkit/fabric';
import type { CompletionFormat } from '../families/family.js';
import { RECORD_SIZE, type RingPlace } from '../families/ring.js';
import { Serial } from '../serial.js';
import type { Completion } from '../work.js';

/** What the driver hears from a completion queue. */
export interface CompletionInterrupts {
  /** An error counts as solicited. */
  completionWritten(solicited: boolean): void;
  /** The ring was full or out of reach. This and all later completions are lost. */
  overran(): void;
}

/** The adapter's side of a completion queue. */
export class CompletionWriter {
  overrun = false;
  /** Completions so far, with those that are still on their way to memory. */
  count = 0;

  readonly #queue = new Serial<Completion>((completion, done) => this.#write(completion, done));
  readonly #buffer: Uint8Array;
  #written = 0;
  /** As far as the doorbell record said when it was last read. */
  #polled = 0;

  constructor(
    private readonly ring: RingPlace,
    private readonly format: CompletionFormat,
    private readonly clock: Clock,
    private readonly driver: CompletionInterrupts,
  ) {
    this.#buffer = new Uint8Array(format.size);
  }

  push(completion: Completion): void {
    this.count++;
    this.#queue.push(completion);
  }

  /** Those that found room in the ring. */
  get written(): number {
    return this.#written;
  }

  get #hasRoom(): boolean {
    return this.#written - this.#polled < this.ring.slots;
  }

  #write(completion: Completion, done: () => void): void {
    if (this.overrun) done();
    else if (this.#hasRoom) this.#store(completion, done);
    else
      this.ring.read(this.ring.recordAt, this.#buffer, RECORD_SIZE, (ok) => {
        if (ok) this.#polled = this.#written - this.format.unpolled(this.#buffer, this.#written);
        if (this.#hasRoom) this.#store(completion, done);
        else this.#overrun(done);
      });
  }

  #store(completion: Completion, done: () => void): void {
    const { ring, format } = this;
    const count = this.#written++;
    format.encode(completion, Math.floor(count / ring.slots), this.clock.now, this.#buffer);
    ring.memory.write(ring.address, ring.offsetOf(count), this.#buffer, 0, format.size, (ok) => {
      if (!ok) return this.#overrun(done);
      this.driver.completionWritten(completion.solicited || completion.syndrome !== 0);
      done();
    });
  }

  #overrun(done: () => void): void {
    this.overrun = true;
    this.driver.overran();
    done();
  }
}
