import type { Clock } from '@ibkit/fabric';
import type {
  ConnectionOptions,
  Endpoint,
  MemoryRegion,
  ProtectionDomain,
  QueuePair,
  Segment,
  WorkCompletion,
} from '@ibkit/hca';
import { nameOf } from '../port-name.js';
import { kernelLog } from './kernel-log.js';
import type { Mistake, Workload } from './options.js';
import type { Payload } from './payload.js';
import type { FlowFailure } from './results.js';
import type { Tally } from './tally.js';

/** A host's part in a group of flows. */
export interface Host {
  readonly domain: ProtectionDomain;
  /** The group's payload, registered on this host. */
  readonly source: MemoryRegion;
  /** As its peers learnt it at the start. They go on using it when the host is switched off. */
  readonly lid: number;
}

/** What the flows of a group share. */
export interface FlowContext {
  readonly clock: Clock;
  readonly workload: Workload;
  readonly connection: ConnectionOptions;
  readonly mistake: Mistake | undefined;
  readonly window: number;
  readonly payload: Payload;
  readonly tally: Tally;
  fail(failure: Omit<FlowFailure, 'group'>): void;
}

/** The low byte of a key tells it from the earlier ones of its region. */
const withStaleKey = (segment: Segment): Segment => ({
  ...segment,
  key: (segment.key ^ 0xff) >>> 0,
});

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
  #stopWaiting: (() => void) | undefined;

  constructor(
    private readonly context: FlowContext,
    private readonly sender: Host,
    receiver: Host,
    private readonly onDone: () => void,
  ) {
    const { workload, window, connection } = context;
    const receiveDepth = workload.operation === 'send' ? window : 0;
    const [asking, answering] =
      workload.operation === 'read' ? [receiver, sender] : [sender, receiver];
    this.#buffers = receiver.domain.registerMemory(new Uint8Array(window * workload.size));
    this.#requester = asking.domain.createQueuePair({ sendDepth: window, receiveDepth: 0 });
    this.#responder = answering.domain.createQueuePair({ sendDepth: 0, receiveDepth });
    const [ours, theirs] = [this.#requester.endpoint, this.#responder.endpoint];
    if (ours.lid)
      this.#requester.connect({ ...theirs, lid: theirs.lid || answering.lid }, connection);
    this.#connectResponder({ ...ours, lid: ours.lid || asking.lid });
    this.#requester.sendCq.onCompletion(() => this.#pollRequests());
    this.#responder.receiveCq.onCompletion(() => this.#pollReceives());
  }

  start(): void {
    if (this.#requester.state === 'readyToSend') {
      for (let slot = 0; slot < this.context.window; slot++) this.#post(slot);
    } else {
      this.#break('noLid');
      this.context.clock.after(0, () => this.#end());
    }
  }

  /** One whose host is off holds its receives until the host is back, for the requester's retries. */
  #connectResponder(requester: Endpoint): void {
    const { adapter } = this.#responder.domain;
    const connect = (): void => {
      if (adapter.port.lid === 0) return;
      this.#stopWaiting?.();
      this.#responder.connect(requester, this.context.connection);
    };
    if (adapter.port.lid === 0) {
      this.#responder.modify({
        state: 'init',
        port: adapter.port.number,
        pKeyIndex: 0,
        access: [],
      });
      this.#stopWaiting = adapter.onEvent(connect);
    } else connect();
  }

  #post(slot: number): void {
    const { workload, mistake, payload, clock, tally } = this.context;
    const { operation, size } = workload;
    const offset = payload.nextOffset();
    const source = this.sender.source.segment(offset, size);
    const target = this.#buffers.segment(slot * size, mistake === 'shortReceive' ? size - 1 : size);
    const [local, remote] = operation === 'read' ? [target, source] : [source, target];
    if (operation === 'send' && mistake !== 'noReceive') {
      this.#responder.postReceive({ id: slot, local: target });
    }
    this.#requester.postSend({
      id: slot,
      operation,
      local: mistake === 'badLocalKey' ? withStaleKey(local) : local,
      remote:
        operation === 'send'
          ? undefined
          : mistake === 'badRemoteKey'
            ? withStaleKey(remote)
            : remote,
    });
    this.#slots[slot] = { offset, postedNs: clock.now };
    this.#posted++;
    tally.post(clock.now);
  }

  #pollReceives(): void {
    for (const { id, status, length } of this.#responder.receiveCq.poll()) {
      if (status === 'success') this.#verify(id as number, length);
    }
  }

  #pollRequests(): void {
    const { workload, clock, tally } = this.context;
    for (const { id, status, length, cqe } of this.#requester.sendCq.poll()) {
      const slot = id as number;
      this.#ended++;
      tally.end(status, this.#slots[slot]!.postedNs, clock.now);
      if (status !== 'success') this.#break(status, cqe);
      else if (workload.operation !== 'send') this.#verify(slot, length);
      if (!this.#broken && this.#posted < workload.count) this.#post(slot);
    }
    if (this.#ended === this.#posted) this.#end();
  }

  #verify(slot: number, length: number): void {
    const { workload, payload, tally } = this.context;
    const start = slot * workload.size;
    const received = this.#buffers.bytes.subarray(start, start + length);
    tally.compare(length, payload.matches(this.#slots[slot]!.offset, received));
    // So that the next message cannot pass on this one's bytes.
    if (this.#posted < workload.count) received.fill(0);
  }

  #break(status: FlowFailure['status'], cqe?: WorkCompletion['cqe']): void {
    if (this.#broken) return;
    this.#broken = true;
    const { adapter } = this.#requester.domain;
    const timeNs = this.context.clock.now;
    this.context.fail({
      requester: nameOf(adapter.port),
      responder: nameOf(this.#responder.domain.adapter.port),
      status,
      timeNs: Math.round(timeNs),
      log: cqe ? kernelLog(adapter, cqe, timeNs) : [],
    });
  }

  #end(): void {
    this.#stopWaiting?.();
    this.#requester.destroy();
    this.#responder.destroy();
    this.#buffers.deregister();
    this.onDone();
  }
}
