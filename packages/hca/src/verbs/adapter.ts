import { describeValue, type KeyTable } from '@ibkit/codec';
import type { FabricNode, Port } from '@ibkit/fabric';
import type { AdapterCounters } from '../engine/counters.js';
import { Engine } from '../engine/engine.js';
import { gidAt } from '../engine/port-tables.js';
import type { Family } from '../families/family.js';
import { FAMILIES, type FamilyName } from '../families/index.js';
import type { HostMemory, MappableMemory } from '../memory/host-memory.js';
import { LocalMemory } from '../memory/local-memory.js';
import { CompletionQueue } from './completion-queue.js';
import { checkFunction, checkKnown, checkWhole, invalid, MAX_24_BITS } from './errors.js';
import { type AsyncEvent, EventQueue } from './events.js';
import { type DeviceLimits, LIMITS, limitsOf } from './limits.js';
import { ProtectionDomain } from './protection-domain.js';

/** Which adapter it is, and what it is plugged into. */
export interface AdapterOptions {
  /** `mlx5` unless given. */
  readonly family?: FamilyName | undefined;
  /** Where its rings and registered arrays are; a `LocalMemory` of its own unless given. */
  readonly memory?: MappableMemory | undefined;
}

const OPTIONS: KeyTable<AdapterOptions> = { family: true, memory: true };

function checkMemory(memory: HostMemory, methods: readonly (keyof MappableMemory)[]): void {
  for (const method of methods)
    checkFunction(`memory.${method}`, (memory as MappableMemory | null)?.[method]);
}

/** A host channel adapter, with its driver. */
export class Adapter {
  /** The node of the fabric that it is the device of. */
  readonly node: FabricNode;
  /** Whose formats its rings have. */
  readonly family: FamilyName;
  /** Its lowest cabled port, which queue pairs use unless told otherwise. */
  readonly port: Port;
  /** @internal */
  readonly engine: Engine;
  /** @internal */
  readonly formats: Family;
  /** The host's own memory, into which `registerMemory` maps arrays. */
  readonly memory: MappableMemory;
  /** @internal From the first listener on. */
  events: EventQueue | undefined = undefined;
  #lastNumber = 0;

  /** Becomes the device of an adapter node. */
  constructor(node: FabricNode, options: AdapterOptions = {}) {
    checkKnown('Adapter', options, OPTIONS);
    const { family = 'mlx5', memory = new LocalMemory() } = options;
    checkMemory(memory, ['read', 'write', 'map', 'unmap']);
    if (!node?.spec) invalid(`an adapter needs a node of a fabric, not ${describeValue(node)}`);
    if (node.spec.kind !== 'adapter') invalid(`a ${node.spec.kind} has no queue pairs`);
    this.node = node;
    if (!Object.hasOwn(FAMILIES, family))
      invalid(`an adapter is ${Object.keys(FAMILIES).join(' or ')}, not ${describeValue(family)}`);
    this.family = family;
    this.formats = FAMILIES[family];
    this.port = node.ports.find(({ peer }) => peer) ?? node.ports[0]!;
    this.memory = memory;
    this.engine = new Engine(node);
    node.attach(this.engine);
  }

  /** Totals over all its queue pairs. */
  get counters(): Readonly<AdapterCounters> {
    return this.engine.counters;
  }

  /** Its maxima, and what its family can do. */
  get limits(): DeviceLimits {
    return limitsOf(this.family);
  }

  /** The 16 bytes of one of a port's GIDs. */
  gid(index = 0, port: number = this.port.number): Uint8Array {
    return gidAt(this.portNumbered(port), checkWhole('index', index, 0, LIMITS.gids - 1));
  }

  /** `memory` is the address space of `registerRange`: a process's own, say. The adapter's unless given. */
  createProtectionDomain(memory: HostMemory = this.memory): ProtectionDomain {
    checkMemory(memory, ['read', 'write']);
    return new ProtectionDomain(this, memory);
  }

  /** A queue that holds at least `depth` completions that have not been polled. */
  createCompletionQueue(depth = 256): CompletionQueue {
    return new CompletionQueue(this, depth);
  }

  /** Calls `listener` with each asynchronous event, until the returned function is called. */
  onEvent(listener: (event: AsyncEvent) => void): () => void {
    checkFunction('a listener', listener);
    this.events ??= new EventQueue(this.engine);
    const { listeners } = this.events;
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** @internal */
  portNumbered(number: number): Port {
    return this.node.port(checkWhole('port', number, 1, this.node.ports.length))!;
  }

  /** @internal For a domain, a completion queue or a shared receive queue. */
  nextNumber(): number {
    this.#lastNumber = (this.#lastNumber % MAX_24_BITS) + 1;
    return this.#lastNumber;
  }
}
