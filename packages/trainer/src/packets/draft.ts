import { MadHeader, MgmtClass } from '@ibkit/mad';
import { Bth, CRC_SIZE, Grh, Icrc, Ipv6, icrc, Lrh, type Packet, Vcrc, vcrc } from '@ibkit/packet';
import { prbs } from '../prbs.js';
import type { Section } from '../properties/property.js';
import { BEHAVIORS, HEADERS, MAX_PAYLOAD, type PacketBehaviors } from './properties.js';

export const WORD = 4;

const PRBS_PAYLOAD = prbs(MAX_PAYLOAD);

/** A packet that is being put together: its headers' bytes, its payload and how to send it. */
export class Draft {
  behaviors: PacketBehaviors = BEHAVIORS.defaults();
  /** The programmed payload, which may be longer or shorter than `IGP_PayloadSize`. */
  data: Uint8Array = new Uint8Array(0);
  /** In words, where it is not what the headers and the payload add up to. */
  realLength: number | undefined = undefined;
  /** The bytes that it was read from, until it is changed. */
  original: Uint8Array | undefined = undefined;
  /** The properties that were set by hand, and so no longer follow the payload. */
  pinned = new Set<string>();
  /** How it began, which decides its defaults whatever has been set since. */
  origin: { opcode: number; isLidRouted: boolean } = { opcode: 0, isLidRouted: false };
  /** By the names of their layouts, in wire order. */
  readonly headers = new Map<string, Uint8Array>();

  constructor(names: readonly string[]) {
    for (const name of names)
      this.headers.set(name, new Uint8Array(HEADERS.get(name)!.layout.size));
  }

  /** Takes what `parsePacket` could read. Whatever follows the last whole header is payload. */
  static of(bytes: Uint8Array, parsed: Packet): Draft {
    const layers = parsed.layers.filter(({ name }) => HEADERS.has(name));
    const draft = new Draft(layers.length > 0 ? layers.map(({ name }) => name) : [Lrh.name]);
    let at = 0;
    for (const header of draft.headers.values()) {
      header.set(bytes.subarray(at, at + header.length));
      at += header.length;
    }
    const end = Math.max(at, bytes.length - draft.#crcSize - (parsed.bth?.padCount ?? 0));
    draft.data = new Uint8Array((!parsed.problem && parsed.payload) || bytes.subarray(at, end));
    draft.behaviors.IGP_PayloadSize = draft.data.length;
    draft.behaviors.IGP_AutoCalculatePSN = 0;
    draft.behaviors.IGP_BadICRC = Number(parsed.icrc?.valid === false);
    draft.behaviors.IGP_BadVCRC = Number(parsed.vcrc?.valid === false);
    draft.original = bytes;
    draft.origin = {
      opcode: parsed.bth?.opcode ?? 0,
      isLidRouted: draft.data[MadHeader.offsetOf('mgmtClass')] === MgmtClass.lidRoutedSmp,
    };
    return draft;
  }

  clone(): Draft {
    const copy = new Draft([]);
    for (const [name, header] of this.headers) copy.headers.set(name, header.slice());
    copy.behaviors = { ...this.behaviors };
    copy.data = this.data.slice();
    copy.realLength = this.realLength;
    copy.original = this.original;
    copy.origin = this.origin;
    copy.pinned = new Set(this.pinned);
    return copy;
  }

  sections(): Section[] {
    return [
      { table: BEHAVIORS.table, store: this.behaviors },
      ...Array.from(this.headers, ([name, store]) => ({ table: HEADERS.get(name)!.table, store })),
    ];
  }

  get vl(): number {
    return Lrh.get.vl(this.headers.get(Lrh.name)!);
  }

  /** Its size on the wire, from the LRH through the VCRC. */
  get length(): number {
    if (this.original) return this.original.length;
    if (this.realLength !== undefined) return WORD * this.realLength + Vcrc.size;
    const size = this.behaviors.IGP_PayloadSize;
    let length = size + (-size & 3) + this.#crcSize;
    for (const header of this.headers.values()) length += header.length;
    return length;
  }

  payload(): Uint8Array {
    const size = this.behaviors.IGP_PayloadSize;
    const payload = new Uint8Array(size);
    payload.set((this.behaviors.IGP_UsePRBS ? PRBS_PAYLOAD : this.data).subarray(0, size));
    return payload;
  }

  /** After any change: brings the lengths and the pad count up to date. */
  refresh(): void {
    this.original = undefined;
    const size = this.behaviors.IGP_PayloadSize;
    const covered = this.length - Vcrc.size;
    this.#derive('LRH_PktLen', Lrh.name, covered / WORD);
    this.#derive('GRH_PayLen', Grh.name, Math.max(0, covered - Lrh.size - Grh.size));
    this.#derive('IPv6_PayloadLength', Ipv6.name, size);
    this.#derive('BTH_PadCnt', Bth.name, -size & 3);
  }

  /** From the LRH through the VCRC. */
  bytes(): Uint8Array {
    if (this.original) return this.original;
    const bytes = new Uint8Array(this.length);
    let at = 0;
    for (const part of [...this.headers.values(), this.payload()]) {
      if (at < bytes.length) bytes.set(part.subarray(0, bytes.length - at), at);
      at += part.length;
    }
    if (this.headers.has(Bth.name)) {
      const value = this.behaviors.IGP_BadICRC ? ~icrc(bytes) >>> 0 : icrc(bytes);
      Icrc.set.value(bytes, bytes.length - CRC_SIZE, value);
    }
    const value = this.behaviors.IGP_BadVCRC ? vcrc(bytes) ^ 0xffff : vcrc(bytes);
    Vcrc.set.value(bytes, bytes.length - Vcrc.size, value);
    return bytes;
  }

  get #crcSize(): number {
    return this.headers.has(Bth.name) ? CRC_SIZE : Vcrc.size;
  }

  #derive(property: string, name: string, value: number): void {
    const header = this.headers.get(name);
    if (!header || this.pinned.has(property)) return;
    HEADERS.get(name)!.table.get(property)!.write(header, value);
  }
}
