import { hexOf } from './bytes.js';
import { bigIntIn, integer, resolveName, toBytes } from './conversions.js';
import { Deletable } from './deletable.js';
import { fail } from './error.js';
import { PRBS_ALL_ONES, prbs } from './prbs.js';

export const MAX_BUFFER_BYTES: number = 1 << 25;
const MAX_BITS = 8 * MAX_BUFFER_BYTES;
const WIDEST_VALUE = 128;
const PRINTED_BYTES = 64;

/** A queue of up to 32 MiB of bits. Position 0 is the most significant bit of the first byte. */
export class IGCBuffer extends Deletable {
  #bytes: Uint8Array = new Uint8Array(0);
  #start = 0;
  #size = 0;

  /** Empty, or with a copy of some bytes. */
  constructor(data?: Uint8Array) {
    super();
    if (data !== undefined) this.PushData(data);
  }

  /** How many bits it holds. */
  Size(): number {
    return this.#size;
  }

  /** Empties it. */
  Clear(): void {
    this.#bytes = new Uint8Array(0);
    this.#start = this.#size = 0;
  }

  /** Adds a value of up to 128 bits at the end. */
  Push(nBits: number, value: number | bigint): void {
    const checked = fitting(nBits, value);
    this.#write(this.#grow(nBits), nBits, checked);
  }

  /** Takes a value of up to 128 bits from the front. */
  Pop(nBits: number): bigint {
    const value = this.GetAt(0, nBits);
    this.#start += nBits;
    this.#size -= nBits;
    return value;
  }

  /** Overwrites the bits from `pos` on. */
  SetAt(pos: number, nBits: number, value: number | bigint): void {
    const checked = fitting(nBits, value);
    this.#write(this.#locate(pos, nBits), nBits, checked);
  }

  /** Reads the bits from `pos` on. */
  GetAt(pos: number, nBits: number): bigint {
    const first = this.#locate(pos, integer('nBits', nBits, 0, WIDEST_VALUE));
    let value = 0n;
    for (let at = first; at < first + nBits; at++) {
      value = (value << 1n) | BigInt((this.#bytes[at >> 3]! >> (7 - (at & 7))) & 1);
    }
    return value;
  }

  /** Adds bytes at the end. */
  PushData(data: Uint8Array): void {
    const bytes = toBytes('data', data, MAX_BUFFER_BYTES);
    const at = this.#grow(8 * bytes.length);
    const [first, shift] = [at >> 3, at & 7];
    for (let i = 0; i < bytes.length; i++) {
      this.#bytes[first + i]! |= bytes[i]! >> shift;
      this.#bytes[first + i + 1] = bytes[i]! << (8 - shift);
    }
  }

  /** Copies bytes out from bit `start` on: all, unless given. Zeros fill a last, partial byte. */
  PeekData(start = 0, nBytes?: number): Uint8Array {
    const at = this.#locate(start, 8 * integer('nBytes', nBytes ?? 0, 0, MAX_BUFFER_BYTES));
    const bytes = new Uint8Array(nBytes ?? Math.ceil((this.#size - start) / 8));
    const [first, shift] = [at >> 3, at & 7];
    for (let i = 0; i < bytes.length; i++) {
      bytes[i] = (this.#bytes[first + i]! << shift) | (this.#bytes[first + i + 1]! >> (8 - shift));
    }
    return bytes;
  }

  /** Takes bytes from the front. */
  PopData(nBytes: number): Uint8Array {
    const bytes = this.PeekData(0, nBytes);
    this.#start += 8 * bytes.length;
    this.#size -= 8 * bytes.length;
    return bytes;
  }

  /** Replaces its contents with PRBS-15, which goes on from the 15 bits of `seed`. */
  FillRandom(nBits: number, seed: number = PRBS_ALL_ONES): void {
    const size = integer('nBits', nBits, 0, MAX_BITS);
    const bytes = prbs(Math.ceil(size / 8), integer('seed', seed, 1, PRBS_ALL_ONES));
    if (size & 7) bytes[size >> 3]! &= 0xff00 >> (size & 7);
    this.Clear();
    this.PushData(bytes);
    this.#size = size;
  }

  /** Its size, and its first 64 bytes in hex. */
  override Print(): string {
    const isLong = this.#size > 8 * PRINTED_BYTES;
    const shown = hexOf(this.PeekData(0, isLong ? PRINTED_BYTES : undefined));
    return `IGCBuffer of ${this.#size} bits ${shown}${isLong ? '...' : ''}`.trimEnd();
  }

  #locate(pos: number, nBits: number): number {
    if (integer('pos', pos, 0, MAX_BITS) + nBits <= this.#size) return this.#start + pos;
    return fail('E_RANGE', `${nBits} bits at position ${pos}: the buffer has ${this.#size}`);
  }

  /** Returns where the new bits go. All bits past the end are zero, and a spare byte follows. */
  #grow(nBits: number): number {
    if (this.#size + nBits > MAX_BITS) fail('E_OVERFLOW', 'a buffer holds 32 MiB at most');
    if (this.#start + this.#size + nBits + 16 > 8 * this.#bytes.length) {
      const grown = new Uint8Array(Math.ceil((2 * this.#size + nBits) / 8) + 3);
      grown.set(this.#bytes.subarray(this.#start >> 3, (this.#start + this.#size + 7) >> 3));
      this.#bytes = grown;
      this.#start &= 7;
    }
    this.#size += nBits;
    return this.#start + this.#size - nBits;
  }

  #write(first: number, nBits: number, value: bigint): void {
    for (let at = first + nBits - 1, rest = value; at >= first; at--, rest >>= 1n) {
      if (rest & 1n) this.#bytes[at >> 3]! |= 0x80 >> (at & 7);
      else this.#bytes[at >> 3]! &= ~(0x80 >> (at & 7));
    }
  }
}

function fitting(nBits: number, value: number | bigint): bigint {
  return bigIntIn(
    'value',
    resolveName(value),
    0,
    2n ** BigInt(integer('nBits', nBits, 0, WIDEST_VALUE)) - 1n,
  );
}
