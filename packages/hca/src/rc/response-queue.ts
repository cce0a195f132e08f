import { describeOpcode, Opcode, Syndrome } from '@ibkit/packet';
import type { PacketSource } from '../engine/transmitter.js';
import { Fifo } from '../fifo.js';
import type { Extent } from '../memory/keys.js';
import type { Connection } from './connection.js';
import { opcodeOf, packetCount, psnDistance, wrap24 } from './packets.js';

/** An ACK or NAK or, with `data`, the answer to a READ. */
interface Response {
  readonly psn: number;
  readonly syndrome: number;
  readonly msn: number;
  readonly data?: { readonly extents: readonly Extent[]; readonly length: number };
  /** Packets of it that have gone. */
  sent: number;
}

/** Sends a responder's answers in the order of their requests. */
export class ResponseQueue implements PacketSource {
  inLine = false;
  readonly #responses = new Fifo<Response>();

  constructor(private readonly connection: Connection) {}

  /** It goes out at once, ahead of other queue pairs' data, unless it must follow a READ's. */
  acknowledge(psn: number, syndrome: number, msn: number): void {
    const response = { psn, syndrome, msn, sent: 0 };
    if (this.#responses.size === 0) this.#sendAcknowledge(response);
    else this.#responses.push(response);
  }

  answerRead(psn: number, msn: number, extents: readonly Extent[], length: number): void {
    this.#responses.push({ psn, syndrome: Syndrome.ack, msn, data: { extents, length }, sent: 0 });
    this.connection.transmitter.wake(this);
  }

  /** The requester has gone back to `psn`, and would ignore what was to follow from there. */
  dropFrom(psn: number): void {
    const responses = this.#responses;
    while (responses.size > 0) {
      const last = responses.at(responses.size - 1)!;
      const packets = packetCount(last.data?.length ?? 0, this.connection.attributes.mtu);
      if (psnDistance(last.psn + packets - 1, psn) < 0) break;
      responses.pop();
    }
  }

  clear(): void {
    while (this.#responses.shift());
  }

  sendNext(): boolean {
    const response = this.#responses.at(0);
    if (!response) return false;
    if (!response.data) {
      this.#sendAcknowledge(this.#responses.shift()!);
      return true;
    }
    const { connection } = this;
    const { mtu } = connection.attributes;
    const { syndrome, msn, data } = response;
    const position = response.sent++;
    const last = response.sent === packetCount(data.length, mtu);
    if (last) this.#responses.shift();

    const opcode = opcodeOf('readResponse', position === 0, last);
    const aeth = describeOpcode(opcode)!.headers.includes('aeth') ? { syndrome, msn } : undefined;
    const psn = wrap24(response.psn + position);
    const start = position * mtu;
    const payload = { extents: data.extents, start, length: Math.min(mtu, data.length - start) };
    connection.transmitter.send(
      connection.headers(opcode, psn, false, undefined, aeth),
      payload,
      () => {
        this.clear();
        this.acknowledge(psn, Syndrome.remoteOperationalError, msn);
        connection.fail();
      },
    );
    return true;
  }

  #sendAcknowledge({ psn, syndrome, msn }: Response): void {
    const { connection } = this;
    const headers = connection.headers(Opcode.rcAcknowledge, psn, false, undefined, {
      syndrome,
      msn,
    });
    connection.transmitter.send(headers);
  }
}
