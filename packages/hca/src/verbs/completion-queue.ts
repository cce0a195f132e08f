import { CompletionSyndrome } from '@ibkit/prm';
import { CompletionWriter } from '../engine/completion-writer.js';
import { Mlx5CompletionRing } from '../mlx5/adapter-rings.js';
import { Mlx5CompletionPoller } from '../mlx5/driver-rings.js';
import { cqGeometry } from '../mlx5/geometry.js';
import type { Adapter } from './adapter.js';
import { checkRange, VerbsError } from './errors.js';
import { MemoryRegion } from './memory-region.js';
import type { QueuePair } from './queue-pair.js';

/** `success`, or the name of the error completion's syndrome. */
export type CompletionStatus = 'success' | keyof typeof CompletionSyndrome;

/** How a work request ended. */
export interface WorkCompletion {
  /** The request's `id`. */
  readonly id: number;
  readonly status: CompletionStatus;
  readonly operation: 'send' | 'write' | 'read' | 'receive';
  /** The message's length; 0 after an error. */
  readonly length: number;
  readonly qpn: number;
}

const STATUSES = new Map<number, CompletionStatus>([[0, 'success']]);
for (const [name, code] of Object.entries(CompletionSyndrome)) {
  STATUSES.set(code, name as CompletionStatus);
}

const MAX_DEPTH = 2 ** 22;

/** Where the adapter reports work that has ended. */
export class CompletionQueue {
  readonly adapter: Adapter;
  /** @internal */
  readonly writer: CompletionWriter;
  /** @internal Those that report here. */
  readonly queuePairs = new Map<number, QueuePair>();

  readonly #ring: MemoryRegion;
  readonly #poller: Mlx5CompletionPoller;
  #listener: (() => void) | undefined;
  #interruptPending = false;

  /** @internal */
  constructor(adapter: Adapter, depth: number) {
    const geometry = cqGeometry(checkRange('depth', depth, 1, MAX_DEPTH));
    const { clock } = adapter.node.fabric;
    this.adapter = adapter;
    this.#ring = new MemoryRegion(adapter, new Uint8Array(geometry.size));
    this.#poller = new Mlx5CompletionPoller(this.#ring.bytes, geometry);
    const ring = new Mlx5CompletionRing(this.#ring.region, geometry, clock);
    this.writer = new CompletionWriter(ring, () => this.#interrupt());
  }

  /** Takes what has completed so far. Time does not pass: run the clock for that. */
  poll(): WorkCompletion[] {
    const completions: WorkCompletion[] = [];
    for (let cqe = this.#poller.poll(); cqe; cqe = this.#poller.poll()) {
      const { qpn, index, syndrome, byteCount: length } = cqe;
      const request = this.queuePairs.get(qpn)?.retire(cqe.operation === 'receive', index);
      if (!request) continue;
      const { id, operation } = request;
      completions.push({ id, status: STATUSES.get(syndrome)!, operation, length, qpn });
    }
    if (completions.length === 0 && this.writer.overrun) {
      throw new VerbsError(
        'the completion queue overran, and completions were lost; make it deeper',
      );
    }
    return completions;
  }

  /** Calls `listener`, as the clock runs, whenever there is something new to poll. */
  onCompletion(listener: (() => void) | undefined): void {
    this.#listener = listener;
  }

  /** Frees its ring. No queue pair may still report here. */
  destroy(): void {
    if (this.queuePairs.size > 0)
      throw new VerbsError('a queue pair still uses this completion queue');
    this.#listener = undefined;
    this.#ring.deregister();
  }

  #interrupt(): void {
    if (!this.#listener || this.#interruptPending) return;
    this.#interruptPending = true;
    this.adapter.node.fabric.clock.after(0, () => {
      this.#interruptPending = false;
      this.#listener?.();
    });
  }
}
