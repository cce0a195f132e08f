import { type FrameSink, QpContext } from '../engine/qp-context.js';
import { ReceiveQueue } from '../engine/receive-queue.js';
import type { SendShape } from '../families/family.js';
import { dataSize, MAX_WQE_SIZE, UNIT } from '../families/segments.js';
import { invalid } from './errors.js';
import type { QueuePair } from './queue-pair.js';
import type { QueuePairOptions } from './queue-pair-options.js';
import { ReceivePoster } from './receive-poster.js';
import { SendPoster } from './send-poster.js';

export function sendShapeOf({ domain, type, capacity }: QueuePair): SendShape {
  const { sendDepth, maxSegments, maxInlineData } = capacity;
  // A raw packet's inline headers come with its pointers, not in their place.
  const isRaw = type === 'rawPacket';
  const size = isRaw
    ? dataSize(0, maxInlineData) + maxSegments * UNIT
    : dataSize(maxSegments, maxInlineData);
  if (isRaw && size + 2 * UNIT > MAX_WQE_SIZE)
    invalid(`maxInlineData and maxSegments make a WQE of more than ${MAX_WQE_SIZE} bytes`);
  const shape = domain.adapter.formats.send.shape(type, sendDepth, size);
  if (sendDepth * shape.slotsPerTransfer <= shape.slots) return shape;
  return invalid('the send ring is too large: lower sendDepth, maxSegments or maxInlineData');
}

/** A queue pair's rings, which last across resets. */
export class WorkQueues {
  readonly sends: SendPoster;
  readonly receives: ReceivePoster;
  readonly #signalAll: boolean;
  readonly #sink: FrameSink | undefined;

  constructor(
    private readonly qp: QueuePair,
    sendShape: SendShape,
    { signalAll = false, sink }: QueuePairOptions,
  ) {
    const { memory, formats } = qp.domain.adapter;
    const { sendDepth, receiveDepth: depth, maxReceiveSegments: maxSegments } = qp.capacity;
    this.sends = new SendPoster(memory, sendShape, formats.send, sendDepth);
    this.receives =
      qp.sharedReceiveQueue?.poster ??
      new ReceivePoster(memory, formats.receive, qp.qpn, { depth, maxSegments, shared: false });
    this.#signalAll = signalAll;
    this.#sink = sink;
  }

  /** Empties the rings, and gives them to the adapter for a queue pair in the `reset` state. */
  start(): QpContext {
    const { qp, sends, receives } = this;
    const { qpn, type, domain, sharedReceiveQueue: shared } = qp;
    const { adapter } = domain;
    sends.reset(qpn, type);
    if (!shared) receives.reset();
    return new QpContext(adapter.engine, {
      qpn,
      type,
      domain: domain.number,
      signalAll: this.#signalAll,
      sendReader: adapter.formats.send.reader(sends.ring, qpn, type),
      receives: shared?.hardware ?? new ReceiveQueue(receives.ring, adapter.formats.receive),
      receiveDomain: (shared?.domain ?? domain).number,
      sendCompletions: qp.sendCq.writer,
      receiveCompletions: qp.receiveCq.writer,
      sink: this.#sink,
      raise: (type) => adapter.events?.raise({ type, queuePair: qp }),
    });
  }

  free(): void {
    this.sends.ring.free();
    if (!this.qp.sharedReceiveQueue) this.receives.ring.free();
  }
}
