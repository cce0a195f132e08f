import type { MappableMemory } from '../memory/host-memory.js';

/** A queue in host memory, as a driver sees it. The arrays are the memory itself, not copies. */
export interface Ring {
  /** A power of two of entries, each of `stride` bytes. */
  readonly entries: Uint8Array;
  /** Bytes from one entry to the next. */
  readonly stride: number;
  /** The host address of the first entry. */
  readonly address: bigint;
  /** The doorbell record, in which the driver counts what it has posted or polled. */
  readonly record: Uint8Array;
}

export interface RingShape {
  /** A power of two. */
  readonly slots: number;
  readonly stride: number;
}

/** Every family's doorbell records have this size. */
export const RECORD_SIZE = 8;

/** Work queues count in 16 bits. */
export const COUNTER_MASK = 0xffff;

export function powerOfTwoFrom(least: number): number {
  return 2 ** (32 - Math.clz32(Math.max(least, 1) - 1));
}

/** A ring as the adapter knows it: entries and then the record, at an address in host memory. */
export class RingPlace implements RingShape {
  readonly slots: number;
  readonly stride: number;
  readonly recordAt: number;
  /** The low half of the address. */
  readonly address32: number;

  constructor(
    readonly memory: MappableMemory,
    readonly address: bigint,
    { slots, stride }: RingShape,
  ) {
    this.slots = slots;
    this.stride = stride;
    this.recordAt = slots * stride;
    this.address32 = Number(BigInt.asUintN(32, address));
  }

  /** Of the `count`th entry, on whichever lap. */
  offsetOf(count: number): number {
    return (count & (this.slots - 1)) * this.stride;
  }

  read(offset: number, into: Uint8Array, length: number, done: (ok: boolean) => void): void {
    this.memory.read(this.address, offset, into, 0, length, done);
  }
}

/** A ring as the driver knows it, which loads and stores its bytes directly. */
export class RingMemory extends RingPlace {
  readonly bytes: Uint8Array;

  constructor(memory: MappableMemory, shape: RingShape) {
    const bytes = new Uint8Array(shape.slots * shape.stride + RECORD_SIZE);
    super(memory, memory.map(bytes), shape);
    this.bytes = bytes;
  }

  view(): Ring {
    const { bytes, recordAt, stride, address } = this;
    return {
      entries: bytes.subarray(0, recordAt),
      stride,
      address,
      record: bytes.subarray(recordAt),
    };
  }

  free(): void {
    this.memory.unmap(this.address);
  }
}
