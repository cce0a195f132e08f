/** Whether two buffers agree from `start` up to `end`. */
export function sameBytes(
  a: Uint8Array,
  b: Uint8Array,
  start = 0,
  end: number = a.length,
): boolean {
  for (let i = start; i < end; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function isZero(bytes: Uint8Array): boolean {
  return bytes.every((byte) => byte === 0);
}

const SLAB_SIZE = 16384;

/** Hands out small arrays that share buffers: one of their own would take three times the room. */
export class Slab {
  #free = new Uint8Array(0);
  #used = 0;

  take(size: number): Uint8Array {
    if (this.#used + size > this.#free.length) {
      this.#free = new Uint8Array(SLAB_SIZE);
      this.#used = 0;
    }
    this.#used += size;
    return this.#free.subarray(this.#used - size, this.#used);
  }

  copy(bytes: Uint8Array, size: number): Uint8Array {
    const copy = this.take(size);
    for (let i = 0; i < size; i++) copy[i] = bytes[i]!;
    return copy;
  }
}
