import { Deth, Opcode } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { QpContext } from '../../engine/qp-context.js';
import { Route } from '../../engine/route.js';
import type { PacketSource } from '../../engine/transmitter.js';
import { Message } from '../message.js';
import { packetCount, wrap24 } from '../psn.js';
import { dataOpcode, dataPacket } from '../requests.js';
import type { Requester } from '../transports.js';

const UC = Opcode.ucSendOnly - Opcode.rcSendOnly;
const UD = Opcode.udSendOnly - Opcode.rcSendOnly;
/** A Q_Key with its high bit set stands for the queue pair's own. */
const CONTROLLED_Q_KEY = 2 ** 31;

/** Sends UC and UD messages one after another. Each is complete once its last packet has left. */
export class UnreliableRequester implements Requester, PacketSource {
  inLine = false;
  #message: Message | undefined = undefined;
  /** Counted from the first PSN on without wrapping. It is also each packet's ticket. */
  #next: number;

  constructor(private readonly qp: QpContext) {
    this.#next = qp.attributes.sendPsn;
  }

  get psn(): number {
    return wrap24(this.#next);
  }

  get isIdle(): boolean {
    return !this.#message;
  }

  wake(): void {
    const { qp } = this;
    const work = this.#message?.work ?? qp.sends.next;
    if (!work) qp.requesterIdle();
    else qp.engine.transmitter(qp.port!, (work.destination ?? qp.attributes).path.sl).wake(this);
  }

  stop(flush: boolean): void {
    const work = this.#message?.work;
    this.#message = undefined;
    if (work && flush) this.qp.sends.complete(work, CompletionSyndrome.flushed);
  }

  takeTurn(): void {
    const { qp } = this;
    if (!this.#message) {
      if (!qp.alive || !qp.sends.next) return;
      this.#begin(new Message(qp.sends.take(), qp));
    }
    if (this.#message && this.#next === this.#message.end) return;
    if (this.#message) this.#send(this.#message);
    this.wake();
  }

  departed(ok: boolean, packet: number): void {
    const message = this.#message;
    if (!message || packet < message.first || (ok && packet + 1 < message.end)) return;
    this.#message = undefined;
    message.finish(this.qp, ok ? 0 : CompletionSyndrome.localProtection);
    this.wake();
  }

  #begin(message: Message): void {
    if (message.sendsNothing) {
      message.finishLocally(this.qp);
      return;
    }
    const packets = this.qp.route ? packetCount(message.length, this.qp.attributes.mtu) : 1;
    message.first = this.#next;
    message.end = this.#next + packets;
    this.#message = message;
  }

  #send(message: Message): void {
    const { qp } = this;
    const { work } = message;
    const { destination } = work;
    const { mtu, pKeyIndex, qKey: ownQKey } = qp.attributes;
    const route = qp.route ?? new Route(qp.port!, destination!.path, destination!.qpn, pKeyIndex);
    const packet = this.#next++;
    const start = (packet - message.first) * mtu;
    const last = this.#next === message.end;
    const length = last ? message.length - start : mtu;
    const opcode = dataOpcode(work, start === 0, last) + (destination ? UD : UC);
    const frame = dataPacket(route, opcode, wrap24(packet), message, start, length);
    if (destination) {
      const qKey = destination.qKey >= CONTROLLED_Q_KEY ? ownQKey : destination.qKey;
      Deth.encode({ qKey, srcQp: qp.qpn }, frame.buffer, route.headersAt);
    }
    qp.engine
      .transmitter(route.port, route.path.sl)
      .gatherAndSend(frame, route.payloadAt(opcode), message.extents!, start, length, this, packet);
  }
}
