import { ArgumentError } from '@ibkit/codec';

/** Seeded pseudo-random numbers (the SFC32 generator): the only source of chance in a run. */
export class Random {
  #a = 0;
  #b: number;
  #c: number;
  #counter = 1;

  /** `seed` is any safe integer from 0 up. */
  constructor(seed: number) {
    if (!Number.isSafeInteger(seed) || seed < 0) {
      throw new ArgumentError(`the seed must be a whole number from 0 up, not ${seed}`);
    }
    this.#b = seed | 0;
    this.#c = Math.floor(seed / 2 ** 32);
    // Neighbouring seeds need a few rounds to drift apart.
    for (let round = 0; round < 15; round++) this.#next();
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return Math.floor((this.#next() / 2 ** 32) * limit);
  }

  /** True with this probability, from 0 to 1. */
  chance(probability: number): boolean {
    return this.#next() / 2 ** 32 < probability;
  }

  #next(): number {
    const result = (this.#a + this.#b + this.#counter) | 0;
    this.#counter = (this.#counter + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + result) | 0;
    return result >>> 0;
  }
}
