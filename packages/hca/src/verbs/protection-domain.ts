import type { Access } from '../memory/keys.js';
import type { Adapter } from './adapter.js';
import { VerbsError } from './errors.js';
import { MemoryRegion } from './memory-region.js';
import { QueuePair, type QueuePairOptions } from './queue-pair.js';

const ALL_ACCESS: readonly Access[] = ['localWrite', 'remoteWrite', 'remoteRead'];

/** A queue pair can reach only the memory regions of its own domain. */
export class ProtectionDomain {
  readonly adapter: Adapter;

  /** @internal */
  constructor(adapter: Adapter) {
    this.adapter = adapter;
  }

  /** Lets the adapter work on these very bytes, with every kind of access unless told fewer. */
  registerMemory(bytes: Uint8Array, access: readonly Access[] = ALL_ACCESS): MemoryRegion {
    if (!(bytes instanceof Uint8Array)) throw new VerbsError('memory must be a Uint8Array');
    const unknown = access.find((name) => !ALL_ACCESS.includes(name));
    if (unknown) throw new VerbsError(`access is some of ${ALL_ACCESS.join(', ')}; not ${unknown}`);
    if (access.includes('remoteWrite') && !access.includes('localWrite')) {
      throw new VerbsError('remoteWrite access needs localWrite too');
    }
    return new MemoryRegion(this.adapter, bytes, this, [...access]);
  }

  /** Makes an RC queue pair. It takes receive requests at once, and send requests once connected. */
  createQueuePair(options: QueuePairOptions = {}): QueuePair {
    return new QueuePair(this, options);
  }
}
