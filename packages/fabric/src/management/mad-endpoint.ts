import { ArgumentError, checkKeys, checkRange, type KeyTable } from '@ibkit/codec';
import { MAD_SIZE, RmppHeader, RmppStatus, RmppType } from '@ibkit/mad';
import type { Clock } from '../time/clock.js';
import { Slot } from './mad-slot.js';
import { hasResponseBit, OURSELVES, TransactionKey, TransactionTable } from './mad-transactions.js';
import type {
  MadEndpointOptions,
  MadHandling,
  MadOutcome,
  MadSendOptions,
  MadSlot,
} from './mad-types.js';
import { RmppInbox } from './rmpp-inbox.js';
import { faultOf, RMPP_AT, rmppHeadersSize, termination, turnedRound } from './rmpp-packets.js';

const MAX_MESSAGE_BYTES = 128 * 2 ** 20;
export const HANDLING_KEYS: KeyTable<MadHandling<never>> = {
  onRequest: true,
  maxMessageBytes: true,
  rmpp: true,
  responsesTimeOut: true,
  zeroCopy: true,
};
const OPTIONS: KeyTable<MadEndpointOptions<never>> = {
  ...HANDLING_KEYS,
  transmit: true,
  owner: true,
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
 * It runs over any wire. `MadAgent` is an endpoint on a port.
 */
export class MadEndpoint<Peer extends { readonly lid: number }> {
  readonly #clock: Clock;
  readonly #options: MadEndpointOptions<Peer>;
  readonly #inbox: RmppInbox;
  readonly #sends = new TransactionTable<Slot<Peer>>();
  /** Of the MAD that is being received. */
  readonly #key = new TransactionKey();

  constructor(clock: Clock, options: MadEndpointOptions<Peer>) {
    checkKeys('a MAD endpoint', options, OPTIONS);
    checkRange('owner', options.owner ?? 0, 0, 0xffff_ffff);
    this.#clock = clock;
    this.#options = options;
    this.#inbox = new RmppInbox(clock, options.maxMessageBytes ?? MAX_MESSAGE_BYTES);
  }

  /** Returns false, and sends nothing, if a message of the same transaction is still under way. */
  send(message: Uint8Array, to: Peer, options: MadSendOptions<Peer> = {}): boolean {
    checkKeys('send', options, SEND_OPTIONS);
    const slot = this.slot((outcome) => options.onDone?.(outcome));
    return slot.send(message, to, options.timeoutNs, options.retries);
  }

  /** Makes a slot, whose `onDone` hears how each of its sends ends, and may start the next. */
  slot(onDone: (outcome: MadOutcome<Peer>) => void): MadSlot<Peer> {
    return new Slot(this.#clock, this.#options, this.#sends, this.#inbox, onDone);
  }

  /** Takes a MAD from the wire, and copies what it keeps. */
  receive(mad: Uint8Array, from: Peer): void {
    if (mad.length !== MAD_SIZE) throw new ArgumentError(`a MAD has 256 bytes, not ${mad.length}`);
    // Whatever has the response bit belongs to a request of ours, ACKs included.
    const isOurs = hasResponseBit(mad);
    const key = this.#key.read(mad, isOurs ? OURSELVES : from.lid);
    const send = this.#sends.find(key);
    const hasRmpp = rmppHeadersSize(mad) !== undefined;
    if (hasRmpp && this.#options.rmpp !== false) {
      this.#receiveRmpp(mad, from, key, send);
    } else if (isOurs && send) {
      this.#inbox.drop(key);
      send.end({ kind: 'answered', response: this.#keep(mad), from });
    } else if (isOurs ? hasRmpp : !send?.isTransferring) {
      // A request whose response is still going out is only a retry.
      this.#options.onRequest?.(this.#keep(mad), from);
    }
  }

  /** Forgets all that is under way, telling nobody. */
  reset(): void {
    for (const send of this.#sends.all) send.cancel();
    this.#inbox.clear();
  }

  #keep(mad: Uint8Array): Uint8Array {
    return this.#options.zeroCopy ? mad : mad.slice();
  }

  #receiveRmpp(
    mad: Uint8Array,
    from: Peer,
    key: TransactionKey,
    send: Slot<Peer> | undefined,
  ): void {
    const isOurs = key.requester === OURSELVES;
    const rmppType = RmppHeader.get.rmppType(mad, RMPP_AT);
    if (rmppType === RmppType.data && this.#inbox.repeatLastAck(key, mad)) return;
    if (!send && (isOurs || !this.#options.onRequest)) return;

    const reply = (answer: Uint8Array): void => this.#options.transmit(answer, from);
    const fault = faultOf(mad);
    if (fault || rmppType === RmppType.stop || rmppType === RmppType.abort) {
      this.#inbox.drop(key);
      if (fault) reply(termination(turnedRound(mad), fault));
      send?.end({ kind: 'aborted', rmppStatus: fault || RmppHeader.get.status(mad, RMPP_AT) });
    } else if (rmppType === RmppType.ack) {
      send?.acknowledge(mad);
    } else if (isOurs) {
      const result = this.#inbox.accept(key, mad, reply);
      if (result === 'progress') send!.advanced();
      else if (result === 'tooLong')
        send!.end({ kind: 'aborted', rmppStatus: RmppStatus.resourcesExhausted });
      else if (result !== 'nothing') send!.end({ kind: 'answered', response: result, from });
    } else if (!send?.isTransferring) {
      const result = this.#inbox.accept(key, mad, reply);
      if (typeof result !== 'string') this.#options.onRequest!(result, from);
    }
  }
}
