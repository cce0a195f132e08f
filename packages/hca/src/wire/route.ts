import type { Fabric, Frame, Port } from '@ibkit/fabric';
import {
  Bth,
  bthOffset,
  CRC_SIZE,
  describeOpcode,
  Grh,
  Icrc,
  LinkNextHeader,
  Lrh,
} from '@ibkit/packet';
import type { Path } from '../common/work.js';
import { copy } from '../memory/copy.js';
import type { Extent } from '../memory/region.js';
import { gidAt, pKeyAt } from './port-tables.js';

export const IP_VERSION = 6;
export const NEXT_HEADER_IS_BTH = 0x1b;

/** A packet on its way out. The transmitter gathers its payload, and gives it a lane. */
export class Departure {
  /** The payload is `start` bytes into these. `undefined` if the frame is complete as it is. */
  extents: Extent | undefined = undefined;
  start = 0;
  /** How its source will know it, once it has left. */
  ticket = 0;

  constructor(
    readonly route: Route,
    readonly frame: Frame,
    readonly payloadAt: number,
    readonly payloadLength: number,
  ) {}

  carry(extents: Extent, start: number, ticket: number): this {
    this.extents = extents;
    this.start = start;
    this.ticket = ticket;
    return this;
  }
}

/** The way to one queue pair. It stamps packets from a template of their LRH, GRH and BTH. */
export class Route {
  readonly #template: Uint8Array;
  // What the template now says. A run of middle packets differs only in the PSN.
  #opcode = -1;
  #payloadLength = 0;
  #slid = 0;
  #pKey = 0;
  #payloadAt = 0;

  readonly sl: number;
  readonly dlid: number;
  readonly bthAt: number;
  readonly #pathBits: number;

  constructor(
    readonly port: Port,
    private readonly frames: Pick<Fabric, 'allocateFrame'>,
    { dlid, sl = 0, pathBits = 0, global }: Path,
    destQp: number,
    private readonly pKeyIndex: number,
  ) {
    const template = new Uint8Array(Lrh.size + (global ? Grh.size : 0) + Bth.size);
    Lrh.encode({ sl, dlid, lnh: global ? LinkNextHeader.global : LinkNextHeader.local }, template);
    if (global) {
      const { dgid, gidIndex = 0, hopLimit = 0, trafficClass = 0, flowLabel = 0 } = global;
      const addresses = { sgid: gidAt(port, gidIndex), dgid };
      const fixed = { ipVersion: IP_VERSION, nextHeader: NEXT_HEADER_IS_BTH };
      Grh.encode({ ...fixed, ...addresses, hopLimit, trafficClass, flowLabel }, template, Lrh.size);
    }
    this.#template = template;
    this.sl = sl;
    this.dlid = dlid;
    this.bthAt = bthOffset(template);
    this.#pathBits = pathBits;
    // With no alternate path, a queue pair is always in the migrated state.
    Bth.encode({ migReq: true, destQp }, template, this.bthAt);
  }

  /** Where a packet's first extended header goes. */
  get headersAt(): number {
    return this.bthAt + Bth.size;
  }

  /** A packet that lacks only its lane, its extended headers and its payload. */
  packet(opcode: number, psn: number, payloadLength: number): Departure {
    const { port } = this;
    // The subnet manager may change the LID and the P_Key under a live connection.
    const slid = port.lid | (this.#pathBits & ((1 << port.lmc) - 1));
    const pKey = pKeyAt(port, this.pKeyIndex);
    if (
      opcode !== this.#opcode ||
      payloadLength !== this.#payloadLength ||
      slid !== this.#slid ||
      pKey !== this.#pKey
    )
      this.#editTemplate(opcode, payloadLength, slid, pKey);

    const paddingAt = this.#payloadAt + payloadLength;
    const crcsAt = paddingAt + (-payloadLength & 3);
    const frame = this.frames.allocateFrame(crcsAt + CRC_SIZE);
    const bytes = frame.buffer;
    copy(this.#template, 0, bytes, 0, this.headersAt);
    Bth.set.psn(bytes, this.bthAt, psn);
    for (let at = paddingAt; at < crcsAt; at++) bytes[at] = 0;
    return new Departure(this, frame, this.#payloadAt, payloadLength);
  }

  #editTemplate(opcode: number, payloadLength: number, slid: number, pKey: number): void {
    const { bthAt } = this;
    const template = this.#template;
    this.#opcode = opcode;
    this.#payloadLength = payloadLength;
    this.#slid = slid;
    this.#pKey = pKey;
    this.#payloadAt = this.headersAt + describeOpcode(opcode)!.headersSize;
    const padding = -payloadLength & 3;
    const icrcEnd = this.#payloadAt + payloadLength + padding + Icrc.size;
    Lrh.set.slid(template, 0, slid);
    Lrh.set.packetLength(template, 0, icrcEnd / 4);
    if (bthAt > Lrh.size) Grh.set.payloadLength(template, Lrh.size, icrcEnd - bthAt);
    Bth.set.opcode(template, bthAt, opcode);
    Bth.set.padCount(template, bthAt, padding);
    Bth.set.pKey(template, bthAt, pKey);
  }
}
