import type { Clock } from '@ibkit/fabric';
import { CompletionSyndrome } from '@ibkit/prm';
import { Dma, type DmaClient } from '../memory/dma.js';
import { Message } from '../transport/message.js';
import type { Owner, Requester } from '../transport/queue-pair.js';
import { applyOffloads, MAX_LSO_SIZE } from '../wire/offloads.js';
import type { FrameSink } from './face.js';

/** Gathers each WQE's Ethernet frame, applies its offloads, and gives the result to the sink. */
export class RawRequester implements Requester, DmaClient {
  readonly psn = 0;
  #message: Message | undefined = undefined;
  #frame: Uint8Array | undefined = undefined;

  constructor(
    private readonly qp: Owner,
    private readonly clock: Clock,
    private readonly sink: FrameSink | undefined,
  ) {}

  get isIdle(): boolean {
    return !this.#message;
  }

  handleWork(): void {
    this.clock.after(0, () => this.#sendNext());
  }

  stop(flush: boolean): void {
    const work = this.#message?.work;
    this.#message = undefined;
    if (work && flush) this.qp.completeSend(work, CompletionSyndrome.flushed);
  }

  transferred(ok: boolean): void {
    const { qp } = this;
    const [message, gathered] = [this.#message, this.#frame!];
    this.#message = this.#frame = undefined;
    this.handleWork();
    if (!message) return;
    const frames = ok
      ? applyOffloads(gathered, message.work.offloads!)
      : CompletionSyndrome.localProtection;
    message.finish(qp, typeof frames === 'number' ? frames : 0);
    if (typeof frames !== 'number') for (const frame of frames) this.sink?.(frame, this.clock.now);
  }

  #sendNext(): void {
    const { qp } = this;
    if (this.#frame || !qp.alive) return;
    if (!qp.nextSend) {
      qp.requesterIdle();
      return;
    }
    const message = new Message(qp.takeSend(), qp);
    if (message.length > MAX_LSO_SIZE) message.syndrome ||= CompletionSyndrome.localLength;
    if (message.sendsNothing) {
      message.finishLocally(qp);
      this.handleWork();
      return;
    }
    this.#message = message;
    this.#frame = new Uint8Array(message.length);
    const result = Dma.begin()
      .move('read', message.extents!, 0, message.length, this.#frame, 0)
      .end(this);
    if (result !== 'pending') this.transferred(result);
  }
}
