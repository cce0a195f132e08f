import { ArgumentError } from '@ibkit/codec';
import { MAD_SIZE, MadHeader, Method, RmppStatus } from '@ibkit/mad';
import type { Clock } from '../time/clock.js';
import type { Timer } from '../time/timers.js';
import {
  hasResponseBit,
  OURSELVES,
  TRANSACTION_ID_AT,
  TransactionId,
  TransactionKey,
  type TransactionTable,
} from './mad-transactions.js';
import type { MadEndpointOptions, MadOutcome, MadSlot } from './mad-types.js';
import type { RmppInbox } from './rmpp-inbox.js';
import { acknowledgement, rmppHeadersSize, termination } from './rmpp-packets.js';
import { RmppSender } from './rmpp-sender.js';

const LONGEST_ACK_WAIT_NS = 2e9;

/** Holds a message while it waits for acknowledgements, a response, or both in turn. */
export class Slot<Peer extends { readonly lid: number }> implements MadSlot<Peer> {
  readonly key: TransactionKey = new TransactionKey();
  readonly #timer: Timer;
  #message: Uint8Array | undefined = undefined;
  #to: Peer | undefined = undefined;
  #sender: RmppSender | undefined = undefined;
  #awaitsResponse = false;
  #timeoutNs = 0;
  #retries = 0;
  #retriesUsed = 0;

  constructor(
    clock: Clock,
    private readonly options: MadEndpointOptions<Peer>,
    private readonly table: TransactionTable<Slot<Peer>>,
    private readonly inbox: RmppInbox,
    private readonly onDone: (outcome: MadOutcome<Peer>) => void,
  ) {
    this.#timer = clock.timer(() => this.#timedOut());
  }

  /** Some of its segments are not yet acknowledged. */
  get isTransferring(): boolean {
    return this.#sender?.isDone === false;
  }

  send(message: Uint8Array, to: Peer, timeoutNs = 0, retries = 0): boolean {
    if (this.#message) throw new ArgumentError("the slot's last send has not ended");
    const { owner, rmpp = true, responsesTimeOut = false, zeroCopy } = this.options;
    const { length } = message;
    const hasRmpp = length >= MadHeader.size && rmppHeadersSize(message) !== undefined;
    const isSplit = hasRmpp && rmpp;
    if (!isSplit && (length < MadHeader.size || length > MAD_SIZE)) {
      const sizes = `${MadHeader.size} to ${MAD_SIZE}`;
      throw new ArgumentError(`without RMPP a message has ${sizes} bytes, not ${length}`);
    }
    const isRequest =
      !hasResponseBit(message) && MadHeader.get.method(message) !== Method.trapRepress;
    if (isRequest && owner !== undefined)
      TransactionId.set.owner(message, TRANSACTION_ID_AT, owner);
    const key = this.key.read(message, isRequest ? OURSELVES : to.lid);
    const isUsersSegment = hasRmpp && !rmpp;
    if (!isUsersSegment && this.table.find(key)) return false;
    // A transaction ID may be used again, and its new response is no repeat of the old.
    if (isRequest) this.inbox.drop(key);

    const size = isSplit ? length : MAD_SIZE;
    this.#message = zeroCopy && length === size ? message : copyOf(message, size);
    this.#to = to;
    this.#sender = isSplit ? this.#split(this.#message) : undefined;
    this.#awaitsResponse = Boolean(timeoutNs) && (isRequest || (responsesTimeOut && !isSplit));
    this.#timeoutNs = timeoutNs || Infinity;
    this.#retries = retries;
    this.#retriesUsed = 0;
    this.table.add(this);
    this.#attempt();
    return true;
  }

  cancel(): void {
    if (!this.#message) return;
    this.#message = undefined;
    this.#timer.stop();
    this.table.remove(this);
  }

  end(outcome: MadOutcome<Peer>): void {
    this.cancel();
    this.onDone(outcome);
  }

  /** The other end is alive: the timeout and the retries start again. */
  advanced(): void {
    this.#retriesUsed = 0;
    this.#wait();
  }

  acknowledge(ack: Uint8Array): void {
    if (!this.isTransferring) return;
    const result = this.#sender!.acknowledge(ack);
    if (typeof result === 'number') {
      this.#transmit(termination(this.#message!, result));
      this.end({ kind: 'aborted', rmppStatus: result });
    } else if (result) {
      // An ACK of segment 0 turns the transfer round, and opens the response's window.
      if (!this.isTransferring && this.#awaitsResponse)
        this.#transmit(acknowledgement(this.#message!, 0, 1));
      this.advanced();
    }
  }

  #split(message: Uint8Array): RmppSender {
    return new RmppSender(message, (segment) => this.#transmit(segment));
  }

  #transmit(mad: Uint8Array): void {
    this.options.transmit(mad, this.#to!);
  }

  #attempt(): void {
    if (this.#sender) this.#sender.sendWindow();
    else this.#transmit(this.#message!);
    // Whoever saw the MAD leave may have cancelled its send.
    if (this.#message) this.#wait();
  }

  #wait(): void {
    if (this.isTransferring) this.#timer.start(Math.min(this.#timeoutNs, LONGEST_ACK_WAIT_NS));
    else if (this.#awaitsResponse) this.#timer.start(this.#timeoutNs);
    else this.end({ kind: 'sent' });
  }

  #timedOut(): void {
    if (this.#retriesUsed++ < this.#retries) {
      this.#attempt();
      return;
    }
    if (this.isTransferring) this.#transmit(termination(this.#message!, RmppStatus.tooManyRetries));
    this.inbox.drop(this.key, RmppStatus.totalTimeTooLong);
    this.end({ kind: 'timedOut' });
  }
}

function copyOf(message: Uint8Array, size: number): Uint8Array {
  const copy = new Uint8Array(size);
  copy.set(message);
  return copy;
}
