import type { Layout } from '@ibkit/codec';
import { Bth, EXTENDED_LAYOUTS, Grh, NEXT_HEADER_IS_BTH } from './headers.js';
import { describeOpcode } from './opcodes.js';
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
  ipv6: 'IPv6 header',
  udp: 'UDP header',
  flowControl: 'link packet',
};

/** Fills in a `Packet` from front to back. A method that returns false has noted why. */
export class PacketReader {
  readonly packet: Packet = { layers: [] };
  at = 0;

  constructor(readonly bytes: Uint8Array) {}

  /** Notes a problem, unless there is one already. */
  fail(offset: number, message: string, truncated = false): false {
    this.packet.problem ??= { offset, message, truncated };
    return false;
  }

  header(layout: Layout, name: string = layout.name): boolean {
    const { bytes, at, packet } = this;
    const { size } = layout;
    if (at + size > bytes.length) {
      const title = TITLES[name] ?? name.toUpperCase();
      return this.fail(at, `the ${title} has ${bytes.length - at} of its ${size} bytes`, true);
    }
    (packet as unknown as Record<string, unknown>)[name] = layout.decode(bytes, at);
    packet.layers.push({ name, layout, offset: at });
    this.at = at + size;
    return true;
  }

  /** Reads the BTH and the headers that its opcode calls for. */
  transportHeaders(): boolean {
    if (!this.header(Bth)) return false;
    for (const name of describeOpcode(this.packet.bth!.opcode)?.headers ?? []) {
      if (!this.header(EXTENDED_LAYOUTS[name])) return false;
    }
    return true;
  }

  /**
   * Takes the payload of a packet that, says `field`, ends at `end` with `trailerSize` bytes of
   * padding and CRCs. Returns whether all of the packet is there.
   */
  payload(end: number, trailerSize: number, field: LengthField): boolean {
    const { bytes, at, packet } = this;
    if (end - trailerSize < at) {
      const reason = `${field.claim} ${end} bytes, too few for the headers, padding and CRCs`;
      return this.fail(field.offset, reason);
    }
    packet.payload = bytes.subarray(at, end - trailerSize);
    packet.payloadOffset = at;
    if (end <= bytes.length) return true;
    const reason = `${field.claim} ${end} bytes, but ${bytes.length} are there`;
    return this.fail(bytes.length, reason, true);
  }

  checkOpcode(): void {
    const { opcode } = this.packet.bth!;
    if (describeOpcode(opcode)) return;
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
