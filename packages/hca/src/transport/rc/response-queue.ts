import { Fifo } from '@ibkit/fabric';
import { Aeth, AtomicAckEth, Opcode, Syndrome } from '@ibkit/packet';
import type { QpContext } from '../../engine/qp-context.js';
import type { PacketSource } from '../../engine/transmitter.js';
import { type Extent, totalLength } from '../../memory/region.js';
import { packetCount, psnDistance, wrap24 } from '../psn.js';

/** By position: middle, first, last, only. */
const READ_RESPONSES = [
  Opcode.rcReadResponseMiddle,
  Opcode.rcReadResponseFirst,
  Opcode.rcReadResponseLast,
  Opcode.rcReadResponseOnly,
];

/** An ACK or a NAK, an atomic's original value, or a READ's data. */
interface Response {
  readonly psn: number;
  readonly syndrome: number;
  readonly msn: number;
  readonly result: bigint | readonly Extent[] | undefined;
  readonly packets: number;
  /** It holds one of the responder's resources, which the answer to a duplicate does not. */
  readonly counts: boolean;
  sent: number;
}

/** Sends a responder's answers in the order of their requests. */
export class ResponseQueue implements PacketSource {
  inLine = false;
  /** READs and atomics that have not been answered in full. */
  owed = 0;
  readonly #responses = new Fifo<Response>();
  /** Runs of response packets that were dropped before they ever left: the first PSN, and how many. */
  #neverSent: Map<number, number> | undefined = undefined;
  #msn = 0;
  #reading: readonly Extent[] | undefined = undefined;
  #broken = false;

  constructor(private readonly qp: QpContext) {}

  /** It goes out at once, ahead of other queue pairs' data, unless it must follow a READ's. */
  acknowledge(psn: number, syndrome: number, msn: number): void {
    if (this.#responses.size === 0) this.#sendAcknowledge(psn, syndrome, msn, undefined);
    else this.#add({ psn, syndrome, msn, result: undefined, packets: 1, counts: false, sent: 0 });
  }

  /** Returns the PSNs that the answer takes. */
  answer(psn: number, msn: number, result: bigint | readonly Extent[], counts: boolean): number {
    const length = typeof result === 'bigint' ? 0 : totalLength(result);
    const packets = packetCount(length, this.qp.attributes.mtu);
    this.#add({ psn, syndrome: Syndrome.ack, msn, result, packets, counts, sent: 0 });
    return packets;
  }

  /** The requester has gone back to `psn`, and would ignore what was to follow from there. */
  dropFrom(psn: number): void {
    const responses = this.#responses;
    while (responses.size > 0) {
      const last = responses.at(responses.size - 1)!;
      if (psnDistance(last.psn + last.packets - 1, psn) < 0) break;
      responses.pop();
      if (!last.counts) continue;
      this.owed--;
      this.#neverSent ??= new Map();
      this.#neverSent.set(wrap24(last.psn + last.sent), last.packets - last.sent);
    }
  }

  /** What was owed before an error still goes out, up to the NAK that reports it. */
  takeTurn(): void {
    const response = this.#responses.at(0);
    if (!response || !this.qp.alive) return;
    const { psn, syndrome, msn, result } = response;
    const position = response.sent++;
    if (result !== undefined && !response.counts) this.#countRepeat(wrap24(psn + position));
    if (response.sent === response.packets && this.#responses.shift()!.counts) this.owed--;
    if (typeof result === 'object') this.#sendData(response, result, position);
    else this.#sendAcknowledge(psn, syndrome, msn, result);
    if (this.#responses.size > 0) this.qp.transmitter.wake(this);
  }

  departed(ok: boolean, psn: number): void {
    if (ok || this.#broken || !this.qp.alive) return;
    this.#broken = true;
    while (this.#responses.shift());
    const keyIsGone = this.#reading?.[0]?.storage.blamesKey;
    const nak = keyIsGone ? Syndrome.remoteAccessError : Syndrome.remoteOperationalError;
    this.acknowledge(psn, nak, this.#msn);
    this.qp.fail(keyIsGone ? 'queuePairAccessError' : 'queuePairFatal');
  }

  /** Counts a packet of the answer to a duplicate, unless the first answer never got that far. */
  #countRepeat(psn: number): void {
    const run = this.#neverSent?.get(psn);
    if (run === undefined) {
      this.qp.engine.counters.repeatedResponses++;
      return;
    }
    this.#neverSent!.delete(psn);
    if (run > 1) this.#neverSent!.set(wrap24(psn + 1), run - 1);
  }

  #add(response: Response): void {
    if (response.counts) this.owed++;
    this.#responses.push(response);
    this.qp.transmitter.wake(this);
  }

  #sendData(response: Response, extents: readonly Extent[], position: number): void {
    const { route, transmitter, attributes } = this.qp;
    const { syndrome, msn, packets } = response;
    const last = position + 1 === packets;
    const opcode = READ_RESPONSES[(position === 0 ? 1 : 0) + (last ? 2 : 0)]!;
    const psn = wrap24(response.psn + position);
    const start = position * attributes.mtu;
    const length = last ? totalLength(extents) - start : attributes.mtu;
    const frame = route!.frame(opcode, psn, length);
    if (position === 0 || last) writeAeth(frame.buffer, route!.headersAt, syndrome, msn);
    this.#msn = msn;
    this.#reading = extents;
    transmitter.gatherAndSend(frame, route!.payloadAt(opcode), extents, start, length, this, psn);
  }

  #sendAcknowledge(psn: number, syndrome: number, msn: number, original: bigint | undefined): void {
    const route = this.qp.route!;
    const isAtomic = original !== undefined;
    const frame = route.frame(isAtomic ? Opcode.rcAtomicAcknowledge : Opcode.rcAcknowledge, psn, 0);
    writeAeth(frame.buffer, route.headersAt, syndrome, msn);
    if (isAtomic)
      AtomicAckEth.set.originalData(frame.buffer, route.headersAt + Aeth.size, original);
    this.qp.transmitter.send(frame);
  }
}

function writeAeth(bytes: Uint8Array, at: number, syndrome: number, msn: number): void {
  Aeth.set.syndrome(bytes, at, syndrome);
  Aeth.set.msn(bytes, at, msn);
}
