import type { Random } from '@ibkit/fabric';
import type { HostMemory } from './host-memory.js';

/** What a memory region allows, besides being read by its own adapter. */
export type Access = 'localWrite' | 'remoteWrite' | 'remoteRead';

/** A range of registered memory, and the key that opens it. */
export interface Segment {
  readonly address: bigint;
  readonly length: number;
  readonly key: number;
}

type Done = (ok: boolean) => void;

/** The adapter's record of registered memory. All that it reads or writes goes through one. */
export class Region implements Segment {
  valid = true;

  constructor(
    private readonly memory: HostMemory,
    readonly key: number,
    readonly address: bigint,
    readonly length: number,
    readonly domain: unknown,
    readonly access: readonly Access[],
  ) {}

  read(offset: number, into: Uint8Array, at: number, length: number, done: Done): void {
    if (this.valid) this.memory.read(this.address + BigInt(offset), into, at, length, done);
    else done(false);
  }

  write(offset: number, from: Uint8Array, at: number, length: number, done: Done): void {
    if (this.valid) this.memory.write(this.address + BigInt(offset), from, at, length, done);
    else done(false);
  }
}

/** A segment that passed its key's checks. */
export interface Extent {
  readonly region: Region;
  readonly offset: number;
  readonly length: number;
}

/** Lower indexes make keys that mean something else in a WQE. */
const FIRST_INDEX = 0x10;
const INDEXES = 2 ** 24;

/** A key is a region's index, then a byte of chance so that a stale or guessed one rarely fits. */
export class KeyTable {
  readonly #regions = new Map<number, Region>();
  #lastIndex = FIRST_INDEX - 1;

  constructor(
    private readonly memory: HostMemory,
    private readonly random: Random,
  ) {}

  register(address: bigint, length: number, domain: unknown, access: readonly Access[]): Region {
    do this.#lastIndex = this.#lastIndex + 1 < INDEXES ? this.#lastIndex + 1 : FIRST_INDEX;
    while (this.#regions.has(this.#lastIndex));
    const key = this.#lastIndex * 256 + this.random.below(256);
    const region = new Region(this.memory, key, address, length, domain, access);
    this.#regions.set(this.#lastIndex, region);
    return region;
  }

  deregister(region: Region): void {
    region.valid = false;
    this.#regions.delete(region.key >>> 8);
  }

  /** `undefined` unless every key is right, of this domain, covers its range and gives the access. */
  resolve(segments: readonly Segment[], domain: unknown, access?: Access): Extent[] | undefined {
    const extents: Extent[] = [];
    for (const { address, length, key } of segments) {
      if (length === 0) continue;
      const region = this.#regions.get(key >>> 8);
      if (region?.key !== key || region.domain !== domain) return undefined;
      if (access && !region.access.includes(access)) return undefined;
      const offset = Number(address - region.address);
      if (offset < 0 || offset + length > region.length) return undefined;
      extents.push({ region, offset, length });
    }
    return extents;
  }
}

export function totalLength(pieces: readonly { length: number }[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}
