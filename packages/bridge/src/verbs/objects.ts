import {
  AddressHandle,
  CompletionQueue,
  MemoryRegion,
  MemoryWindow,
  ProtectionDomain,
  QueuePair,
  SharedReceiveQueue,
  VerbsError,
} from '@ibkit/hca';
import type { Mailbox } from '../server/mailbox.js';

/** Each may rest on those after it. */
const KINDS = [
  QueuePair,
  MemoryWindow,
  AddressHandle,
  SharedReceiveQueue,
  MemoryRegion,
  CompletionQueue,
  ProtectionDomain,
];

type VerbsObject = { destroy(): void } | MemoryRegion<undefined>;
type Kind<Instance> = abstract new (...args: never) => Instance;

/** What is kept for each object of a program. */
export class Entry<Instance extends VerbsObject = VerbsObject> {
  /** The events that the program has taken. */
  readonly taken = { asyncEvents: 0, cqEvents: 0 };
  /** Of a completion queue: its channel, and whether the client knows that it is not empty. */
  mailbox: Mailbox | undefined;
  isAnnounced = false;
  /** Of a queue pair: how to leave each multicast group, by the group's GID and LID. */
  groups: Map<string, () => void> | undefined;
  /** A queue pair's `ah_attr.static_rate`, which only `ibv_query_qp` reads. */
  staticRate = 0;

  constructor(
    readonly handle: number,
    readonly object: Instance,
    readonly cookie: bigint,
  ) {}
}

/** All that one program has made on an adapter. */
export class Objects {
  readonly #byHandle = new Map<number, Entry>();
  readonly #byObject = new Map<object, Entry>();
  #lastHandle = 0;

  add<Instance extends VerbsObject>(object: Instance, cookie = 0n): Entry<Instance> {
    const entry = new Entry(++this.#lastHandle, object, cookie);
    this.#byHandle.set(entry.handle, entry);
    this.#byObject.set(object, entry);
    return entry;
  }

  entry<Instance extends VerbsObject>(handle: number, kind?: Kind<Instance>): Entry<Instance> {
    const entry = this.#byHandle.get(handle);
    if (entry && (!kind || entry.object instanceof kind)) return entry as Entry<Instance>;
    throw new VerbsError('EINVAL', `the context has no such ${kind?.name ?? 'object'}`);
  }

  get<Instance extends VerbsObject>(handle: number, kind: Kind<Instance>): Instance {
    return this.entry(handle, kind).object;
  }

  /** `undefined` for another program's. */
  entryOf(object: object): Entry | undefined {
    return this.#byObject.get(object);
  }

  destroy({ handle, object }: Entry): void {
    if ('destroy' in object) object.destroy();
    else object.deregister();
    this.#byHandle.delete(handle);
    this.#byObject.delete(object);
  }

  destroyAll(): void {
    for (const kind of KINDS) {
      for (const entry of this.#byHandle.values()) {
        if (!(entry.object instanceof kind)) continue;
        for (const leave of entry.groups?.values() ?? []) leave();
        this.destroy(entry);
      }
    }
  }
}
