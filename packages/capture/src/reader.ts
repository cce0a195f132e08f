import {
  ERF_INFINIBAND,
  ErfExtension,
  ErfHeader,
  FRACTIONS_PER_SECOND,
  MAX_RECORD_SIZE,
} from './erf.js';
import {
  BIG_ENDIAN,
  LINK_TYPE_ERF,
  LITTLE_ENDIAN,
  MICROSECOND_MAGIC,
  NANOSECOND_MAGIC,
  type PcapLayouts,
} from './pcap.js';

/** One InfiniBand packet of a capture. */
export interface CapturedPacket {
  /** The frame number, as Wireshark counts: from 1, other kinds of record included. */
  readonly index: number;
  /** Since 1970. */
  readonly timeNs: bigint;
  /** From the LRH on. It may share the memory of the piece that it came in. */
  readonly bytes: Uint8Array;
  /** More than the length of `bytes` if the capture kept only the packet's start. */
  readonly wireLength: number;
}

/** A capture that cannot be read further. */
export class CaptureError extends Error {
  override readonly name = 'CaptureError';

  constructor(
    /** The byte of the file at which the trouble starts. */
    readonly offset: number,
    reason: string,
  ) {
    super(`byte ${offset}: ${reason}`);
  }
}

/** Reads a pcap file of ERF records, given in pieces of any size, in constant memory. */
export class CaptureReader {
  #layouts: PcapLayouts | undefined;
  #unread: Uint8Array = new Uint8Array(0);
  #offset = 0;
  #frames = 0;

  /** `onPacket` is called for each packet as soon as all of it has been pushed. */
  constructor(private readonly onPacket: (packet: CapturedPacket) => void) {}

  /** Takes the next piece of the file. Throws a `CaptureError` after the packets that were sound. */
  push(piece: Uint8Array): void {
    let bytes = piece;
    if (this.#unread.length > 0) {
      bytes = new Uint8Array(this.#unread.length + piece.length);
      bytes.set(this.#unread);
      bytes.set(piece, this.#unread.length);
    }
    let at = 0;
    for (;;) {
      const size = this.#layouts ? this.#record(this.#layouts, bytes, at) : this.#header(bytes);
      if (size === 0) break;
      at += size;
      this.#offset += size;
    }
    this.#unread = new Uint8Array(bytes.subarray(at));
  }

  /** Says that the file is over. Throws a `CaptureError` if it stops inside a header or record. */
  end(): void {
    if (!this.#layouts) throw new CaptureError(0, 'the file is too short to be a capture');
    if (this.#unread.length > 0) {
      throw new CaptureError(this.#offset, `the file is cut off inside frame ${this.#frames + 1}`);
    }
  }

  /** Returns the bytes that it took, or 0 if it needs more; so does `#record`. */
  #header(bytes: Uint8Array): number {
    if (bytes.length < LITTLE_ENDIAN.FileHeader.size) return 0;
    const layouts = [LITTLE_ENDIAN, BIG_ENDIAN].find(({ FileHeader }) =>
      [MICROSECOND_MAGIC, NANOSECOND_MAGIC].includes(FileHeader.get.magic(bytes)),
    );
    if (!layouts) throw new CaptureError(0, 'not a pcap file: its magic number is missing');
    const linkType = layouts.FileHeader.get.linkType(bytes);
    if (linkType !== LINK_TYPE_ERF) {
      const reason = `link type ${linkType} is not ERF (${LINK_TYPE_ERF}), which holds InfiniBand`;
      throw new CaptureError(layouts.FileHeader.offsetOf('linkType'), reason);
    }
    this.#layouts = layouts;
    return layouts.FileHeader.size;
  }

  #record({ RecordHeader }: PcapLayouts, bytes: Uint8Array, at: number): number {
    if (at + RecordHeader.size > bytes.length) return 0;
    const length = RecordHeader.get.capturedLength(bytes, at);
    if (length < ErfHeader.size || length > MAX_RECORD_SIZE) {
      const reason = `frame ${this.#frames + 1} claims ${length} bytes, which no ERF record has`;
      throw new CaptureError(this.#offset, reason);
    }
    const start = at + RecordHeader.size;
    if (start + length > bytes.length) return 0;
    this.#erf(bytes.subarray(start, start + length), ++this.#frames);
    return RecordHeader.size + length;
  }

  #erf(record: Uint8Array, index: number): void {
    const { type, seconds, fraction, wireLength, extended } = ErfHeader.decode(record);
    if (type !== ERF_INFINIBAND) return;
    let at = ErfHeader.size;
    for (let more = extended; more; at += ErfExtension.size) {
      if (at + ErfExtension.size > record.length) {
        throw new CaptureError(this.#offset, `frame ${index} ends inside an ERF extension header`);
      }
      more = ErfExtension.get.extended(record, at);
    }
    const nanoseconds = Math.round((fraction / FRACTIONS_PER_SECOND) * 1e9);
    const timeNs = BigInt(seconds) * 1_000_000_000n + BigInt(nanoseconds);
    this.onPacket({ index, timeNs, bytes: record.subarray(at, at + wireLength), wireLength });
  }
}
