import type { HostMemory } from '@ibkit/hca';
import type { Payload } from './payload.js';

/** One receive buffer, and the message that belongs in it. */
interface Slot {
  /** Where the message starts in the payload. */
  offset: number;
  /** The bytes from the buffer's start that have arrived with no gap. */
  filled: number;
  isWrong: boolean;
}

/**
 * A flow's receive buffers, side by side from address 0. It compares each DMA write with the bytes
 * that belong at that address and stores nothing, so a run needs no memory for what it receives.
 */
export class Inbox implements HostMemory {
  readonly #slots: Slot[] = [];

  constructor(private readonly payload: Payload) {}

  /** Empties a buffer, for the message that starts at `offset` in the payload. */
  expect(slot: number, offset: number): void {
    this.#slots[slot] = { offset, filled: 0, isWrong: false };
  }

  /** Whether every byte of the buffer's message has arrived in its place, and no other. */
  holdsMessage(slot: number): boolean {
    const { filled, isWrong } = this.#slots[slot]!;
    return !isWrong && filled === this.payload.size;
  }

  /** Nothing is stored, so nothing can be read. */
  read(...[, , , , , done]: Parameters<HostMemory['read']>): void {
    done(false);
  }

  write(
    _base: bigint,
    address: number,
    from: Uint8Array,
    at: number,
    length: number,
    done: (ok: boolean) => void,
  ): void {
    const { payload } = this;
    // A write that has gone astray may run on into the next buffer.
    for (let moved = 0; moved < length; ) {
      const start = (address + moved) % payload.size;
      const slot = this.#slots[(address + moved - start) / payload.size]!;
      const count = Math.min(length - moved, payload.size - start);
      if (!payload.matches(slot.offset + start, from, at + moved, count)) slot.isWrong = true;
      // RC places a message in order, though a READ that is retried places some of it again.
      if (start <= slot.filled) slot.filled = Math.max(slot.filled, start + count);
      moved += count;
    }
    done(true);
  }
}
