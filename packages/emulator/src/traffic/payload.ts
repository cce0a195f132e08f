import type { Random } from '@ibkit/fabric';

/** A prime, so that a packet stored at the wrong offset never holds the right bytes. */
const PERIOD = 65521;

// Wireshark guesses at what a payload is by its first bytes. No guess of its takes these.
const LOWEST_BYTE = 0xa0;
const BYTE_VALUES = 32;

/** The bytes that all senders share. Each message is a different stretch of them. */
export class Payload {
  readonly bytes: Buffer;
  #messages = 0;

  constructor(
    readonly size: number,
    random: Random,
  ) {
    this.bytes = Buffer.alloc(PERIOD + size);
    for (let i = 0; i < PERIOD; i++) this.bytes[i] = LOWEST_BYTE + random.below(BYTE_VALUES);
    for (let filled = PERIOD; filled < this.bytes.length; filled *= 2)
      this.bytes.copyWithin(filled, 0, filled);
  }

  /** Where the next message starts. */
  nextOffset(): number {
    return this.#messages++ % PERIOD;
  }

  /** Whether the `length` bytes of `received` from `at` are the payload's from `offset`. */
  matches(offset: number, received: Uint8Array, at: number, length: number): boolean {
    return this.bytes.compare(received, at, at + length, offset, offset + length) === 0;
  }
}
