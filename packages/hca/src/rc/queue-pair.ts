import type { Port } from '@ibkit/fabric';
import { Serial } from '../engine/serial.js';
import { Connection, type ConnectionAttributes, type QpContext } from './connection.js';
import type { Incoming } from './packets.js';
import { ReceiveQueue } from './receive-queue.js';
import { Requester } from './requester.js';
import { Responder } from './responder.js';

/** The adapter's side of a reliable connection: its state, its doorbells and its two halves. */
export class RcQueuePair {
  state: 'init' | 'ready' | 'error' | 'destroyed' = 'init';

  readonly #receives: ReceiveQueue;
  #halves: { remoteLid: number; requester: Requester; responder: Responder } | undefined;
  #doorbellRung = false;
  readonly #fetches = new Serial<void>((_, done) =>
    this.context.rings.fetchSends((ok, works) => {
      if (!ok) this.#fail();
      if (this.state !== 'destroyed') this.#halves!.requester.accept(works);
      done();
    }),
  );

  constructor(private readonly context: QpContext) {
    this.#receives = new ReceiveQueue(context);
    context.engine.queuePairs.set(context.qpn, this);
  }

  connect(attributes: ConnectionAttributes): void {
    const connection = new Connection(this.context, attributes, () => this.#fail());
    this.#halves = {
      remoteLid: attributes.remoteLid,
      requester: new Requester(connection),
      responder: new Responder(connection, this.#receives),
    };
    this.state = 'ready';
  }

  /** The doorbell carries no work: the adapter goes to read it once the driver has returned. */
  ringSendDoorbell(): void {
    if (this.#doorbellRung) return;
    this.#doorbellRung = true;
    this.context.port.node.fabric.clock.after(0, () => {
      this.#doorbellRung = false;
      this.#fetches.push();
    });
  }

  /** Receive WQEs are otherwise read only when a message needs one. */
  receivePosted(): void {
    if (this.state === 'error') this.#receives.flush();
  }

  accepts(port: Port, slid: number): boolean {
    return this.state === 'ready' && port === this.context.port && slid === this.#halves!.remoteLid;
  }

  receive(packet: Incoming, done: () => void): void {
    const { operation } = packet.info;
    const isResponse = operation === 'acknowledge' || operation === 'readResponse';
    if (isResponse) this.#halves!.requester.receive(packet, done);
    else this.#halves!.responder.receive(packet, done);
  }

  destroy(): void {
    this.state = 'destroyed';
    this.#halves?.requester.abandon();
    this.#halves?.responder.stop(true);
    this.context.engine.queuePairs.delete(this.context.qpn);
  }

  #fail(): void {
    if (this.state !== 'ready') return;
    this.state = 'error';
    this.#halves!.responder.stop(false);
    this.#halves!.requester.flush();
    this.#receives.flush();
  }
}
