import type { HostMemory } from '../memory/host-memory.js';
import type { Access, Segment } from '../memory/region.js';
import type { MemoryRange } from './arguments.js';
import type { Domain } from './driver.js';
import { Lifetime } from './lifetime.js';
import { MemoryRegion } from './model.js';

export class Mr<Bytes extends Uint8Array | undefined> extends MemoryRegion<Bytes> {
  readonly address: bigint;
  readonly length: number;
  readonly key: number;
  readonly #lifetime: Lifetime;

  constructor(
    readonly domain: Domain,
    readonly bytes: Bytes,
    memory: HostMemory,
    { address, length, iova }: MemoryRange,
    access: readonly Access[],
  ) {
    super();
    this.key = domain.adapter.face.create({
      kind: 'region',
      domain: domain.number,
      memory,
      address,
      length,
      iova,
      access,
    });
    this.address = iova ?? address;
    this.length = length;
    this.#lifetime = new Lifetime('memory region', [domain.lifetime]);
  }

  segment(offset: number, length: number = this.length - offset): Segment {
    return { address: BigInt.asUintN(64, this.address + BigInt(offset)), length, key: this.key };
  }

  deregister(): void {
    if (this.#lifetime.isOver) return;
    const { face, memory } = this.domain.adapter;
    face.destroy('region', this.key);
    this.#lifetime.end();
    if (this.bytes) memory.unmap(this.address);
  }
}
