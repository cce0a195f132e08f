import type { HostMemory } from '@ibkit/hca';
import type { ProcessMemory } from './process-memory.js';
import type { StalePages } from './stale-pages.js';

/** An address is a region's slot, then an offset of this many bits. An adapter has fewer keys than slots. */
const OFFSET_BITS = 40n;
const SLOTS = 2 ** 24;
export const MAX_REGION_BYTES = 1n << OFFSET_BITS;

type Done = (ok: boolean) => void;

/** Where a memory region is in its process. */
interface Region {
  readonly key: number;
  readonly start: number;
  readonly length: number;
  readonly sharing: 'private' | 'shared';
  stale?: StalePages;
  isReported?: boolean;
}

const FATES = {
  unmapped: 'was unmapped while registered',
  truncated: 'was truncated from its file while registered',
  readOnly:
    'is shared memory that mprotect has made read-only; an adapter would write it, but the emulator cannot',
};

const slotOf = (address: bigint): number => Number(address >> OFFSET_BITS);
const hex = (value: number): string => `0x${value.toString(16)}`;

/**
 * A process's memory as its adapter addresses it. Each region has addresses of its own, as behind an
 * IOMMU, so a stale region and a new one over the same range of the process can be told apart.
 */
export class RegisteredMemory implements HostMemory {
  readonly failsByProtection = true;
  readonly #regions = new Map<number, Region>();
  readonly #slotsByHandle = new Map<number, number>();
  #lastSlot = 0;

  /** `warn` hears once of each region that is used after its memory has gone. */
  constructor(
    private readonly process: ProcessMemory,
    private readonly warn: (problem: string) => void,
  ) {}

  /** The address for the next region. */
  freeAddress(): bigint {
    do this.#lastSlot = (this.#lastSlot + 1) % SLOTS;
    while (this.#regions.has(this.#lastSlot));
    return BigInt(this.#lastSlot) << OFFSET_BITS;
  }

  add(handle: number, address: bigint, region: Region): void {
    this.#regions.set(slotOf(address), region);
    this.#slotsByHandle.set(handle, slotOf(address));
  }

  get(handle: number): Region | undefined {
    return this.#regions.get(this.#slotsByHandle.get(handle) ?? -1);
  }

  /** Does nothing for the handle of another kind of object. */
  remove(handle: number): void {
    this.#regions.delete(this.#slotsByHandle.get(handle) ?? -1);
    this.#slotsByHandle.delete(handle);
  }

  read(
    base: bigint,
    offset: number,
    into: Uint8Array,
    at: number,
    length: number,
    done: Done,
  ): void {
    this.#access('read', base, offset, into, at, length, done);
  }

  write(
    base: bigint,
    offset: number,
    from: Uint8Array,
    at: number,
    length: number,
    done: Done,
  ): void {
    this.#access('write', base, offset, from, at, length, done);
  }

  #access(
    direction: 'read' | 'write',
    base: bigint,
    offset: number,
    bytes: Uint8Array,
    at: number,
    length: number,
    done: Done,
  ): void {
    const region = this.#regions.get(slotOf(base))!;
    const address = region.start + Number(base % MAX_REGION_BYTES) + offset;
    const cause = region.stale?.causeIn(address, address + length);
    if (cause === undefined && this.process.access(direction, address, bytes, at, length, done))
      return;
    if (!region.isReported) {
      region.isReported = true;
      const which = `key ${hex(region.key)}, ${region.length} bytes at ${hex(region.start)}`;
      const fate = cause
        ? `was released by ${cause} while registered`
        : FATES[this.process.obstacleIn(address, address + length)];
      const what = fate === FATES.readOnly ? 'memory region' : 'stale memory region';
      this.warn(`${what} (${which}): refused to ${direction} ${hex(address)}, which ${fate}`);
    }
    done(false);
  }
}
