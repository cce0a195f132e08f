import { CRC_SIZE } from '@ibkit/packet';
import { type Block, BlockStore } from './block-store.js';
import { columns, NONE, type Row, Table } from './table.js';

const PAYLOAD_SIZE = 4096;
/** Room for the headers of any packet that has no GRH. */
const HEADERS_SIZE = 64;
const DIFFERENT_PAYLOADS = 2 ** 17;

const { SIZE, PAYLOAD, NEXT_FREE } = columns({ PAYLOAD: 'int', NEXT_FREE: 'int' });

/**
 * The bytes of packets at the largest MTU, without their CRCs, where equal payloads share their
 * memory. A large fabric has gigabytes in its queues, and test traffic repeats itself.
 */
export class PackedPackets {
  readonly #payloads = new BlockStore(PAYLOAD_SIZE, DIFFERENT_PAYLOADS);
  /** Each row goes on with a packet's headers. */
  readonly #table = new Table(SIZE + HEADERS_SIZE / 4, 1023);
  #bytes: Uint8Array = new Uint8Array(0);
  #free: Row = NONE;

  /** Whether a packet of this length is a full payload behind headers that fit. */
  static takes(length: number): boolean {
    return headersSize(length) >= 0 && headersSize(length) <= HEADERS_SIZE;
  }

  pack(packet: Uint8Array, length: number): Row {
    const row = this.#free || this.#table.add();
    const { ints } = this.#table;
    if (this.#bytes.length !== ints.byteLength) this.#bytes = new Uint8Array(ints.buffer);
    const [bytes, at, size] = [this.#bytes, 4 * (row + SIZE), headersSize(length)];
    this.#free = ints[row + NEXT_FREE]!;
    ints[row + PAYLOAD] = this.#payloads.add(packet, size);
    for (let i = 0; i < size; i++) bytes[at + i] = packet[i]!;
    return row;
  }

  /** Writes a packet into `packet`, and forgets it. */
  unpack(row: Row, packet: Uint8Array, length: number): void {
    const { ints } = this.#table;
    const [bytes, at, size] = [this.#bytes, 4 * (row + SIZE), headersSize(length)];
    const payload: Block = ints[row + PAYLOAD]!;
    for (let i = 0; i < size; i++) packet[i] = bytes[at + i]!;
    this.#payloads.copyTo(payload, packet, size);
    this.#payloads.release(payload);
    ints[row + NEXT_FREE] = this.#free;
    this.#free = row;
  }
}

function headersSize(length: number): number {
  return length - CRC_SIZE - PAYLOAD_SIZE;
}
