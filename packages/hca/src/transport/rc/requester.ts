import { Bth } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { Arrival } from '../../engine/arrival.js';
import type { QpContext } from '../../engine/qp-context.js';
import type { PacketSource } from '../../engine/transmitter.js';
import { Message } from '../message.js';
import { PSN_WINDOW, packetCount, wrap24 } from '../psn.js';
import { dataOpcode, dataPacket, fetchPacket } from '../requests.js';
import type { Requester } from '../transports.js';
import { Completer } from './completer.js';
import { Retries } from './retries.js';
import { SendWindow } from './send-window.js';

/** A long message asks for an ACK this often, so that its timeout sees progress. */
const PACKETS_PER_ACK = 32;

/** Sends a reliable connection's requests, and sends them again. Its `Completer` reads the answers. */
export class RcRequester implements Requester, PacketSource {
  inLine = false;
  readonly window: SendWindow;
  readonly retries: Retries;
  readonly #completer: Completer;

  constructor(private readonly qp: QpContext) {
    this.window = new SendWindow(qp.attributes.sendPsn);
    this.retries = new Retries(qp, this);
    this.#completer = new Completer(qp, this);
  }

  get psn(): number {
    return wrap24(this.window.fresh);
  }

  get isIdle(): boolean {
    return !this.window.head;
  }

  receive(response: Arrival): void {
    this.#completer.receive(response);
  }

  wake(): void {
    const { qp, window } = this;
    // Work that sends nothing has waited for all before it, so that it acts and completes in order.
    while (window.head?.sendsNothing) window.removeHead().finishLocally(qp);
    if (window.upcoming || qp.sends.next) qp.transmitter.wake(this);
    else if (!window.head) qp.requesterIdle();
  }

  stop(flush: boolean): void {
    this.retries.stop();
    while (this.window.head) {
      const { work } = this.window.removeHead();
      if (flush) this.qp.sends.complete(work, CompletionSyndrome.flushed);
    }
  }

  resend(): void {
    this.window.rewind();
    this.wake();
  }

  failOldest(syndrome: number): void {
    this.window.removeHead().finish(this.qp, syndrome);
  }

  takeTurn(): void {
    const message = this.window.upcoming ?? this.#begin();
    if (!message) return;
    if (message.sendsNothing ? message === this.window.head : this.#send(message)) this.wake();
  }

  departed(ok: boolean, packet: number): void {
    const message = ok ? undefined : this.window.ownerOf(packet);
    if (!message) return;
    message.syndrome = CompletionSyndrome.localProtection;
    this.wake();
  }

  #begin(): Message | undefined {
    const { qp, window } = this;
    const work = qp.alive ? qp.sends.next : undefined;
    if (!work || (work.fence && window.outstandingReads > 0)) return undefined;
    const message = new Message(qp.sends.take(), qp);
    window.add(message, message.sendsNothing ? 0 : packetCount(message.length, qp.attributes.mtu));
    return message;
  }

  /** False if the message's next packet may not go yet. */
  #send(message: Message): boolean {
    const { qp, window } = this;
    const { mtu, maxOutstandingReads } = qp.attributes;
    const packet = window.next;
    const upTo = message.fetches ? message.end : packet + 1;
    if (this.retries.paused || upTo - window.oldest > PSN_WINDOW) return false;
    if (message.fetches && window.outstandingReads >= maxOutstandingReads) return false;

    if (packet < window.fresh) qp.engine.counters.retransmits++;
    window.markSent(upTo);
    this.retries.sent();

    const route = qp.route!;
    const position = packet - message.first;
    const start = position * mtu;
    if (message.fetches) {
      // A READ that is sent again asks only for what is still missing.
      const frame = fetchPacket(route, wrap24(packet), message, start);
      Bth.set.ackRequest(frame.buffer, route.bthAt, true);
      qp.transmitter.send(frame);
      return true;
    }
    const last = upTo === message.end;
    const length = last ? message.length - start : mtu;
    const opcode = dataOpcode(message.work, position === 0, last);
    const frame = dataPacket(route, opcode, wrap24(packet), message, start, length);
    Bth.set.ackRequest(frame.buffer, route.bthAt, last || (position + 1) % PACKETS_PER_ACK === 0);
    const at = route.payloadAt(opcode);
    qp.transmitter.gatherAndSend(frame, at, message.extents!, start, length, this, packet);
    return true;
  }
}
