import { type Port, pKeysMatch } from '@ibkit/fabric';
import { Bth, Lrh } from '@ibkit/packet';
import type { SendReader } from '../families/family.js';
import { Inbox } from '../transport/inbox.js';
import { type Requester, type Responder, TRANSPORTS } from '../transport/transports.js';
import type { QueuePairType } from '../work.js';
import type { Arrival } from './arrival.js';
import { BLANK_ATTRIBUTES, type QueuePairAttributes, type QueuePairState } from './attributes.js';
import type { CompletionWriter } from './completion-writer.js';
import type { Engine } from './engine.js';
import { pKeyAt } from './port-tables.js';
import type { ReceiveQueue } from './receive-queue.js';
import { Route } from './route.js';
import { SendQueue } from './send-queue.js';
import type { Transmitter } from './transmitter.js';

/** What can happen to a queue pair without a completion to say so. */
export type QueuePairEventType =
  | 'queuePairFatal'
  | 'queuePairRequestError'
  | 'queuePairAccessError'
  | 'communicationEstablished'
  | 'sendQueueDrained'
  | 'lastWqeReached';

/** Takes a raw packet queue pair's Ethernet frames, which have no FCS, and may keep them. */
export type FrameSink = (frame: Uint8Array, timeNs: number) => void;

/** What a queue pair is made with. */
export interface QpSetup {
  readonly qpn: number;
  readonly type: QueuePairType;
  readonly domain: number;
  readonly signalAll: boolean;
  readonly sendReader: SendReader;
  readonly receives: ReceiveQueue;
  /** That of a shared receive queue may differ. */
  readonly receiveDomain: number;
  readonly sendCompletions: CompletionWriter;
  readonly receiveCompletions: CompletionWriter;
  readonly sink: FrameSink | undefined;
  readonly raise: (event: QueuePairEventType) => void;
}

/** The adapter's side of a queue pair, from one reset to the next: its state and its two halves. */
export class QpContext {
  readonly qpn: number;
  readonly domain: number;
  readonly sends: SendQueue;
  readonly inbox: Inbox;

  /** False after a reset or its destruction, which accesses to host memory may outlast. */
  alive = true;
  state: QueuePairState = 'reset';
  attributes: QueuePairAttributes = BLANK_ATTRIBUTES;
  port: Port | undefined = undefined;
  /** To its peer, if it is connected. */
  route: Route | undefined = undefined;
  requester: Requester | undefined = undefined;
  responder: Responder | undefined = undefined;
  #announcesDrain = false;
  #established = false;

  constructor(
    readonly engine: Engine,
    readonly setup: QpSetup,
  ) {
    this.qpn = setup.qpn;
    this.domain = setup.domain;
    this.sends = new SendQueue(this, setup.sendReader, setup.sendCompletions);
    this.inbox = new Inbox(this);
    engine.queuePairs.set(this.qpn, this);
  }

  get isReceiving(): boolean {
    return this.alive && this.responder !== undefined && this.state !== 'error';
  }

  /** That of a connected queue pair. */
  get transmitter(): Transmitter {
    return this.engine.transmitter(this.port!, this.attributes.path.sl);
  }

  /** The driver has checked that the transition is legal, and has what it needs. */
  modify(
    state: QueuePairState,
    changes: Partial<QueuePairAttributes>,
    announcesDrain = false,
  ): void {
    if (state === 'error') {
      this.fail();
      return;
    }
    const attributes = Object.assign({ ...BLANK_ATTRIBUTES }, this.attributes, changes);
    const { path, remoteQpn, pKeyIndex } = attributes;
    const transport = TRANSPORTS[this.setup.type];
    this.attributes = attributes;
    this.port = this.engine.node.port(attributes.port)!;
    if (changes.path || (this.route && (changes.port || changes.pKeyIndex !== undefined)))
      this.route = new Route(this.port, path, remoteQpn, pKeyIndex);
    if (state !== this.state) this.#announcesDrain = announcesDrain;
    this.state = state;
    if (state === 'readyToReceive') this.responder = transport.responder(this);
    if (state === 'readyToSend') this.requester ??= transport.requester(this);
    this.requester?.wake();
  }

  /** The requester has finished all that it began. */
  requesterIdle(): void {
    if (!this.#announcesDrain) return;
    this.#announcesDrain = false;
    this.setup.raise('sendQueueDrained');
  }

  /** Whether the packet is this queue pair's to handle (IBA 9.6.1). */
  accepts(packet: Arrival): boolean {
    if (!this.isReceiving || packet.port !== this.port) return false;
    if (packet.opcode >> 5 !== TRANSPORTS[this.setup.type].opcodeClass) return false;
    const pKey = Bth.get.pKey(packet.bytes, packet.bthAt);
    if (!pKeysMatch(pKey, pKeyAt(packet.port, this.attributes.pKeyIndex))) {
      packet.port.reportBadPKey(packet.frame);
      return false;
    }
    return !this.route || Lrh.get.slid(packet.bytes) === this.route.path.dlid;
  }

  receive(packet: Arrival): void {
    const operation = packet.info?.operation;
    if (
      operation === 'acknowledge' ||
      operation === 'readResponse' ||
      operation === 'atomicAcknowledge'
    ) {
      if (this.requester?.receive) this.requester.receive(packet);
      else packet.drop();
      return;
    }
    if (this.state === 'readyToReceive' && this.route && !this.#established) {
      this.#established = true;
      this.setup.raise('communicationEstablished');
    }
    this.responder!.receive(packet);
  }

  /** A send has completed with an error. Only RC takes the receive queue down with it. */
  sendFailed(): void {
    if (this.setup.type === 'rc') this.fail();
    else this.#stopSending('sendQueueError');
  }

  /** Goes to the error state, and flushes both queues. */
  fail(event?: QueuePairEventType): void {
    if (!this.alive || this.state === 'error') return;
    if (event) this.setup.raise(event);
    this.#stopSending('error');
    this.inbox.flush();
    if (this.setup.receives.srqn !== undefined) this.setup.raise('lastWqeReached');
  }

  /** Drops all work with no completion. */
  destroy(): void {
    this.alive = false;
    this.requester?.stop(false);
    this.inbox.abandon();
    this.engine.queuePairs.delete(this.qpn);
  }

  #stopSending(state: QueuePairState): void {
    this.state = state;
    this.#announcesDrain = false;
    this.requester?.stop(true);
    this.sends.flush();
  }
}
