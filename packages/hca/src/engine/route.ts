import type { Frame, Port } from '@ibkit/fabric';
import { Bth, CRC_SIZE, describeOpcode, Grh, Icrc, LinkNextHeader, Lrh } from '@ibkit/packet';
import { copy } from '../memory/copy.js';
import type { Path } from '../work.js';
import { gidAt, pKeyAt } from './port-tables.js';

export const IP_VERSION = 6;
export const NEXT_HEADER_IS_BTH = 0x1b;

/** The headers that all packets to one queue pair share, written once. */
export class Route {
  readonly bthAt: number;
  /** Where a packet's first extended header goes. */
  readonly headersAt: number;
  readonly #template: Uint8Array;

  constructor(
    readonly port: Port,
    readonly path: Path,
    destQp: number,
    private readonly pKeyIndex: number,
  ) {
    const { dlid, sl = 0, global } = path;
    this.bthAt = Lrh.size + (global ? Grh.size : 0);
    this.headersAt = this.bthAt + Bth.size;
    const template = new Uint8Array(this.headersAt);
    Lrh.encode({ sl, dlid, lnh: global ? LinkNextHeader.global : LinkNextHeader.local }, template);
    if (global) {
      const { dgid, gidIndex = 0, hopLimit = 0, trafficClass = 0, flowLabel = 0 } = global;
      const addresses = { sgid: gidAt(port, gidIndex), dgid };
      const fixed = { ipVersion: IP_VERSION, nextHeader: NEXT_HEADER_IS_BTH };
      Grh.encode({ ...fixed, ...addresses, hopLimit, trafficClass, flowLabel }, template, Lrh.size);
    }
    // With no alternate path, a queue pair is always in the migrated state.
    Bth.encode({ migReq: true, destQp }, template, this.bthAt);
    this.#template = template;
  }

  payloadAt(opcode: number): number {
    return this.headersAt + describeOpcode(opcode)!.headersSize;
  }

  /** A packet that lacks only its lane, its extended headers and its payload. */
  frame(opcode: number, psn: number, payloadLength: number): Frame {
    const { port, path, bthAt } = this;
    const padding = -payloadLength & 3;
    const crcsAt = this.payloadAt(opcode) + payloadLength + padding;
    const frame = port.node.fabric.allocateFrame(crcsAt + CRC_SIZE);
    const bytes = frame.buffer;
    copy(this.#template, 0, bytes, 0, this.headersAt);
    // The subnet manager may change the LID and the P_Key under a live connection.
    Lrh.set.slid(bytes, 0, port.lid | ((path.pathBits ?? 0) & ((1 << port.lmc) - 1)));
    Bth.set.pKey(bytes, bthAt, pKeyAt(port, this.pKeyIndex));
    Lrh.set.packetLength(bytes, 0, (crcsAt + Icrc.size) / 4);
    if (path.global) Grh.set.payloadLength(bytes, Lrh.size, crcsAt + Icrc.size - bthAt);
    Bth.set.opcode(bytes, bthAt, opcode);
    Bth.set.padCount(bytes, bthAt, padding);
    Bth.set.psn(bytes, bthAt, psn);
    for (let at = crcsAt - padding; at < crcsAt; at++) bytes[at] = 0;
    return frame;
  }
}
