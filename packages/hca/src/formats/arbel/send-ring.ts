// A chain of WQEs. The doorbell describes the first, and each describes the one after it.

import { Fifo } from '@ibkit/fabric';
import { arbel } from '@ibkit/prm';
import { powerOfTwoFrom, type QueuePairType, SendWork } from '../../common/work.js';
import { copy } from '../../memory/copy.js';
import { Dma, type DmaResult } from '../../memory/dma.js';
import type { Done } from '../../memory/region.js';
import type { SendFormat, SendReader, SendWriter } from '../family.js';
import { COUNTER_MASK, type RingMemory, type RingPlace } from '../ring.js';
import { MAX_WQE_SIZE, opcodeOf, UNIT, WQE_SCRATCH } from '../segments.js';
import { addressOf, Resource, slotAt, WQE_ALIGNMENT } from './addresses.js';
import { largestWqe, readWqe, writeWqe } from './wqe.js';

const { NextSegment, QpDoorbellRecord, SendDoorbell } = arbel;

const DOORBELL = new Uint8Array(SendDoorbell.size);

class Writer implements SendWriter {
  #count = 0;

  constructor(
    private readonly ring: RingMemory,
    private readonly qpn: number,
    private readonly type: QueuePairType,
  ) {}

  post(work: SendWork): Uint8Array {
    const { ring, qpn } = this;
    const wqeCounter = this.#count;
    const size = writeWqe(work, this.type, WQE_SCRATCH);
    copy(WQE_SCRATCH, 0, ring.bytes, ring.offsetOf(wqeCounter), size);
    work.tag = addressOf(ring, wqeCounter);

    const [opcode, ds, fence] = [opcodeOf(work), size / UNIT, work.fence];
    NextSegment.encode(
      { nextOpcode: opcode, nextAddress: work.tag, nextDs: ds, nextFence: fence, always1: 1 },
      ring.bytes,
      ring.offsetOf(wqeCounter - 1),
    );
    this.#count = (wqeCounter + 1) & COUNTER_MASK;
    const record = { counter: this.#count, resource: Resource.sendQueue, qpn };
    QpDoorbellRecord.encode(record, ring.bytes, ring.recordAt);
    return SendDoorbell.encode({ opcode, fence, wqeCounter, wqeCount: 1, ds, qpn }, DOORBELL);
  }
}

/** What a doorbell or a link says of a WQE. A size of 0 makes it malformed. */
interface Descriptor {
  readonly slot: number;
  readonly opcode: number;
  readonly size: number;
  readonly fence: boolean;
}

class Reader implements SendReader {
  #count = 0;
  readonly #doorbells = new Fifo<ReturnType<typeof SendDoorbell.decode>>();

  constructor(
    private readonly ring: RingPlace,
    private readonly qpn: number,
    private readonly type: QueuePairType,
  ) {}

  doorbell(bytes: Uint8Array): void {
    this.#doorbells.push(SendDoorbell.decode(bytes));
  }

  fetch(into: Fifo<SendWork>, scratch: Uint8Array, done: Done): void {
    const { ring } = this;
    ring.readRecord(scratch, (ok) => {
      const posted = (QpDoorbellRecord.get.counter(scratch) - this.#count) & COUNTER_MASK;
      if (!ok || posted > ring.slots) return done(false);
      const first = posted > 0 ? this.#takeDoorbell() : undefined;
      if (first) this.#follow(first, posted, into, scratch, done);
      else done(true);
    });
  }

  /** Skips those for WQEs that links have led to already. */
  #takeDoorbell(): Descriptor | undefined {
    for (let bell = this.#doorbells.shift(); bell; bell = this.#doorbells.shift()) {
      const ahead = ((bell.wqeCounter - this.#count) << 16) >> 16;
      if (ahead < 0) continue;
      const size = ahead === 0 && bell.qpn === this.qpn ? bell.ds * UNIT : 0;
      return { slot: this.#count, opcode: bell.opcode, size, fence: bell.fence };
    }
    return undefined;
  }

  #follow(
    first: Descriptor,
    count: number,
    into: Fifo<SendWork>,
    wqe: Uint8Array,
    done: Done,
  ): void {
    const { ring } = this;
    let next = first;
    let left = count;
    const read = (): DmaResult => {
      const dma = Dma.begin();
      ring.read(ring.offsetOf(next.slot), wqe, ring.stride, dma.expect());
      return dma.end(client);
    };
    const client = {
      transferred: (result: DmaResult): void => {
        for (let ok = result; ok !== 'pending'; ok = read()) {
          if (ok) {
            into.push(this.#parse(next, wqe));
            this.#count = (this.#count + 1) & COUNTER_MASK;
            next = this.#linkOf(wqe, next.slot);
          }
          if (!ok || --left === 0) {
            done(ok);
            return;
          }
        }
      },
    };
    client.transferred(read());
  }

  #parse({ slot, opcode, size, fence }: Descriptor, wqe: Uint8Array): SendWork {
    const work = new SendWork();
    work.tag = addressOf(this.ring, slot);
    work.wqeOpcode = opcode;
    work.fence = fence;
    const fits = size > 0 && size <= this.ring.stride;
    if (fits) copy(wqe, 0, WQE_SCRATCH, 0, size);
    if (!fits || !readWqe(work, this.type, WQE_SCRATCH, size)) work.operation = undefined;
    return work;
  }

  /** A link that leads nowhere is blamed on the next WQE in the ring. */
  #linkOf(wqe: Uint8Array, from: number): Descriptor {
    const { nextOpcode: opcode, nextAddress, nextDs, nextFence: fence } = NextSegment.decode(wqe);
    const slot = nextDs > 0 ? slotAt(this.ring, nextAddress) : -1;
    if (slot < 0) return { slot: from + 1, opcode, size: 0, fence };
    return { slot, opcode, size: nextDs * UNIT, fence };
  }
}

export const SEND: SendFormat = {
  mostStride: powerOfTwoFrom(MAX_WQE_SIZE),
  shape: (type, depth, dataSize) => ({
    slots: powerOfTwoFrom(depth),
    stride: Math.max(WQE_ALIGNMENT, powerOfTwoFrom(largestWqe(type, dataSize))),
    slotsPerTransfer: 1,
    slotsPerBind: 1,
  }),
  writer: (ring, qpn, type) => new Writer(ring, qpn, type),
  reader: (ring, qpn, type) => new Reader(ring, qpn, type),
};
