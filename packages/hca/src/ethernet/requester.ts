import { CompletionSyndrome } from '@ibkit/prm';
import type { QpContext } from '../engine/qp-context.js';
import { Dma, type DmaClient } from '../memory/dma.js';
import { Message } from '../transport/message.js';
import type { Requester } from '../transport/transports.js';
import { applyOffloads, MAX_LSO_SIZE } from './offloads.js';

/** Gathers each WQE's Ethernet frame, applies its offloads, and gives the result to the sink. */
export class EthernetRequester implements Requester, DmaClient {
  readonly psn = 0;
  readonly #dma = new Dma();
  #message: Message | undefined = undefined;
  #frame: Uint8Array | undefined = undefined;

  constructor(private readonly qp: QpContext) {}

  get isIdle(): boolean {
    return !this.#message;
  }

  wake(): void {
    this.qp.engine.clock.after(0, () => this.#sendNext());
  }

  stop(flush: boolean): void {
    const work = this.#message?.work;
    this.#message = undefined;
    if (work && flush) this.qp.sends.complete(work, CompletionSyndrome.flushed);
  }

  transferred(ok: boolean): void {
    const { qp } = this;
    const [message, gathered] = [this.#message, this.#frame!];
    this.#message = this.#frame = undefined;
    this.wake();
    if (!message) return;
    const frames = ok
      ? applyOffloads(gathered, message.work.offloads!)
      : CompletionSyndrome.localProtection;
    message.finish(qp, typeof frames === 'number' ? frames : 0);
    if (typeof frames !== 'number')
      for (const frame of frames) qp.setup.sink?.(frame, qp.engine.clock.now);
  }

  #sendNext(): void {
    const { qp } = this;
    if (this.#frame || !qp.alive) return;
    if (!qp.sends.next) {
      qp.requesterIdle();
      return;
    }
    const message = new Message(qp.sends.take(), qp);
    if (message.length > MAX_LSO_SIZE) message.syndrome ||= CompletionSyndrome.localLength;
    if (message.sendsNothing) {
      message.finishLocally(qp);
      this.wake();
      return;
    }
    this.#message = message;
    this.#frame = new Uint8Array(message.length);
    this.#dma.begin(this).move('read', message.extents!, 0, message.length, this.#frame, 0).end();
  }
}
