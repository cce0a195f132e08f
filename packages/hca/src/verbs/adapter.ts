import type { FabricNode, Port } from '@ibkit/fabric';
import type { AdapterCounters } from '../engine/counters.js';
import { Engine } from '../engine/engine.js';
import type { MappableMemory } from '../memory/host-memory.js';
import { LocalMemory } from '../memory/local-memory.js';
import { CompletionQueue } from './completion-queue.js';
import { VerbsError } from './errors.js';
import { ProtectionDomain } from './protection-domain.js';

/** What an adapter is plugged into. */
export interface AdapterOptions {
  /** Its host's memory; a `LocalMemory` of its own unless given. */
  readonly memory?: MappableMemory | undefined;
}

/** A host channel adapter, with its driver. */
export class Adapter {
  readonly node: FabricNode;
  /** Its lowest cabled port, which queue pairs use unless told otherwise. */
  readonly port: Port;
  /** @internal */
  readonly engine: Engine;
  /** @internal */
  readonly memory: MappableMemory;

  /** Becomes the device of an adapter node. */
  constructor(node: FabricNode, { memory = new LocalMemory() }: AdapterOptions = {}) {
    if (node.spec.kind !== 'adapter')
      throw new VerbsError(`a ${node.spec.kind} has no queue pairs`);
    this.node = node;
    this.port = node.ports.find(({ peer }) => peer) ?? node.ports[0]!;
    this.memory = memory;
    this.engine = new Engine(node, memory);
    node.attach(this.engine);
  }

  get counters(): Readonly<AdapterCounters> {
    return this.engine.counters;
  }

  createProtectionDomain(): ProtectionDomain {
    return new ProtectionDomain(this);
  }

  /** A queue that holds at least `depth` completions that have not been polled. */
  createCompletionQueue(depth = 256): CompletionQueue {
    return new CompletionQueue(this, depth);
  }
}
