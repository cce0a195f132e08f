/** Whether `b` starts with all of `a`. */
export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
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
