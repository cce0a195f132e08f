// The driver's end of the rings: plain stores to, and loads from, its own memory.
import { mlx5 } from '@ibkit/prm';
import type { Segment } from '../memory/keys.js';
import type { Completion, SendOperation, SendWork } from '../work.js';
import { decodeCqe } from './cqe.js';
import {
  COUNTER_MASK,
  type CqGeometry,
  cqeOffset,
  ownerBit,
  type QpGeometry,
  receiveOffset,
  SEGMENT_SIZE,
  sendOffset,
} from './geometry.js';
import { encodeDataSegment, encodeSendWqe } from './wqe.js';

const { Cqe, CqDoorbellRecord, CqeOpcode, QpDoorbellRecord } = mlx5;

const END_OF_LIST: Segment = { address: 0n, length: 0, key: mlx5.END_OF_LIST_KEY };

/** The caller sees to it that the rings have room. */
export class Mlx5WorkPoster {
  /** The indexes that the next WQEs will have. */
  sendIndex = 0;
  receiveIndex = 0;

  constructor(
    private readonly memory: Uint8Array,
    private readonly geometry: QpGeometry,
    private readonly qpn: number,
  ) {}

  postSend(work: SendWork & { operation: SendOperation }): void {
    const { memory, geometry } = this;
    const offsetOf = (segment: number): number => sendOffset(geometry, work.index, segment);
    const blocks = encodeSendWqe(work, this.qpn, memory, offsetOf);
    this.sendIndex = (this.sendIndex + blocks) & COUNTER_MASK;
    QpDoorbellRecord.set.sendCounter(memory, geometry.doorbellAt, this.sendIndex);
  }

  postReceive(segments: readonly Segment[]): void {
    const { memory, geometry } = this;
    const at = receiveOffset(geometry, this.receiveIndex);
    const count = Math.min(segments.length + 1, geometry.receiveStride / SEGMENT_SIZE);
    for (let i = 0; i < count; i++) {
      encodeDataSegment(segments[i] ?? END_OF_LIST, memory, at + i * SEGMENT_SIZE);
    }
    this.receiveIndex = (this.receiveIndex + 1) & COUNTER_MASK;
    QpDoorbellRecord.set.receiveCounter(memory, geometry.doorbellAt, this.receiveIndex);
  }
}

export class Mlx5CompletionPoller {
  #polled = 0;

  constructor(
    private readonly memory: Uint8Array,
    private readonly geometry: CqGeometry,
  ) {
    for (let i = 0; i < geometry.entries; i++) {
      Cqe.set.opcode(memory, cqeOffset(geometry, i), CqeOpcode.invalid);
    }
  }

  poll(): Completion | undefined {
    const { memory, geometry } = this;
    const at = cqeOffset(geometry, this.#polled);
    const isNew =
      Cqe.get.opcode(memory, at) !== CqeOpcode.invalid &&
      Cqe.get.owner(memory, at) === ownerBit(geometry, this.#polled);
    if (!isNew) return undefined;
    CqDoorbellRecord.set.consumerCounter(memory, geometry.doorbellAt, ++this.#polled & 0xffffff);
    return decodeCqe(memory, at);
  }
}
