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

  map(bytes: Uint8Array): bigint {
    if (bytes.length > WINDOW_SIZE) throw new RangeError('one mapping may have 4 GiB at most');
    if (this.#windows.size === WINDOWS - FIRST_WINDOW)
      throw new RangeError('no addresses are left');
    while (this.#windows.has(this.#nextWindow)) this.#advance();
    const window = this.#nextWindow;
    this.#advance();
    this.#windows.set(window, bytes);
    return BigInt(window * WINDOW_SIZE);
  }

  unmap(address: bigint): void {
    this.#windows.delete(Number(address) / WINDOW_SIZE);
  }

  read(
    address: bigint,
    into: Uint8Array,
    at: number,
    length: number,
    done: (ok: boolean) => void,
  ): void {
    const bytes = this.#find(address, length);
    if (bytes) into.set(bytes, at);
    done(bytes !== undefined);
  }

  write(
    address: bigint,
    from: Uint8Array,
    at: number,
    length: number,
    done: (ok: boolean) => void,
  ): void {
    const bytes = this.#find(address, length);
    bytes?.set(from.subarray(at, at + length));
    done(bytes !== undefined);
  }

  #find(address: bigint, length: number): Uint8Array | undefined {
    const window = Math.floor(Number(address) / WINDOW_SIZE);
    const start = Number(address) - window * WINDOW_SIZE;
    const bytes = this.#windows.get(window);
    return bytes && start + length <= bytes.length
      ? bytes.subarray(start, start + length)
      : undefined;
  }

  #advance(): void {
    this.#nextWindow = this.#nextWindow + 1 < WINDOWS ? this.#nextWindow + 1 : FIRST_WINDOW;
  }
}
