import type { KeyTable } from '@ibkit/codec';
import type { HostMemory } from '../memory/host-memory.js';
import type { Access } from '../memory/region.js';
import type { Path } from '../work.js';
import type { Adapter } from './adapter.js';
import { AddressHandle } from './address-handle.js';
import { check64, checkKnown, checkWhole, invalid, VerbsError } from './errors.js';
import { Lifetime } from './lifetime.js';
import { ALL_ACCESS, checkAccess, type MemoryRange, MemoryRegion } from './memory-region.js';
import { MemoryWindow } from './memory-window.js';
import { QueuePair } from './queue-pair.js';
import type { QueuePairOptions } from './queue-pair-options.js';
import { SharedReceiveQueue, type SharedReceiveQueueOptions } from './shared-receive-queue.js';

const RANGE: KeyTable<MemoryRange> = { address: true, length: true, iova: true };

/** A queue pair can reach only the regions and windows of its own domain. */
export class ProtectionDomain {
  /** The adapter that made it. */
  readonly adapter: Adapter;
  /** @internal */
  readonly number: number;
  /** @internal */
  readonly lifetime = new Lifetime('protection domain');
  readonly #memory: HostMemory;

  /** @internal */
  constructor(adapter: Adapter, memory: HostMemory) {
    this.adapter = adapter;
    this.number = adapter.nextNumber();
    this.#memory = memory;
  }

  /** Lets the adapter work on these very bytes, with every kind of access unless told fewer. */
  registerMemory(bytes: Uint8Array, access: readonly Access[] = ALL_ACCESS): MemoryRegion {
    if (!(bytes instanceof Uint8Array)) invalid('memory must be a Uint8Array');
    const rights = this.#admit(access);
    const { memory } = this.adapter;
    const address = memory.map(bytes);
    const range = { hostAddress: address, address, length: bytes.length };
    return new MemoryRegion(this, bytes, { memory, ...range, ...rights });
  }

  /** Registers a range of the domain's `HostMemory`, which is not touched until work needs it. */
  registerRange(
    range: MemoryRange,
    access: readonly Access[] = ALL_ACCESS,
  ): MemoryRegion<undefined> {
    checkKnown('registerRange', range, RANGE);
    const length = checkWhole('length', range.length, 0, Number.MAX_SAFE_INTEGER);
    const hostAddress = check64('address', range.address);
    const address = check64('iova', range.iova ?? hostAddress);
    if ([hostAddress, address].some((start) => start + BigInt(length) > 2n ** 64n))
      invalid('the range runs past the last address');
    const place = { memory: this.#memory, hostAddress, address, length };
    return new MemoryRegion(this, undefined, { ...place, ...this.#admit(access) });
  }

  /** A window that shows nothing until a `bindWindow` request binds it. */
  createMemoryWindow(type: 1 | 2): MemoryWindow {
    this.#admit([]);
    return new MemoryWindow(this, type);
  }

  /** Where datagrams can be sent. */
  createAddressHandle(path: Path, port: number = this.adapter.port.number): AddressHandle {
    return new AddressHandle(this, path, port);
  }

  /** A receive queue for several queue pairs. Its requests use the keys of this domain. */
  createSharedReceiveQueue(options: SharedReceiveQueueOptions = {}): SharedReceiveQueue {
    return new SharedReceiveQueue(this, options);
  }

  /** Makes a queue pair, in the `reset` state. */
  createQueuePair(options: QueuePairOptions = {}): QueuePair {
    return new QueuePair(this, options);
  }

  /** Throws `EBUSY` while anything made from it is left. */
  destroy(): void {
    this.lifetime.end();
  }

  #admit(access: readonly Access[]): { domain: number; access: readonly Access[] } {
    this.lifetime.check();
    if (this.adapter.engine.keys.isFull) throw new VerbsError('ENOMEM', 'no keys are left');
    const rights = checkAccess(access);
    const writer = rights.find((right) => right === 'remoteWrite' || right === 'remoteAtomic');
    if (writer && !rights.includes('localWrite')) invalid(`${writer} access needs localWrite too`);
    return { domain: this.number, access: rights };
  }
}
