import type { Clock } from '@ibkit/fabric';
import {
  connect,
  type MemoryRegion,
  type ProtectionDomain,
  type QueuePair,
  type Segment,
} from '@ibkit/hca';
import type { Histogram } from './histogram.js';
import type { Workload } from './options.js';
import type { Payload } from './payload.js';

/** A host's part in a run. */
export interface Host {
  readonly domain: ProtectionDomain;
  /** The run's payload, registered on this host. */
  readonly source: MemoryRegion;
}

/** What all flows of a run add to. */
export interface Tally {
  posted: number;
  completed: number;
  failed: number;
  corrupted: number;
  verifiedBytes: number;
  lastCompletionNs: number;
  /** Failed requests by their status. */
  readonly errors: Record<string, number>;
  readonly latencies: Histogram;
}

/** What all flows of a run share. */
export interface FlowContext {
  readonly clock: Clock;
  readonly workload: Workload;
  readonly window: number;
  readonly payload: Payload;
  readonly tally: Tally;
}

/** Moves messages from one host's memory to another's, over a connection of its own. */
export class Flow {
  readonly #requester: QueuePair;
  readonly #responder: QueuePair;
  /** The receiver's buffers, one for each message in flight. A request's id is its slot. */
  readonly #buffers: MemoryRegion;
  readonly #slots: { offset: number; postedNs: number }[] = [];
  #posted = 0;
  #ended = 0;
  #broken = false;

  constructor(
    private readonly context: FlowContext,
    private readonly sender: Host,
    receiver: Host,
    private readonly onDone: () => void,
  ) {
    const { workload, window } = context;
    const isSend = workload.operation === 'send';
    const [asking, answering] =
      workload.operation === 'read' ? [receiver, sender] : [sender, receiver];
    this.#buffers = receiver.domain.registerMemory(new Uint8Array(window * workload.size));
    this.#requester = asking.domain.createQueuePair({ sendDepth: window, receiveDepth: 0 });
    this.#responder = answering.domain.createQueuePair({
      sendDepth: 0,
      receiveDepth: isSend ? window : 0,
    });
    connect(this.#requester, this.#responder);
    this.#requester.sendCq.onCompletion(() => this.#pollRequests());
    this.#responder.receiveCq.onCompletion(() => this.#pollReceives());
  }

  start(): void {
    for (let slot = 0; slot < this.context.window; slot++) this.#post(slot);
  }

  #buffer(slot: number): Segment {
    const { size } = this.context.workload;
    return this.#buffers.segment(slot * size, size);
  }

  #post(slot: number): void {
    const { workload, payload, clock, tally } = this.context;
    const { operation, size } = workload;
    const offset = payload.nextOffset();
    const [source, target] = [this.sender.source.segment(offset, size), this.#buffer(slot)];
    const [local, remote] = operation === 'read' ? [target, source] : [source, target];
    if (operation === 'send') this.#responder.postReceive({ id: slot, local: target });
    this.#requester.postSend({ id: slot, operation, local, remote });
    this.#slots[slot] = { offset, postedNs: clock.now };
    this.#posted++;
    tally.posted++;
  }

  #pollReceives(): void {
    for (const { id, status, length } of this.#responder.receiveCq.poll()) {
      if (status === 'success') this.#verify(Number(id), length);
    }
  }

  #pollRequests(): void {
    const { workload, clock, tally } = this.context;
    for (const { id, status, length } of this.#requester.sendCq.poll()) {
      const slot = Number(id);
      this.#ended++;
      tally.lastCompletionNs = clock.now;
      if (status === 'success') {
        tally.completed++;
        tally.latencies.add(clock.now - this.#slots[slot]!.postedNs);
        if (workload.operation !== 'send') this.#verify(slot, length);
      } else {
        tally.failed++;
        tally.errors[status] = (tally.errors[status] ?? 0) + 1;
        this.#broken = true;
      }
      if (!this.#broken && this.#posted < workload.count) this.#post(slot);
    }
    if (this.#ended < this.#posted) return;
    this.#requester.destroy();
    this.#responder.destroy();
    this.#buffers.deregister();
    this.onDone();
  }

  #verify(slot: number, length: number): void {
    const { workload, payload, tally } = this.context;
    const start = slot * workload.size;
    const received = this.#buffers.bytes.subarray(start, start + length);
    if (payload.matches(this.#slots[slot]!.offset, received)) tally.verifiedBytes += length;
    else tally.corrupted++;
    // So that the next message cannot pass on this one's bytes.
    if (this.#posted < workload.count) received.fill(0);
  }
}
