import type { Access, Region, Segment } from '../memory/keys.js';
import type { Adapter } from './adapter.js';
import type { ProtectionDomain } from './protection-domain.js';

/** Registered memory. As a `Segment` it stands for all of itself. */
export class MemoryRegion implements Segment {
  readonly bytes: Uint8Array;
  readonly address: bigint;
  readonly length: number;
  /** Both its local and its remote key, as on mlx5. */
  readonly key: number;
  /** @internal */
  readonly region: Region;
  readonly #adapter: Adapter;

  /** @internal With no domain it is a ring, which no work request can name. */
  constructor(
    adapter: Adapter,
    bytes: Uint8Array,
    domain?: ProtectionDomain,
    access: Access[] = [],
  ) {
    this.#adapter = adapter;
    this.bytes = bytes;
    this.length = bytes.length;
    this.address = adapter.memory.map(bytes);
    this.region = adapter.engine.keys.register(this.address, this.length, domain, access);
    this.key = this.region.key;
  }

  /** `length` bytes from `offset`. It is the adapter that checks the range, when it is used. */
  segment(offset: number, length: number = this.length - offset): Segment {
    return { address: this.address + BigInt(offset), length, key: this.key };
  }

  /** Ends the adapter's access. Work that still uses the region fails. */
  deregister(): void {
    if (!this.region.valid) return;
    this.#adapter.engine.keys.deregister(this.region);
    this.#adapter.memory.unmap(this.address);
  }
}
