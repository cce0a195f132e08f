import { ArgumentError, checkKeys, type KeyTable, printable } from '@ibkit/codec';
import {
  LINK_TYPE_NUMBERS,
  MAX_PACKET_SIZE,
  NS_PER_SECOND,
  type Timestamp,
  type UnitWriter,
} from './container.js';
import type { CaptureFormat } from './detect.js';
import { erfHeaderSize, writeErfHeader } from './erf.js';
import type { LinkType } from './packet.js';
import { pcapWriter } from './pcap.js';
import { pcapngWriter } from './pcapng-writer.js';

/** The kind of file to write. By default it is what `ibdump` writes. */
export interface CaptureOptions {
  /** `pcap` unless given. */
  readonly format?: CaptureFormat | undefined;
  /** `infiniband` unless given. */
  readonly linkType?: LinkType | undefined;
  /** Of pcap and pcapng; `little` unless given. */
  readonly byteOrder?: 'little' | 'big' | undefined;
  /** Of pcap's own timestamps; `microseconds` unless given. All others have nanoseconds. */
  readonly precision?: 'microseconds' | 'nanoseconds' | undefined;
}

const CHOICES = {
  format: ['pcap', 'pcapng', 'erf'],
  linkType: ['infiniband', 'infinibandLink', 'ethernet', 'linuxCooked', 'linuxCooked2', 'rawIp'],
  byteOrder: ['little', 'big'],
  precision: ['microseconds', 'nanoseconds'],
} satisfies KeyTable<CaptureOptions>;

function checkOptions(options: CaptureOptions): void {
  checkKeys('CaptureWriter', options, CHOICES);
  for (const [key, choices] of Object.entries(CHOICES)) {
    const value = options[key as keyof CaptureOptions];
    if (value === undefined || choices.includes(value)) continue;
    throw new ArgumentError(
      printable(`CaptureWriter: ${key} is one of ${choices.join(', ')}, not "${value}"`),
    );
  }
}

const CHUNK_SIZE = 1 << 20;
const MOST_FRAMING = 64;

const BARE: UnitWriter = {
  fileHeader: new Uint8Array(0),
  headerSize: 0,
  wrap: (_, at, length) => at + length,
};

const isNative = (linkType: LinkType): linkType is 'infiniband' | 'infinibandLink' =>
  linkType === 'infiniband' || linkType === 'infinibandLink';

/** Writes a capture that Wireshark opens with no settings changed. InfiniBand goes in ERF records. */
export class CaptureWriter {
  readonly #sink: (piece: Uint8Array) => void;
  readonly #linkType: LinkType;
  readonly #inErf: boolean;
  readonly #container: UnitWriter;
  readonly #chunk = new Uint8Array(CHUNK_SIZE);
  #used: number;

  /** `sink` gets the file piece by piece. It must use or copy each piece before it returns. */
  constructor(sink: (piece: Uint8Array) => void, options: CaptureOptions = {}) {
    checkOptions(options);
    const { format = 'pcap', linkType = 'infiniband', byteOrder = 'little', precision } = options;
    if (format === 'erf' && !isNative(linkType) && linkType !== 'ethernet') {
      throw new ArgumentError(`an ERF file cannot hold ${linkType} packets`);
    }
    const number = LINK_TYPE_NUMBERS[isNative(linkType) ? 'erf' : linkType];
    this.#sink = sink;
    this.#linkType = linkType;
    this.#inErf = format === 'erf' || isNative(linkType);
    if (format === 'pcap')
      this.#container = pcapWriter(number, byteOrder, precision === 'nanoseconds');
    else this.#container = format === 'pcapng' ? pcapngWriter(number, byteOrder) : BARE;
    this.#chunk.set(this.#container.fileHeader);
    this.#used = this.#container.fileHeader.length;
  }

  /**
   * Adds a packet. `timeNs` counts from 1970. A capture of InfiniBand can hold both data packets and
   * link packets, which `linkType` tells apart.
   */
  write(packet: Uint8Array, timeNs: number | bigint, linkType: LinkType = this.#linkType): void {
    if (linkType !== this.#linkType && !(isNative(linkType) && isNative(this.#linkType))) {
      throw new ArgumentError(`a capture of ${this.#linkType} cannot hold ${linkType} packets`);
    }
    if (packet.length > MAX_PACKET_SIZE)
      throw new ArgumentError(`a packet may have ${MAX_PACKET_SIZE} bytes at most`);
    if (this.#used + packet.length + MOST_FRAMING > CHUNK_SIZE) this.flush();
    const time = split(timeNs);
    const recordAt = this.#used + this.#container.headerSize;
    const erfSize = this.#inErf ? erfHeaderSize(linkType) : 0;
    if (this.#inErf) writeErfHeader(this.#chunk, recordAt, linkType, packet.length, time);
    this.#chunk.set(packet, recordAt + erfSize);
    this.#used = this.#container.wrap(this.#chunk, this.#used, erfSize + packet.length, time);
  }

  /** Hands over what is still buffered. After it, the pieces so far make a whole file. */
  flush(): void {
    const piece = this.#chunk.subarray(0, this.#used);
    // First, so that a piece is never handed over twice, however the sink ends.
    this.#used = 0;
    if (piece.length > 0) this.#sink(piece);
  }
}

function split(timeNs: number | bigint): Timestamp {
  if (typeof timeNs === 'bigint') {
    return { seconds: Number(timeNs / NS_PER_SECOND), nanoseconds: Number(timeNs % NS_PER_SECOND) };
  }
  const whole = Math.round(timeNs);
  return { seconds: Math.floor(whole / 1e9), nanoseconds: whole % 1e9 };
}
