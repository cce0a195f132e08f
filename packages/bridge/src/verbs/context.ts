import { constants } from 'node:os';
import type { Fields, Layout, StructOf, Value } from '@ibkit/codec';
import { type Adapter, type AsyncEvent, VerbsError } from '@ibkit/hca';
import { VerbsEvent, type VerbsOpen } from '../protocol/verbs.js';
import { EVENT_TYPES } from '../protocol/verbs-abi.js';
import type { Channel } from '../server/channel.js';
import { type Mailbox, serveMailboxes } from '../server/mailbox.js';
import { Refusal, type Session } from '../server/session.js';
import { withCNames } from './c-names.js';
import { type Entry, Objects } from './objects.js';
import { ProcessMemory } from './process-memory.js';
import { RegisteredMemory } from './registered-memory.js';

export function invalid(why: string): never {
  throw new VerbsError('EINVAL', why);
}

export function unsupported(what: string): never {
  throw new VerbsError('EOPNOTSUPP', `${what} is not supported`);
}

/** A device that a program has open: libibverbs' `ibv_context`. */
export class Context {
  readonly objects = new Objects();
  readonly memory: ProcessMemory;
  readonly registered: RegisteredMemory;
  readonly mailbox: (id: number) => Mailbox;
  readonly news: Channel;
  readonly #asyncEvents: Mailbox;
  readonly #explains: boolean;
  readonly #stopListening: () => void;
  #isClosed = false;

  constructor(
    readonly session: Session,
    readonly adapter: Adapter,
    { news, asyncEvents, explain, ...identity }: Value<typeof VerbsOpen>,
  ) {
    this.mailbox = serveMailboxes(session);
    this.news = session.channel(news);
    this.#asyncEvents = this.mailbox(asyncEvents);
    this.#explains = explain !== 0;
    this.memory = new ProcessMemory(session.pid, adapter.node.fabric.clock, () => this.close());
    this.memory.open(identity);
    this.registered = new RegisteredMemory(this.memory, (problem) => session.warn(problem));
    this.#stopListening = adapter.onEvent((event) => this.#report(event));
    session.onClose(() => this.close());
  }

  /** Like the session's `on`. What the adapter refuses becomes the call's errno. */
  on<F extends Fields>(
    layout: Layout<F>,
    handler: (message: StructOf<F, 'value'>, tail: Buffer, calls: Channel) => void,
  ): void {
    this.session.on(layout, (message, tail, calls) => {
      if (this.#isClosed) throw new Refusal(constants.errno.EIO);
      try {
        handler(message, tail, calls);
      } catch (error) {
        throw this.refusalFor(error, layout);
      }
    });
  }

  /** Throws any error that is not the adapter's. */
  refusalFor(error: unknown, call: Pick<Layout, 'name'>): Refusal {
    if (!(error instanceof VerbsError)) throw error;
    return this.refusal(constants.errno[error.code], withCNames(error.message, call.name));
  }

  /** The program prints `why` only under `IBKIT_EXPLAIN`. */
  refusal(errno: number, why: string): Refusal {
    return new Refusal(errno, this.#explains ? why : '');
  }

  /** Its unread events go with it. */
  destroy(entry: Entry): void {
    this.objects.destroy(entry);
    this.registered.remove(entry.handle);
    this.#asyncEvents.withdraw(entry);
    entry.mailbox?.withdraw(entry);
  }

  close(): void {
    this.#isClosed = true;
    this.#stopListening();
    this.objects.destroyAll();
    this.memory.close();
  }

  #report(event: AsyncEvent): void {
    const type = EVENT_TYPES[event.type];
    if ('port' in event) {
      const open = (): Uint8Array => VerbsEvent.encode({ cookie: event.port.number, type });
      this.#asyncEvents.post({ about: event.port, open });
      return;
    }
    const entry = this.objects.entryOf(subjectOf(event));
    if (!entry) return;
    const open = (): Uint8Array => {
      entry.taken.asyncEvents++;
      return VerbsEvent.encode({ cookie: entry.cookie, type });
    };
    this.#asyncEvents.post({ about: entry, open });
  }
}

function subjectOf(event: Exclude<AsyncEvent, { port: unknown }>): object {
  if ('queuePair' in event) return event.queuePair;
  return 'completionQueue' in event ? event.completionQueue : event.sharedReceiveQueue;
}
