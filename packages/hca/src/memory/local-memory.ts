import { ArgumentError } from '@ibkit/codec';
import { copy } from './copy.js';
import type { MappableMemory } from './host-memory.js';

/** Each mapping starts a window of its own, so the high bits of an address find it. */
const WINDOW_SIZE = 2 ** 32;
const WINDOWS = 2 ** 21;
/** Where user space tends to be, so that addresses in a capture look as people expect. */
const FIRST_WINDOW = 0x7f00;

/** Host memory made of arrays in this process. Every access ends at once. */
export class LocalMemory implements MappableMemory {
  readonly #windows = new Map<number, Uint8Array>();
  #nextWindow = FIRST_WINDOW;

  /** Gives the bytes an address, without copying them. */
  map(bytes: Uint8Array): bigint {
    if (bytes.length > WINDOW_SIZE) throw new ArgumentError('one mapping may have 4 GiB at most');
    if (this.#windows.size === WINDOWS - FIRST_WINDOW)
      throw new ArgumentError('no addresses are left');
    while (this.#windows.has(this.#nextWindow)) this.#advance();
    const window = this.#nextWindow;
    this.#advance();
    this.#windows.set(window, bytes);
    return BigInt(window * WINDOW_SIZE);
  }

  /** Makes later accesses to that mapping fail. */
  unmap(address: bigint): void {
    this.#windows.delete(Number(address) / WINDOW_SIZE);
  }

  /** Fails unless one mapping holds the whole range. */
  read(
    base: bigint,
    offset: number,
    into: Uint8Array,
    at: number,
    length: number,
    done: (ok: boolean) => void,
  ): void {
    const address = Number(base) + offset;
    const bytes = this.#holding(address, length);
    if (bytes) copy(bytes, address % WINDOW_SIZE, into, at, length);
    done(bytes !== undefined);
  }

  /** Fails unless one mapping holds the whole range. */
  write(
    base: bigint,
    offset: number,
    from: Uint8Array,
    at: number,
    length: number,
    done: (ok: boolean) => void,
  ): void {
    const address = Number(base) + offset;
    const bytes = this.#holding(address, length);
    if (bytes) copy(from, at, bytes, address % WINDOW_SIZE, length);
    done(bytes !== undefined);
  }

  #holding(address: number, length: number): Uint8Array | undefined {
    const bytes = this.#windows.get(Math.floor(address / WINDOW_SIZE));
    return bytes && (address % WINDOW_SIZE) + length <= bytes.length ? bytes : undefined;
  }

  #advance(): void {
    this.#nextWindow = this.#nextWindow + 1 < WINDOWS ? this.#nextWindow + 1 : FIRST_WINDOW;
  }
}
