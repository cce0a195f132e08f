import type { ReceiveFormat } from '../families/family.js';
import { COUNTER_MASK, RECORD_SIZE, type RingPlace } from '../families/ring.js';
import { readScatterList } from '../families/segments.js';
import { Serial } from '../serial.js';
import type { ReceiveWork } from '../work.js';

export interface ReceiveTaker {
  /** No `work` means that none is posted or, unless `ok`, that the queue is broken. */
  took(ok: boolean, work: ReceiveWork | undefined): void;
}

/** The adapter's side of a receive queue, shared or not. It reads a WQE when a message needs one. */
export class ReceiveQueue {
  /** `onLimit` runs once, when fewer WQEs than this are left. */
  limit = 0;
  onLimit: (() => void) | undefined = undefined;

  /** Made at first use: many queue pairs never take a receive. */
  #takers: Serial<ReceiveTaker> | undefined = undefined;
  #returned: ReceiveWork[] | undefined = undefined;
  #count = 0;
  #slot = 0;

  constructor(
    private readonly ring: RingPlace,
    private readonly format: ReceiveFormat,
    /** `undefined` unless it is shared. */
    readonly srqn?: number,
  ) {}

  take(taker: ReceiveTaker): void {
    this.#takers ??= this.#serveTakers();
    this.#takers.push(taker);
  }

  /** The queue pair that took this WQE is gone, so another may have it. */
  giveBack(work: ReceiveWork): void {
    this.#returned ??= [];
    this.#returned.push(work);
  }

  #serveTakers(): Serial<ReceiveTaker> {
    const buffer = new Uint8Array(this.ring.stride);
    return new Serial((taker, done) =>
      this.#fetch(buffer, (ok, work) => {
        taker.took(ok, work);
        done();
      }),
    );
  }

  #fetch(buffer: Uint8Array, then: (ok: boolean, work?: ReceiveWork) => void): void {
    const { ring, format } = this;
    if (this.#returned?.length) {
      then(true, this.#returned.shift());
      return;
    }
    ring.read(ring.recordAt, buffer, RECORD_SIZE, (ok) => {
      const posted = (format.posted(buffer) - this.#count) & COUNTER_MASK;
      if (ok && posted === 0) return then(true);
      const slot = this.#slot;
      if (!ok || posted > ring.slots || slot < 0 || slot >= ring.slots) return then(false);
      ring.read(ring.offsetOf(slot), buffer, ring.stride, (ok) => {
        if (!ok) return then(false);
        const tag = format.tag(ring, slot, this.#count);
        this.#count = (this.#count + 1) & COUNTER_MASK;
        this.#slot = format.next(ring, buffer, slot);
        if (posted - 1 < this.limit) {
          this.limit = 0;
          this.onLimit?.();
        }
        then(true, { tag, segments: readScatterList(buffer, format.headerSize, ring.stride) });
      });
    });
  }
}
