import type { Frame, Port } from '@ibkit/fabric';
import {
  Bth,
  CRC_SIZE,
  describeOpcode,
  Grh,
  LinkNextHeader,
  Lrh,
  MAX_UNICAST_LID,
  type OpcodeDescription,
} from '@ibkit/packet';
import { Dma } from '../memory/dma.js';
import { ATOMIC_SIZE } from '../work.js';
import { isGrhFor } from './port-tables.js';
import { IP_VERSION, NEXT_HEADER_IS_BTH } from './route.js';

/**
 * The packet that an adapter is working on. There is one at a time, which is what makes atomics
 * atomic, so one object serves for all. Whoever is given it must call `done`, now or later.
 */
export class Arrival {
  port!: Port;
  frame!: Frame;
  bytes!: Uint8Array;
  opcode = 0;
  /** `undefined` for a reserved opcode. */
  info: OpcodeDescription | undefined = undefined;
  psn = 0;
  hasGrh = false;
  isMulticast = false;
  bthAt = 0;
  /** Where the first extended header is. */
  headersAt = 0;
  payloadAt = 0;
  payloadLength = 0;
  /** The adapter, or one of the queue pairs that it was for, has thrown the packet away. */
  isDropped = false;

  readonly dma: Dma = new Dma();
  /** Holds an atomic's value on its way to or from host memory. */
  readonly operand: Uint8Array = new Uint8Array(ATOMIC_SIZE);

  constructor(readonly done: () => void) {}

  get ackRequest(): boolean {
    return Bth.get.ackRequest(this.bytes, this.bthAt);
  }

  /** Takes the place of `done` for a packet that is thrown away. */
  drop(): void {
    this.isDropped = true;
    this.done();
  }

  /** False unless it is a sound transport packet for this port (IBA 9.6.1). */
  load(port: Port, frame: Frame): boolean {
    const bytes = frame.buffer;
    const lnh = Lrh.get.lnh(bytes);
    const dlid = Lrh.get.dlid(bytes);
    this.isDropped = false;
    this.port = port;
    this.frame = frame;
    this.bytes = bytes;
    this.hasGrh = lnh === LinkNextHeader.global;
    this.isMulticast = dlid > MAX_UNICAST_LID;
    if (!this.hasGrh && (lnh !== LinkNextHeader.local || this.isMulticast)) return false;
    if (!this.isMulticast && !port.hasLid(dlid)) return false;

    const bthAt = Lrh.size + (this.hasGrh ? Grh.size : 0);
    this.bthAt = bthAt;
    this.opcode = Bth.get.opcode(bytes, bthAt);
    this.info = describeOpcode(this.opcode);
    this.psn = Bth.get.psn(bytes, bthAt);
    this.headersAt = bthAt + Bth.size;
    this.payloadAt = this.headersAt + (this.info?.headersSize ?? 0);
    this.payloadLength = frame.length - CRC_SIZE - Bth.get.padCount(bytes, bthAt) - this.payloadAt;
    return (
      this.payloadLength >= 0 &&
      Bth.get.transportVersion(bytes, bthAt) === 0 &&
      (!this.hasGrh || this.#hasSoundGrh()) &&
      frame.hasValidIcrc()
    );
  }

  #hasSoundGrh(): boolean {
    const { bytes } = this;
    return (
      Grh.get.ipVersion(bytes, Lrh.size) === IP_VERSION &&
      Grh.get.nextHeader(bytes, Lrh.size) === NEXT_HEADER_IS_BTH &&
      (this.isMulticast || isGrhFor(this.port, bytes))
    );
  }
}
