import { describeValue } from '@ibkit/codec';
import { CompletionWriter } from '../engine/completion-writer.js';
import { powerOfTwoFrom, type Ring, RingMemory } from '../families/ring.js';
import type { Completion } from '../work.js';
import type { Adapter } from './adapter.js';
import { checkFlag, checkFunction, checkKnown, checkWhole, invalid, VerbsError } from './errors.js';
import { Lifetime } from './lifetime.js';
import { LIMITS } from './limits.js';
import type { QueuePair } from './queue-pair.js';
import { notifyWaiters, wait } from './waiting.js';
import { describeCompletion, type WorkCompletion } from './work-completion.js';

/** Longer than any retries take with the usual timeouts. */
const DEFAULT_WAIT_NS = 60e9;
const NOBODY: readonly (() => void)[] = [];

/** Where the adapter reports work that has ended. */
export class CompletionQueue {
  /** The adapter that made it. */
  readonly adapter: Adapter;
  /** What was asked for, rounded up to a power of two. */
  readonly depth: number;
  /** @internal */
  readonly writer: CompletionWriter;
  /** @internal Those that report here. */
  readonly queuePairs = new Map<number, QueuePair>();
  /** @internal */
  readonly lifetime = new Lifetime('completion queue');

  readonly #ring: RingMemory;
  #polled = 0;
  /** Queue pairs that were reset or destroyed, and the count up to which their CQEs are stale. */
  #stale: Map<number, { readonly qp: QueuePair; readonly upTo: number }> | undefined = undefined;
  #listeners: readonly (() => void)[] = NOBODY;
  #listenersAreDue = false;
  #armed: { readonly callback: () => void; readonly solicitedOnly: boolean } | undefined =
    undefined;

  /** @internal */
  constructor(adapter: Adapter, depth: number) {
    const format = adapter.formats.completion;
    this.adapter = adapter;
    this.depth = powerOfTwoFrom(checkWhole('depth', depth, 1, LIMITS.completionQueueDepth));
    this.#ring = new RingMemory(adapter.memory, { slots: this.depth, stride: format.size });
    format.prepare(this.#ring, adapter.nextNumber());
    this.writer = new CompletionWriter(this.#ring, format, adapter.engine.clock, {
      completionWritten: (solicited) => this.#interrupt(solicited),
      overran: () => this.#overran(),
    });
  }

  /** A completion found no room. It and all later ones are lost, and the queue's pairs have failed. */
  get overrun(): boolean {
    return this.writer.overrun;
  }

  /** Completions that have not been polled, with any of a reset queue pair, which `poll` will skip. */
  get size(): number {
    return this.writer.written - this.#polled;
  }

  /** Its memory, for polling by hand. */
  get ring(): Ring {
    return this.#ring.view();
  }

  /** Takes up to `most` of what has completed so far. Time does not pass: run the clock for that. */
  poll(most = Infinity): WorkCompletion[] {
    if (most !== Infinity) checkWhole('the most to poll', most, 0, Number.MAX_SAFE_INTEGER);
    const format = this.adapter.formats.completion;
    const completions: WorkCompletion[] = [];
    while (completions.length < most) {
      const cqe = format.peek(this.#ring, this.#polled);
      if (!cqe) break;
      const completion = this.#retire(cqe);
      if (completion) completions.push(completion);
      format.release(this.#ring, this.#polled++);
    }
    if (this.#polled === this.writer.count) this.#stale = undefined;
    return completions;
  }

  /**
   * Runs the clock until there is a completion, and takes it. Rejects with `ETIMEDOUT` after
   * `timeoutNs` of virtual time: 60 s unless given. Rejects with `EDEADLK` if the fabric is idle and
   * no task posts more work; one that awaits a real timer or a socket gets 1.5 s to do so.
   *
   * With `Infinity` neither happens: it sleeps until there is work, and lets the process exit.
   */
  next(timeoutNs: number = DEFAULT_WAIT_NS): Promise<WorkCompletion> {
    const { clock } = this.adapter.engine;
    return new Promise((resolve, reject) => {
      if (typeof timeoutNs !== 'number' || !(timeoutNs >= 0))
        invalid(`timeoutNs must be a number, 0 or more, not ${describeValue(timeoutNs)}`);
      wait(clock, {
        source: this,
        deadlineNs: clock.now + timeoutNs,
        check: () => {
          if (this.lifetime.isOver) {
            reject(new VerbsError('ENOENT', 'the completion queue has been destroyed'));
            return true;
          }
          const [completion] = this.poll(1);
          if (completion) resolve(completion);
          else if (this.overrun)
            reject(new VerbsError('EOVERFLOW', 'the completion queue overran'));
          return completion !== undefined || this.overrun;
        },
        giveUp: (reason) => reject(this.#explainWait(reason === 'idle' ? undefined : timeoutNs)),
        reject,
      });
    });
  }

  /** Calls `listener` whenever there is something new to poll, until the returned function is called. */
  onCompletion(listener: () => void): () => void {
    checkFunction('a listener', listener);
    this.#listeners = [...this.#listeners, listener];
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  /**
   * Calls `callback` once, for the next completion to be added: `ibv_req_notify_cq`. With
   * `solicitedOnly` that is an error or a solicited receive, unless it is armed for any already.
   */
  arm(callback: () => void, options: { readonly solicitedOnly?: boolean | undefined } = {}): void {
    checkFunction('a callback', callback);
    checkKnown('arm', options, { solicitedOnly: true });
    const solicitedOnly = checkFlag('solicitedOnly', options.solicitedOnly);
    this.lifetime.check();
    this.#armed = {
      callback,
      solicitedOnly: solicitedOnly && (this.#armed?.solicitedOnly ?? true),
    };
  }

  /** Throws `EBUSY` while a queue pair reports here. A task that waits on it gets `ENOENT`. */
  destroy(): void {
    if (!this.lifetime.end()) return;
    // Stale CQEs may hold WQEs of a shared receive queue.
    if (this.#stale) this.poll();
    this.#listeners = NOBODY;
    this.#armed = undefined;
    this.#ring.free();
    notifyWaiters(this.adapter.engine.clock, this);
  }

  /** @internal Nothing that the queue pair has completed so far will be polled. */
  forget(qp: QueuePair): void {
    if (this.#polled >= this.writer.count) return;
    this.#stale ??= new Map();
    this.#stale.set(qp.qpn, { qp, upTo: this.writer.count });
  }

  #retire(cqe: Completion): WorkCompletion | undefined {
    const stale = this.#stale?.get(cqe.qpn);
    if (stale && this.#polled < stale.upTo) {
      if (!cqe.isSend) stale.qp.sharedReceiveQueue?.poster.retire(cqe.tag);
      return undefined;
    }
    const request = this.queuePairs.get(cqe.qpn)?.retire(cqe);
    const at = this.#ring.offsetOf(this.#polled);
    const bytes = cqe.syndrome ? this.#ring.bytes.slice(at, at + this.#ring.stride) : undefined;
    return request && describeCompletion(cqe, request.id, request.operation, bytes);
  }

  #interrupt(solicited: boolean): void {
    const { clock, counters } = this.adapter.engine;
    counters.completions++;
    notifyWaiters(clock, this);
    const armed = this.#armed;
    if (armed && (solicited || !armed.solicitedOnly)) {
      this.#armed = undefined;
      clock.after(0, () => this.lifetime.isOver || armed.callback());
    }
    if (this.#listeners.length === 0 || this.#listenersAreDue) return;
    this.#listenersAreDue = true;
    clock.after(0, () => {
      this.#listenersAreDue = false;
      for (const listener of this.#listeners) listener();
    });
  }

  #overran(): void {
    const { engine, events } = this.adapter;
    if (this.lifetime.isOver) return;
    notifyWaiters(engine.clock, this);
    events?.raise({ type: 'completionQueueError', completionQueue: this });
    engine.clock.after(0, () => {
      for (const qp of this.queuePairs.values()) qp.hardware.fail('queuePairFatal');
    });
  }

  #explainWait(timeoutNs: number | undefined): VerbsError {
    const [first, ...others] = this.queuePairs.values();
    const more = others.length > 0 ? `; ${others.length} more queue pairs report here` : '';
    const who = first ? `${first.summary()}${more}` : 'no queue pair reports here';
    return timeoutNs === undefined
      ? new VerbsError('EDEADLK', `no completion can ever come, since the fabric is idle: ${who}`)
      : new VerbsError('ETIMEDOUT', `no completion came in ${timeoutNs} ns: ${who}`);
  }
}
