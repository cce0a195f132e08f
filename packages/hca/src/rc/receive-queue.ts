import { CompletionSyndrome } from '@ibkit/prm';
import { Serial } from '../engine/serial.js';
import type { Completion, ReceiveWork } from '../work.js';
import type { QpContext } from './connection.js';

/** Hands out receive WQEs and completes them, both in the order they were posted. */
export class ReceiveQueue {
  readonly #steps = new Serial<(done: () => void) => void>((step, done) => step(done));
  /** The WQE that the message under way has taken. */
  #taken: ReceiveWork | undefined;

  constructor(private readonly context: QpContext) {}

  take(then: (ok: boolean, work?: ReceiveWork) => void): void {
    this.#steps.push((done) =>
      this.context.rings.fetchReceive((ok, work) => {
        this.#taken = work;
        then(ok, work);
        done();
      }),
    );
  }

  /** Completes the WQE that was taken, if any. */
  complete(syndrome: number, byteCount = 0, source?: Completion['source']): void {
    if (!this.#taken) return;
    const { qpn, receiveCompletions } = this.context;
    const { index } = this.#taken;
    this.#taken = undefined;
    receiveCompletions.push({ qpn, index, operation: 'receive', syndrome, byteCount, source });
  }

  /** Completes every WQE posted so far as flushed. */
  flush(): void {
    this.#steps.push((done) => {
      this.complete(CompletionSyndrome.flushed);
      this.context.rings.fetchReceive((_, work) => {
        this.#taken = work;
        if (work) this.flush();
        done();
      });
    });
  }
}
