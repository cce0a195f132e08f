import { describeValue } from '@ibkit/codec';
import type { Access, Mapping, Region, Segment } from '../memory/region.js';
import { checkChoice, invalid, VerbsError } from './errors.js';
import { Lifetime } from './lifetime.js';
import type { ProtectionDomain } from './protection-domain.js';

/** A part of a `HostMemory`. */
export interface MemoryRange {
  /** Of its first byte in the memory. */
  readonly address: bigint;
  /** In bytes. */
  readonly length: number;
  /** The address by which requests and peers name its first byte; `address` unless given. */
  readonly iova?: bigint | undefined;
}

export const ALL_ACCESS: readonly Access[] = Object.freeze([
  'localWrite',
  'remoteWrite',
  'remoteRead',
  'remoteAtomic',
  'bindWindow',
]);

/** Returns a list that the caller cannot change. */
export function checkAccess(access: readonly Access[]): readonly Access[] {
  if (access === ALL_ACCESS) return access;
  if (!Array.isArray(access)) invalid(`access must be a list, not ${describeValue(access)}`);
  return Object.freeze(access.map((right) => checkChoice('access', right, ALL_ACCESS)));
}

/** Registered memory. As a `Segment` it stands for all of itself. */
export class MemoryRegion<Bytes extends Uint8Array | undefined = Uint8Array> implements Segment {
  /** The array that was registered; `undefined` for a range. */
  readonly bytes: Bytes;
  /** The address by which requests and peers name its first byte. */
  readonly address: bigint;
  /** In bytes. */
  readonly length: number;
  /** Both its local and its remote key, as on Mellanox's adapters. */
  readonly key: number;
  /** The domain whose queue pairs may use it. */
  readonly domain: ProtectionDomain;
  readonly #region: Region;
  readonly #lifetime: Lifetime;

  /** @internal */
  constructor(domain: ProtectionDomain, bytes: Bytes, mapping: Mapping) {
    this.domain = domain;
    this.bytes = bytes;
    this.address = mapping.address;
    this.length = mapping.length;
    this.#lifetime = new Lifetime('memory region', [domain.lifetime]);
    this.#region = domain.adapter.engine.keys.register(mapping);
    this.key = this.#region.key;
  }

  /** `length` bytes from `offset`. It is the adapter that checks the range, when it is used. */
  segment(offset: number, length: number = this.length - offset): Segment {
    return { address: BigInt.asUintN(64, this.address + BigInt(offset)), length, key: this.key };
  }

  /** Ends the adapter's access, so work that still uses it fails. Throws `EBUSY` if a window is bound to it. */
  deregister(): void {
    if (this.#region.windows > 0)
      throw new VerbsError('EBUSY', 'a memory window is still bound to the memory region');
    if (!this.#lifetime.end()) return;
    const { engine, memory } = this.domain.adapter;
    engine.keys.remove(this.#region);
    if (this.bytes) memory.unmap(this.address);
  }
}
