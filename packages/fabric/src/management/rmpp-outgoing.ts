import { MadHeader, RESPONSE_BIT, RmppStatus } from '@ibkit/mad';
import type { Clock } from '../time/clock.js';
import type { Timer } from '../time/timers.js';
import { acknowledgement, rmppHeadersSize, termination } from './rmpp-packets.js';
import { RmppSender } from './rmpp-sender.js';
import type { MadOutcome, MadSendOptions } from './rmpp-types.js';

const LONGEST_ACK_WAIT_NS = 2e9;

export function isResponse(mad: Uint8Array): boolean {
  return (MadHeader.get.method(mad) & RESPONSE_BIT) !== 0;
}

/** A message that waits for acknowledgements, a response, or both in turn. */
export class Outgoing<Peer> {
  readonly timer: Timer;
  readonly #sender: RmppSender | undefined;
  #retriesUsed = 0;

  constructor(
    clock: Clock,
    private readonly message: Uint8Array,
    private readonly options: MadSendOptions<Peer>,
    private readonly transmit: (mad: Uint8Array) => void,
    readonly end: (outcome: MadOutcome<Peer>) => void,
  ) {
    this.timer = clock.timer(() => this.#timedOut());
    this.#sender = rmppHeadersSize(message) ? new RmppSender(message, transmit) : undefined;
  }

  get #isTransferring(): boolean {
    return this.#sender?.isDone === false;
  }

  get #expectsResponse(): boolean {
    return Boolean(this.options.timeoutNs) && !isResponse(this.message);
  }

  attempt(): void {
    if (this.#sender) this.#sender.sendWindow();
    else this.transmit(this.message);
    this.#wait();
  }

  /** The other end is alive: the timeout and the retries start again. */
  advanced(): void {
    this.#retriesUsed = 0;
    this.#wait();
  }

  acknowledge(ack: Uint8Array): void {
    if (!this.#isTransferring) return;
    const result = this.#sender!.acknowledge(ack);
    if (typeof result === 'number') {
      this.transmit(termination(this.message, result));
      this.end({ kind: 'aborted', rmppStatus: result });
    } else if (result) {
      // An ACK of segment 0 turns the transfer round, and opens the response's window.
      if (!this.#isTransferring && this.#expectsResponse) {
        this.transmit(acknowledgement(this.message, 0, 1));
      }
      this.advanced();
    }
  }

  #wait(): void {
    const timeoutNs = this.options.timeoutNs || Infinity;
    if (this.#isTransferring) this.timer.start(Math.min(timeoutNs, LONGEST_ACK_WAIT_NS));
    else if (this.#expectsResponse) this.timer.start(timeoutNs);
    else this.end({ kind: 'sent' });
  }

  #timedOut(): void {
    if (this.#retriesUsed++ < (this.options.retries ?? 0)) {
      this.attempt();
      return;
    }
    if (this.#isTransferring) this.transmit(termination(this.message, RmppStatus.tooManyRetries));
    this.end({ kind: 'timedOut' });
  }
}
