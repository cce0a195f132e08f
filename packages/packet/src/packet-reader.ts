import type { Layout } from '@ibkit/codec';
import { tellDcFromRd } from './dc.js';
import { opcodeOf } from './describe-packet.js';
import { Bth, DcAeth, EXTENDED_LAYOUTS, Grh, NEXT_HEADER_IS_BTH, OTHER_BTHS } from './headers.js';
import { describeOpcode, type OpcodeDescription } from './opcodes.js';
import type { Packet } from './packet.js';

/** The field that says where a packet ends. */
export interface LengthField {
  /** How a message leads up to the size: "the LRH says". */
  readonly claim: string;
  readonly offset: number;
}

/** How messages name the headers that are not acronyms. */
const TITLES: Record<string, string> = {
  atomicEth: 'AtomicETH',
  atomicAckEth: 'AtomicAckETH',
  immDt: 'ImmDt',
  cnp: 'CNP body',
  ipv4: 'IPv4 header',
  ipv6: 'IPv6 header',
  udp: 'UDP header',
  flowControl: 'link packet',
};

/** Fills in a `Packet` from front to back. A method that returns false has noted a problem or a cut. */
export class PacketReader {
  // V8 leaves room for more properties in an empty literal, and for none in any other.
  readonly packet = {} as Packet;
  at = 0;
  /** The bytes are a mirror's copy, so only the packet's own lengths tell its size on the wire. */
  isMirrored = false;
  /** What the BTH's opcode means, once it is read and if it is known. */
  private opcode: OpcodeDescription | undefined;

  /** `wireLength` is more than there are bytes if a capture cut them, and infinite if a mirror may have. */
  constructor(
    readonly bytes: Uint8Array,
    readonly wireLength: number = bytes.length,
    private readonly assumeRd = false,
  ) {
    this.packet.layers = [];
  }

  /** Notes a problem, unless there is one already. */
  fail(offset: number, message: string, truncated = false): false {
    this.packet.problem ??= { offset, message, truncated };
    return false;
  }

  header(layout: Layout, name: string = layout.name): boolean {
    const { bytes, at, packet, wireLength } = this;
    const { size } = layout;
    if (at + size > wireLength) {
      const title = TITLES[name] ?? name.toUpperCase();
      const there = Math.max(0, wireLength - at);
      const offset = Math.min(at, wireLength);
      return this.fail(offset, `the ${title} has ${there} of its ${size} bytes`, true);
    }
    if (at + size > bytes.length) {
      packet.cutAt = bytes.length;
      return false;
    }
    (packet as unknown as Record<string, unknown>)[name] = layout.decode(bytes, at);
    packet.layers.push({ name, layout, offset: at });
    this.at = at + size;
    return true;
  }

  /**
   * Reads the BTH and the headers that its opcode calls for, as far as they are there. Returns where
   * the payload starts, or `undefined` if there is no BTH to say so.
   */
  transportHeaders(icrcAt: number): number | undefined {
    const { bytes, at, packet } = this;
    const hasBth = at + Bth.size <= bytes.length;
    let opcode = hasBth ? describeOpcode(Bth.get.opcode(bytes, at)) : undefined;
    const mayBeDc = opcode?.transport === 'rd' && !this.assumeRd;
    const transport = mayBeDc ? tellDcFromRd(bytes, at, icrcAt) : 'rd';
    if (!this.header(transport === 'rd' ? Bth : OTHER_BTHS[transport])) return undefined;
    if (transport !== 'rd') {
      packet.transport = transport;
      opcode = opcodeOf(packet);
    }
    this.opcode = opcode;
    const payloadAt = this.at + (opcode?.headersSize ?? 0);
    for (const name of opcode?.headers ?? []) {
      const layout = name === 'aeth' && transport === 'dc' ? DcAeth : EXTENDED_LAYOUTS[name];
      if (!this.header(layout)) break;
    }
    return payloadAt;
  }

  /**
   * Reads from the BTH through the payload of a packet that, says `field`, ends at `end` with
   * `crcSize` bytes of CRCs. Returns whether that length is possible.
   */
  transport(end: number, crcSize: number, field: LengthField): boolean {
    const { packet } = this;
    const payloadAt = this.transportHeaders(end - crcSize);
    if (payloadAt === undefined)
      return this.#leavesRoom(this.at + Bth.size + crcSize, end, field) && this.reaches(end, field);
    return this.payload(payloadAt, end, packet.bth!.padCount + crcSize, field);
  }

  /**
   * Takes the payload of a packet that, says `field`, ends at `end` with `trailerSize` bytes of
   * padding and CRCs. Returns whether that length is possible.
   */
  payload(at: number, end: number, trailerSize: number, field: LengthField): boolean {
    const { bytes, packet } = this;
    const wireLength = this.isMirrored ? end : this.wireLength;
    if (!this.#leavesRoom(at + trailerSize, end, field)) return false;
    if (at <= bytes.length) {
      packet.payload = bytes.subarray(at, end - trailerSize);
      packet.payloadOffset = at;
    }
    if (at <= wireLength && this.opcode?.transport !== 'dcOrRd')
      packet.payloadLength = Math.min(end - trailerSize, wireLength) - at;
    return this.reaches(end, field);
  }

  /** Whether the packet went on up to `end` on the wire, as `field` says. */
  reaches(end: number, field: LengthField): boolean {
    const { bytes, wireLength } = this;
    if (Math.min(end, wireLength) > bytes.length) this.packet.cutAt = bytes.length;
    if (end <= wireLength) return true;
    return this.fail(wireLength, `${field.claim} ${end} bytes, but ${wireLength} are there`, true);
  }

  #leavesRoom(needed: number, end: number, field: LengthField): boolean {
    if (needed <= end) return true;
    const reason = `${field.claim} ${end} bytes, too few for the headers, padding and CRCs`;
    return this.fail(field.offset, reason);
  }

  checkOpcode(): void {
    if (this.opcode) return;
    const opcode = this.packet.bth?.opcode;
    if (opcode === undefined) return;
    this.fail(this.at, `opcode ${opcode} is unknown; any further headers are in the payload`);
  }

  checkGrh(grhAt: number, icrcEnd: number): void {
    const { nextHeader, payloadLength } = this.packet.grh!;
    if (nextHeader !== NEXT_HEADER_IS_BTH) {
      const reason = `the GRH's next header is ${nextHeader}, where a BTH is ${NEXT_HEADER_IS_BTH}`;
      this.fail(grhAt + Grh.offsetOf('nextHeader'), reason);
    }
    const room = icrcEnd - grhAt - Grh.size;
    if (payloadLength !== room) {
      const reason = `the GRH says that ${payloadLength} bytes follow it, but the LRH leaves ${room}`;
      this.fail(grhAt + Grh.offsetOf('payloadLength'), reason);
    }
  }
}
