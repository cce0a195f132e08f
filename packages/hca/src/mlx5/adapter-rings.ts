// The adapter's end of the rings. It knows only what it reads from host memory.
import type { Clock } from '@ibkit/fabric';
import { mlx5 } from '@ibkit/prm';
import { transfer } from '../memory/dma.js';
import type { Region, Segment } from '../memory/keys.js';
import type { Completion, CompletionRing, ReceiveWork, SendWork, WorkRings } from '../work.js';
import { encodeCqe } from './cqe.js';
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
import { decodeDataSegment, decodeSendWqe } from './wqe.js';

const { BLOCK_SIZE, Cqe, CqDoorbellRecord, QpDoorbellRecord } = mlx5;

export class Mlx5WorkRings implements WorkRings {
  #sendIndex = 0;
  #receiveIndex = 0;

  constructor(
    private readonly region: Region,
    private readonly geometry: QpGeometry,
    private readonly qpn: number,
  ) {}

  fetchSends(done: (ok: boolean, works: readonly SendWork[]) => void): void {
    const { region, geometry } = this;
    this.#read(geometry.doorbellAt, QpDoorbellRecord.size, (record) => {
      const blocks =
        record && (QpDoorbellRecord.get.sendCounter(record) - this.#sendIndex) & COUNTER_MASK;
      if (blocks === undefined || blocks > geometry.sendBlocks) return done(false, []);
      const ring = { region, offset: geometry.sendAt, length: geometry.sendBlocks * BLOCK_SIZE };
      const start = sendOffset(geometry, this.#sendIndex) - geometry.sendAt;
      const posted = new Uint8Array(blocks * BLOCK_SIZE);
      const wrapping = { extents: [ring, ring], start, length: posted.length };
      transfer('read', wrapping, posted, 0, (ok) => done(ok, ok ? this.#parse(posted) : []));
    });
  }

  fetchReceive(done: (ok: boolean, work?: ReceiveWork) => void): void {
    const { geometry } = this;
    this.#read(geometry.doorbellAt, QpDoorbellRecord.size, (record) => {
      const index = this.#receiveIndex;
      if (!record || QpDoorbellRecord.get.receiveCounter(record) === index) return done(!!record);
      this.#receiveIndex = (index + 1) & COUNTER_MASK;
      this.#read(receiveOffset(geometry, index), geometry.receiveStride, (wqe) => {
        if (wqe) done(true, { index, segments: scatterList(wqe) });
        else done(false);
      });
    });
  }

  #read(offset: number, length: number, done: (bytes: Uint8Array | undefined) => void): void {
    const bytes = new Uint8Array(length);
    this.region.read(offset, bytes, 0, length, (ok) => done(ok ? bytes : undefined));
  }

  #parse(posted: Uint8Array): SendWork[] {
    const works: SendWork[] = [];
    for (let at = 0; at < posted.length; ) {
      const { work, blocks } = decodeSendWqe(posted, at, this.#sendIndex, this.qpn);
      works.push(work);
      at += blocks * BLOCK_SIZE;
      this.#sendIndex = (this.#sendIndex + blocks) & COUNTER_MASK;
    }
    return works;
  }
}

function scatterList(wqe: Uint8Array): Segment[] {
  const segments: Segment[] = [];
  for (let at = 0; at < wqe.length; at += SEGMENT_SIZE) {
    const segment = decodeDataSegment(wqe, at);
    if (segment.key === mlx5.END_OF_LIST_KEY) break;
    segments.push(segment);
  }
  return segments;
}

export class Mlx5CompletionRing implements CompletionRing {
  readonly #buffer = new Uint8Array(Cqe.size);
  #written = 0;
  /** As far as the doorbell record said when it was last read. */
  #polled = 0;

  constructor(
    private readonly region: Region,
    private readonly geometry: CqGeometry,
    private readonly clock: Clock,
  ) {}

  write(completion: Completion, done: (ok: boolean) => void): void {
    if (this.#hasRoom()) {
      this.#store(completion, done);
      return;
    }
    this.region.read(this.geometry.doorbellAt, this.#buffer, 0, CqDoorbellRecord.size, (ok) => {
      const counter = CqDoorbellRecord.get.consumerCounter(this.#buffer);
      if (ok) this.#polled = this.#written - ((this.#written - counter) & 0xffffff);
      if (this.#hasRoom()) this.#store(completion, done);
      else done(false);
    });
  }

  #hasRoom(): boolean {
    return this.#written - this.#polled < this.geometry.entries;
  }

  #store(completion: Completion, done: (ok: boolean) => void): void {
    const count = this.#written++;
    encodeCqe(completion, ownerBit(this.geometry, count), this.clock.now, this.#buffer);
    this.region.write(cqeOffset(this.geometry, count), this.#buffer, 0, Cqe.size, done);
  }
}
