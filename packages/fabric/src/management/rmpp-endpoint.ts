import { ArgumentError, checkKeys, type KeyTable } from '@ibkit/codec';
import { MAD_SIZE, MadHeader, RmppHeader, RmppStatus, RmppType } from '@ibkit/mad';
import type { Clock } from '../time/clock.js';
import { RmppInbox } from './rmpp-inbox.js';
import { isResponse, Outgoing } from './rmpp-outgoing.js';
import { faultOf, RMPP_AT, rmppHeadersSize, termination, turnedRound } from './rmpp-packets.js';
import type { MadEndpointOptions, MadOutcome, MadSendOptions } from './rmpp-types.js';

const MAX_MESSAGE_BYTES = 128 * 2 ** 20;
const OPTIONS: KeyTable<MadEndpointOptions<never>> = {
  transmit: true,
  onRequest: true,
  maxMessageBytes: true,
};
const SEND_OPTIONS: KeyTable<MadSendOptions<never>> = {
  timeoutNs: true,
  retries: true,
  onDone: true,
};

/**
 * What an operating system does for a management agent: it matches responses to requests, retries,
 * and splits and joins long messages by RMPP. A message is one set of headers and all the data, with
 * no padding; it goes by RMPP if its class has that and its `active` flag is set.
 *
 * Several endpoints can hear one port, if their requests' transaction IDs differ.
 */
export class MadEndpoint<Peer extends { readonly lid: number }> {
  readonly #clock: Clock;
  readonly #options: MadEndpointOptions<Peer>;
  readonly #inbox: RmppInbox;
  readonly #outgoing = new Map<string, Outgoing<Peer>>();

  constructor(clock: Clock, options: MadEndpointOptions<Peer>) {
    checkKeys('a MAD endpoint', options, OPTIONS);
    this.#clock = clock;
    this.#options = options;
    this.#inbox = new RmppInbox(clock, options.maxMessageBytes ?? MAX_MESSAGE_BYTES);
  }

  /** Returns false, and sends nothing, if a message of the same transaction is still under way. */
  send(message: Uint8Array, to: Peer, options: MadSendOptions<Peer> = {}): boolean {
    checkKeys('send', options, SEND_OPTIONS);
    const isLong = message.length >= MadHeader.size && rmppHeadersSize(message) !== undefined;
    if (!isLong && (message.length < MadHeader.size || message.length > MAD_SIZE)) {
      const sizes = `${MadHeader.size} to ${MAD_SIZE}`;
      throw new ArgumentError(`without RMPP a message has ${sizes} bytes, not ${message.length}`);
    }
    const key = transactionKey(message, isResponse(message) ? to : undefined);
    if (this.#outgoing.has(key)) return false;
    // A transaction ID may be used again, and its new response is no repeat of the old.
    if (!isResponse(message)) this.#inbox.drop(key);

    const copy = new Uint8Array(isLong ? message.length : MAD_SIZE);
    copy.set(message);
    const transmit = (mad: Uint8Array): void => this.#options.transmit(mad, to);
    const end = (outcome: MadOutcome<Peer>): void => {
      outgoing.timer.stop();
      this.#outgoing.delete(key);
      if (outcome.kind === 'timedOut') this.#inbox.drop(key, RmppStatus.totalTimeTooLong);
      options.onDone?.(outcome);
    };
    const outgoing = new Outgoing(this.#clock, copy, options, transmit, end);
    this.#outgoing.set(key, outgoing);
    outgoing.attempt();
    return true;
  }

  /** Takes a MAD from the wire, and copies what it keeps. */
  receive(mad: Uint8Array, from: Peer): void {
    if (mad.length !== MAD_SIZE) throw new ArgumentError(`a MAD has 256 bytes, not ${mad.length}`);
    // Whatever has the response bit belongs to a request of ours, ACKs included.
    const isOurs = isResponse(mad);
    const key = transactionKey(mad, isOurs ? undefined : from);
    const rmppType = rmppHeadersSize(mad) && RmppHeader.get.rmppType(mad, RMPP_AT);
    if (rmppType === RmppType.data && this.#inbox.repeatLastAck(key, mad)) return;
    const outgoing = this.#outgoing.get(key);
    if (!outgoing && (isOurs || !this.#options.onRequest)) return;

    const reply = (answer: Uint8Array): void => this.#options.transmit(answer, from);
    const fault = rmppType === undefined ? 0 : faultOf(mad);
    if (fault) reply(termination(turnedRound(mad), fault));
    if (fault || rmppType === RmppType.stop || rmppType === RmppType.abort) {
      this.#inbox.drop(key);
      const rmppStatus = fault || RmppHeader.get.status(mad, RMPP_AT);
      outgoing?.end({ kind: 'aborted', rmppStatus });
    } else if (rmppType === RmppType.ack) {
      outgoing?.acknowledge(mad);
    } else if (isOurs) {
      const result = rmppType ? this.#inbox.accept(key, mad, reply) : mad.slice();
      if (result === 'progress') {
        outgoing!.advanced();
      } else if (result === 'tooLong') {
        outgoing!.end({ kind: 'aborted', rmppStatus: RmppStatus.resourcesExhausted });
      } else if (result !== 'nothing') {
        if (!rmppType) this.#inbox.drop(key);
        outgoing!.end({ kind: 'answered', response: result, from });
      }
    } else if (!outgoing) {
      // Otherwise it is a retry of a request whose response is still going out.
      const result = rmppType ? this.#inbox.accept(key, mad, reply) : mad.slice();
      if (typeof result !== 'string') this.#options.onRequest!(result, from);
    }
  }

  /** Forgets all that is under way, telling nobody. */
  reset(): void {
    for (const { timer } of this.#outgoing.values()) timer.stop();
    this.#outgoing.clear();
    this.#inbox.clear();
  }
}

/** Different requesters may pick the same ID. */
function transactionKey(mad: Uint8Array, requester: { readonly lid: number } | undefined): string {
  const { mgmtClass, transactionId } = MadHeader.get;
  return `${mgmtClass(mad)} ${transactionId(mad)} ${requester?.lid ?? 'own'}`;
}
