import { Fifo } from '@ibkit/fabric';
import { CompletionSyndrome } from '@ibkit/prm';
import type { SendReader } from '../families/family.js';
import { Completion, type SendWork } from '../work.js';
import type { CompletionWriter } from './completion-writer.js';
import type { QpContext } from './qp-context.js';

/** The WQEs that the adapter has read from a send ring, and that no requester has begun. */
export class SendQueue {
  readonly #waiting = new Fifo<SendWork>();
  #fetching = false;
  #rungAgain = false;

  constructor(
    private readonly qp: QpContext,
    private readonly reader: SendReader,
    private readonly completions: CompletionWriter,
  ) {}

  /** The work that may begin now. */
  get next(): SendWork | undefined {
    return this.qp.state === 'readyToSend' ? this.#waiting.at(0) : undefined;
  }

  take(): SendWork {
    return this.#waiting.shift()!;
  }

  /** The doorbell carries no work: the adapter goes to read it once the driver has returned. */
  doorbell(bytes: Uint8Array): void {
    this.reader.doorbell?.(bytes);
    this.#rungAgain = true;
    if (!this.#fetching) this.#fetchSoon();
  }

  /** Success is silent unless the work asked, or the queue pair asks for all. */
  complete(work: SendWork, syndrome: number, byteCount = 0): void {
    if (!syndrome && !work.signaled && !this.qp.setup.signalAll) return;
    const completion = new Completion(this.qp.qpn, work.tag, true);
    completion.opcode = work.wqeOpcode;
    completion.syndrome = syndrome;
    completion.byteCount = byteCount;
    this.completions.push(completion);
  }

  flush(): void {
    while (this.#waiting.size > 0) this.complete(this.take(), CompletionSyndrome.flushed);
  }

  #fetchSoon(): void {
    this.#fetching = true;
    this.qp.engine.clock.after(0, () => {
      this.#rungAgain = false;
      if (this.qp.alive) this.reader.fetch(this.#waiting, (ok) => this.#fetched(ok));
    });
  }

  #fetched(ok: boolean): void {
    const { qp } = this;
    if (!qp.alive) return;
    if (this.#rungAgain) this.#fetchSoon();
    else this.#fetching = false;
    if (!ok) qp.fail('queuePairFatal');
    if (qp.state === 'error' || qp.state === 'sendQueueError') this.flush();
    else qp.requester?.wake();
  }
}
