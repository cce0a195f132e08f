// A chain of WQEs. The doorbell describes the first, and each describes the one after it.

import { Fifo } from '@ibkit/fabric';
import { arbel } from '@ibkit/prm';
import { copy } from '../../memory/copy.js';
import { Serial } from '../../serial.js';
import { type QueuePairType, SendWork } from '../../work.js';
import type { SendFormat, SendReader, SendWriter } from '../family.js';
import {
  COUNTER_MASK,
  powerOfTwoFrom,
  RECORD_SIZE,
  type RingMemory,
  type RingPlace,
} from '../ring.js';
import { opcodeOf, UNIT, WQE_SCRATCH } from '../segments.js';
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
  readonly #record = new Uint8Array(RECORD_SIZE);

  constructor(
    private readonly ring: RingPlace,
    private readonly qpn: number,
    private readonly type: QueuePairType,
  ) {}

  doorbell(bytes: Uint8Array): void {
    this.#doorbells.push(SendDoorbell.decode(bytes));
  }

  fetch(into: Fifo<SendWork>, done: (ok: boolean) => void): void {
    const { ring } = this;
    ring.read(ring.recordAt, this.#record, RECORD_SIZE, (ok) => {
      const posted = (QpDoorbellRecord.get.counter(this.#record) - this.#count) & COUNTER_MASK;
      if (!ok || posted > ring.slots) return done(false);
      const first = posted > 0 ? this.#takeDoorbell() : undefined;
      if (first) this.#follow(first, posted, into, done);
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
    done: (ok: boolean) => void,
  ): void {
    const { ring } = this;
    const wqe = new Uint8Array(ring.stride);
    let next = first;
    let left = count;
    // Through a queue, so that reads which end at once do not deepen the stack.
    const reads = new Serial<void>((_, readEnded) =>
      ring.read(ring.offsetOf(next.slot), wqe, wqe.length, (ok) => {
        if (!ok) return done(false);
        into.push(this.#parse(next, wqe));
        this.#count = (this.#count + 1) & COUNTER_MASK;
        if (--left === 0) return done(true);
        next = this.#linkOf(wqe, next.slot);
        reads.push();
        readEnded();
      }),
    );
    reads.push();
  }

  #parse({ slot, opcode, size, fence }: Descriptor, wqe: Uint8Array): SendWork {
    const work = new SendWork();
    work.tag = addressOf(this.ring, slot);
    work.wqeOpcode = opcode;
    work.fence = fence;
    const fits = size > 0 && size <= wqe.length;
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
  shape: (type, depth, dataSize) => ({
    slots: powerOfTwoFrom(depth),
    stride: Math.max(WQE_ALIGNMENT, powerOfTwoFrom(largestWqe(type, dataSize))),
    slotsPerTransfer: 1,
    slotsPerBind: 1,
  }),
  writer: (ring, qpn, type) => new Writer(ring, qpn, type),
  reader: (ring, qpn, type) => new Reader(ring, qpn, type),
};
