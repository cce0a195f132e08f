import { ERF_INFINIBAND, ErfHeader, FRACTIONS_PER_SECOND, MAX_RECORD_SIZE } from './erf.js';
import { LINK_TYPE_ERF, LITTLE_ENDIAN, MICROSECOND_MAGIC } from './pcap.js';

const { FileHeader, RecordHeader } = LITTLE_ENDIAN;
const CHUNK_SIZE = 1 << 20;

/** Writes InfiniBand packets as ERF records in a pcap file, as `ibdump` does. */
export class CaptureWriter {
  readonly #chunk = new Uint8Array(CHUNK_SIZE);
  #used = FileHeader.size;

  /** `sink` gets the file piece by piece. It must use or copy each piece before it returns. */
  constructor(private readonly sink: (piece: Uint8Array) => void) {
    const header = {
      magic: MICROSECOND_MAGIC,
      majorVersion: 2,
      minorVersion: 4,
      snapLength: MAX_RECORD_SIZE,
      linkType: LINK_TYPE_ERF,
    };
    FileHeader.encode(header, this.#chunk);
  }

  /** Adds a packet, from its LRH through its VCRC. `timeNs` counts from 1970. */
  write(packet: Uint8Array, timeNs: number | bigint): void {
    const exact = typeof timeNs === 'bigint';
    const nanoseconds = exact ? Number(timeNs % 1_000_000_000n) : Math.round(timeNs) % 1e9;
    const seconds = exact ? Number(timeNs / 1_000_000_000n) : Math.floor(Math.round(timeNs) / 1e9);
    const length = ErfHeader.size + packet.length;
    if (this.#used + RecordHeader.size + length > CHUNK_SIZE) this.flush();

    const erfAt = this.#used + RecordHeader.size;
    const erf = {
      seconds,
      fraction: Math.ceil((nanoseconds / 1e9) * FRACTIONS_PER_SECOND),
      type: ERF_INFINIBAND,
      varyingLength: true,
      recordLength: length,
      wireLength: packet.length,
    };
    ErfHeader.encode(erf, this.#chunk, erfAt);
    const subseconds = Math.floor(nanoseconds / 1000);
    const record = { seconds, subseconds, capturedLength: length, originalLength: length };
    RecordHeader.encode(record, this.#chunk, this.#used);
    this.#chunk.set(packet, erfAt + ErfHeader.size);
    this.#used = erfAt + length;
  }

  /** Hands over what is still buffered. After it, the pieces so far make a whole file. */
  flush(): void {
    if (this.#used > 0) this.sink(this.#chunk.subarray(0, this.#used));
    this.#used = 0;
  }
}
