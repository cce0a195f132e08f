import { Aeth, Opcode, rnrDelayNs, Syndrome } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { PacketSource } from '../engine/transmitter.js';
import { transfer } from '../memory/dma.js';
import { totalLength } from '../memory/keys.js';
import { MAX_MESSAGE_SIZE, type SendWork } from '../work.js';
import type { Connection } from './connection.js';
import {
  EXTENDED_HEADER_AT,
  type Incoming,
  opcodeOf,
  PSN_WINDOW,
  packetCount,
  psnDistance,
  wrap24,
} from './packets.js';
import { Retries } from './retries.js';
import { type Message, SendWindow } from './send-window.js';

/** A long message asks for an ACK this often, so that its timeout sees progress. */
const PACKETS_PER_ACK = 32;

const FATAL_NAKS = new Map<number, number>([
  [Syndrome.invalidRequest, CompletionSyndrome.remoteInvalidRequest],
  [Syndrome.remoteAccessError, CompletionSyndrome.remoteAccess],
  [Syndrome.remoteOperationalError, CompletionSyndrome.remoteOperation],
]);

/** The half of a queue pair that turns send WQEs into requests, and responses into completions. */
export class Requester implements PacketSource {
  inLine = false;
  #flushing = false;
  readonly #window: SendWindow;
  readonly #retries: Retries;

  constructor(private readonly connection: Connection) {
    const { context, attributes, transmitter } = connection;
    this.#window = new SendWindow(attributes.sendPsn);
    const resend = (): void => {
      this.#window.rewind();
      transmitter.wake(this);
    };
    const { clock } = context.port.node.fabric;
    this.#retries = new Retries(clock, attributes, resend, (syndrome) => this.#failHead(syndrome));
  }

  accept(works: readonly SendWork[]): void {
    for (const work of works) this.#window.add(this.#prepare(work));
    if (this.#flushing) this.flush();
    else this.#carryOn();
  }

  /** Completes all work, now and from now on, as flushed. */
  flush(): void {
    this.#flushing = true;
    this.#retries.stop();
    while (this.#window.head) this.#complete(this.#window.removeHead(), CompletionSyndrome.flushed);
  }

  /** Drops all work with no completion. */
  abandon(): void {
    while (this.#window.head) this.#window.removeHead();
    this.flush();
  }

  sendNext(): boolean {
    const window = this.#window;
    const message = window.upcoming;
    if (!message || message.syndrome || this.#retries.paused) return false;
    const { connection } = this;
    const { mtu, maxOutstandingReads } = connection.attributes;
    const { operation, remoteAddress, remoteKey } = message.work;
    const isRead = operation === 'read';
    const packet = window.next;
    const upTo = isRead ? message.end : packet + 1;
    if (upTo - window.oldest > PSN_WINDOW) return false;
    if (isRead && window.outstandingReads >= maxOutstandingReads) return false;

    if (packet < window.fresh) connection.context.engine.counters.retransmits++;
    window.markSent(upTo);
    this.#retries.sent();

    const position = packet - message.first;
    const [start, last] = [position * mtu, upTo === message.end];
    const left = message.length - start;
    // A READ that is sent again asks only for what is still missing.
    const reth =
      isRead || (operation === 'write' && position === 0)
        ? {
            virtualAddress: BigInt.asUintN(64, remoteAddress + BigInt(start)),
            rKey: remoteKey,
            dmaLength: left,
          }
        : undefined;
    const opcode = isRead ? Opcode.rcReadRequest : opcodeOf(operation!, position === 0, last);
    const ackRequest = last || (position + 1) % PACKETS_PER_ACK === 0;
    const payload = isRead
      ? undefined
      : { extents: message.extents, start, length: Math.min(left, mtu) };
    connection.transmitter.send(
      connection.headers(opcode, wrap24(packet), ackRequest, reth),
      payload,
      () => {
        message.syndrome = CompletionSyndrome.localProtection;
        this.#carryOn();
      },
    );
    return true;
  }

  receive(response: Incoming, done: () => void): void {
    const window = this.#window;
    const packet = window.oldest + psnDistance(response.psn, window.oldest);
    const isAwaited = packet >= window.oldest && packet < window.fresh;
    if (isAwaited && response.info.operation === 'acknowledge') {
      this.#receiveAcknowledge(packet, Aeth.get.syndrome(response.bytes, EXTENDED_HEADER_AT));
    } else if (isAwaited && this.#acknowledgeBefore(packet)) {
      this.#receiveData(packet, response, () => {
        this.#carryOn();
        done();
      });
      return;
    }
    this.#carryOn();
    done();
  }

  #prepare(work: SendWork): Message {
    const { context, attributes } = this.connection;
    const access = work.operation === 'read' ? 'localWrite' : undefined;
    const extents = context.engine.keys.resolve(work.segments, context.domain, access);
    const length = totalLength(work.segments);
    let syndrome = 0;
    if (!work.operation) syndrome = CompletionSyndrome.localQpOperation;
    else if (length > MAX_MESSAGE_SIZE) syndrome = CompletionSyndrome.localLength;
    else if (!extents) syndrome = CompletionSyndrome.localProtection;
    const first = this.#window.end;
    const end = first + packetCount(length, attributes.mtu);
    return { work, extents: extents ?? [], length, first, end, syndrome };
  }

  #receiveAcknowledge(packet: number, syndrome: number): void {
    const isAck = syndrome <= Syndrome.ack;
    if (!this.#acknowledgeBefore(isAck ? packet + 1 : packet) || isAck) return;
    const rnrDelay = rnrDelayNs(syndrome);
    if (rnrDelay !== undefined) this.#retries.receiverNotReady(rnrDelay);
    else if (syndrome === Syndrome.psnSequenceError) this.#retries.sawGap();
    else this.#failHead(FATAL_NAKS.get(syndrome) ?? CompletionSyndrome.badResponse);
  }

  /** Any response implies that all before it arrived. False if a READ's data shows a gap. */
  #acknowledgeBefore(packet: number): boolean {
    const window = this.#window;
    while (window.oldest < packet) {
      const { work, end } = window.head!;
      if (work.operation === 'read') {
        this.#retries.sawGap();
        return false;
      }
      this.#acknowledge(Math.min(packet, end));
    }
    return true;
  }

  #acknowledge(upTo: number): void {
    const window = this.#window;
    const message = window.acknowledge(upTo);
    if (message?.work.signaled) this.#complete(message, 0);
    this.#retries.progressed(window.oldest < window.next);
  }

  #receiveData(packet: number, response: Incoming, done: () => void): void {
    const { work, extents, length: total, first } = this.#window.head!;
    const { mtu } = this.connection.attributes;
    const start = (packet - first) * mtu;
    const length = Math.min(mtu, total - start);
    if (work.operation !== 'read' || response.payloadLength !== length) {
      this.#failHead(CompletionSyndrome.badResponse);
      done();
      return;
    }
    transfer('write', { extents, start, length }, response.bytes, response.payloadAt, (ok) => {
      if (!ok) this.#failHead(CompletionSyndrome.localProtection);
      if (!this.#flushing) this.#acknowledge(packet + 1);
      done();
    });
  }

  #carryOn(): void {
    const { head, upcoming } = this.#window;
    if (head?.syndrome) this.#failHead(head.syndrome);
    else if (upcoming) this.connection.transmitter.wake(this);
  }

  #failHead(syndrome: number): void {
    if (!this.#window.head) return;
    this.#complete(this.#window.removeHead(), syndrome);
    this.connection.fail();
  }

  #complete({ work: { index, operation }, length }: Message, syndrome: number): void {
    const { qpn, sendCompletions } = this.connection.context;
    sendCompletions.push({ qpn, index, operation, syndrome, byteCount: syndrome ? 0 : length });
  }
}
