import { RmppFlag, RmppStatus } from '@ibkit/mad';
import type { Clock } from '../time/clock.js';
import type { Timer } from '../time/timers.js';
import type { TransactionKey } from './mad-transactions.js';
import { flagsOf } from './rmpp-packets.js';
import { RmppReceiver } from './rmpp-receiver.js';

// Both are Linux's.
const TOTAL_TIME_NS = 40e9;
const LINGER_NS = 10e9;

/** The messages that are coming in, and those whose last ACK may still be asked for again. */
export class RmppInbox {
  readonly #open = new Map<string, { receiver: RmppReceiver; timer: Timer }>();
  /** Oldest first. They expire when next looked at, so that no timer keeps the clock running. */
  readonly #complete = new Map<string, { receiver: RmppReceiver; untilNs: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly maxBytes: number,
  ) {}

  /** Acknowledges a segment again if its message is already whole, and says whether it was. */
  repeatLastAck(transaction: TransactionKey, segment: Uint8Array): boolean {
    const key = String(transaction);
    for (const [old, { untilNs }] of this.#complete) {
      if (untilNs > this.clock.now) break;
      this.#complete.delete(old);
    }
    this.#complete.get(key)?.receiver.accept(segment);
    return this.#complete.has(key);
  }

  /** Returns the message when it is whole; until then, what the segment did. */
  accept(
    transaction: TransactionKey,
    segment: Uint8Array,
    reply: (mad: Uint8Array) => void,
  ): Uint8Array | 'progress' | 'nothing' | 'tooLong' {
    const key = String(transaction);
    if (!this.#open.has(key)) {
      if (!(flagsOf(segment) & RmppFlag.first)) return 'nothing';
      const timer = this.clock.timer(() => this.#drop(key, RmppStatus.totalTimeTooLong));
      timer.start(TOTAL_TIME_NS);
      this.#open.set(key, { receiver: new RmppReceiver(segment, this.maxBytes, reply), timer });
    }
    const { receiver } = this.#open.get(key)!;
    const before = receiver.received;
    const message = receiver.accept(segment);
    if (receiver.state === 'receiving') return receiver.received > before ? 'progress' : 'nothing';
    this.#drop(key);
    if (message) this.#complete.set(key, { receiver, untilNs: this.clock.now + LINGER_NS });
    return message ?? 'tooLong';
  }

  /** Forgets a transfer. With a `status`, the sender of an unfinished one is told. */
  drop(transaction: TransactionKey, status?: number): void {
    if (this.#open.size + this.#complete.size > 0) this.#drop(String(transaction), status);
  }

  clear(): void {
    for (const key of [...this.#open.keys(), ...this.#complete.keys()]) this.#drop(key);
  }

  #drop(key: string, status?: number): void {
    const open = this.#open.get(key);
    this.#open.delete(key);
    this.#complete.delete(key);
    open?.timer.stop();
    if (status) open?.receiver.end(status);
  }
}
