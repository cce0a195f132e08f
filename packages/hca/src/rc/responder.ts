import { Reth, rnrNak, Syndrome } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import { transfer } from '../memory/dma.js';
import { type Access, type Extent, totalLength } from '../memory/keys.js';
import { MAX_MESSAGE_SIZE } from '../work.js';
import type { Connection } from './connection.js';
import { EXTENDED_HEADER_AT, type Incoming, packetCount, psnDistance, wrap24 } from './packets.js';
import type { ReceiveQueue } from './receive-queue.js';
import { ResponseQueue } from './response-queue.js';

/** The SEND or WRITE that is under way, and where it goes. */
interface Inbound {
  readonly operation: 'send' | 'write';
  readonly extents: readonly Extent[];
  readonly room: number;
  received: number;
}

/** The half of a queue pair that carries out its peer's requests, each once and in order. */
export class Responder {
  #expectedPsn: number;
  #msn = 0;
  #inbound: Inbound | undefined;
  /** The requester has been told to go back, so what it sent meanwhile needs no answer. */
  #nakOutstanding = false;
  #stopped = false;
  readonly #responses: ResponseQueue;

  constructor(
    private readonly connection: Connection,
    private readonly receives: ReceiveQueue,
  ) {
    this.#expectedPsn = connection.attributes.receivePsn;
    this.#responses = new ResponseQueue(connection);
  }

  /** Takes on nothing more. Answers that are already owed still go out, unless `silently`. */
  stop(silently: boolean): void {
    this.#stopped = true;
    if (silently) this.#responses.clear();
  }

  receive(request: Incoming, done: () => void): void {
    const ahead = psnDistance(request.psn, this.#expectedPsn);
    const { operation, first } = request.info;
    if (ahead < 0) {
      this.#receiveDuplicate(request);
    } else if (ahead > 0) {
      if (!this.#nakOutstanding) this.#askAgain(Syndrome.psnSequenceError);
    } else if (!this.#isWellFormed(request)) {
      this.#refuse(request, Syndrome.invalidRequest);
    } else if (operation === 'readRequest') {
      const packets = this.#answerRead(request, wrap24(this.#msn + 1));
      if (packets > 0) this.#advance(packets, true);
    } else if (first && operation === 'send') {
      this.#beginSend(request, done);
      return;
    } else if (!first || this.#beginWrite(request)) {
      this.#store(request, done);
      return;
    }
    done();
  }

  #receiveDuplicate(request: Incoming): void {
    if (request.info.operation === 'readRequest') {
      this.#responses.dropFrom(request.psn);
      this.#answerRead(request, this.#msn);
    } else if (request.ackRequest) {
      this.#responses.acknowledge(wrap24(this.#expectedPsn - 1), Syndrome.ack, this.#msn);
    }
  }

  /** Whether the opcode may come now, and the payload is as long as it allows. */
  #isWellFormed({ info: { operation, first, last }, payloadLength }: Incoming): boolean {
    const { mtu } = this.connection.attributes;
    if (first ? this.#inbound : this.#inbound?.operation !== operation) return false;
    if (operation === 'readRequest') return payloadLength === 0;
    return last ? payloadLength <= mtu && (first || payloadLength > 0) : payloadLength === mtu;
  }

  /** The memory that a request's RETH names; `undefined` if the request has been refused. */
  #target(request: Incoming, access: Access): Extent[] | undefined {
    const { virtualAddress, rKey, dmaLength } = Reth.decode(request.bytes, EXTENDED_HEADER_AT);
    const { engine, domain } = this.connection.context;
    const tooLong = dmaLength > MAX_MESSAGE_SIZE;
    const segment = { address: virtualAddress, length: dmaLength, key: rKey };
    const extents = tooLong ? undefined : engine.keys.resolve([segment], domain, access);
    if (!extents)
      this.#refuse(request, tooLong ? Syndrome.invalidRequest : Syndrome.remoteAccessError);
    return extents;
  }

  /** Returns the PSNs that the answer takes, or 0 if the request has been refused. */
  #answerRead(request: Incoming, msn: number): number {
    const extents = this.#target(request, 'remoteRead');
    if (!extents) return 0;
    const length = totalLength(extents);
    this.#responses.answerRead(request.psn, msn, extents, length);
    return packetCount(length, this.connection.attributes.mtu);
  }

  #beginWrite(request: Incoming): boolean {
    const extents = this.#target(request, 'remoteWrite');
    this.#inbound = extents && {
      operation: 'write',
      extents,
      room: totalLength(extents),
      received: 0,
    };
    return extents !== undefined;
  }

  #beginSend(request: Incoming, done: () => void): void {
    const { context, attributes } = this.connection;
    this.receives.take((ok, work) => {
      if (this.#stopped) return done();
      const extents =
        work && context.engine.keys.resolve(work.segments, context.domain, 'localWrite');
      if (extents) {
        this.#inbound = { operation: 'send', extents, room: totalLength(extents), received: 0 };
        return this.#store(request, done);
      }
      if (ok && !work) this.#askAgain(rnrNak(attributes.minRnrTimer));
      else
        this.#refuse(request, Syndrome.remoteOperationalError, CompletionSyndrome.localProtection);
      done();
    });
  }

  #store(request: Incoming, done: () => void): void {
    const inbound = this.#inbound!;
    const { operation, extents, room, received: start } = inbound;
    const { bytes, info, payloadAt, payloadLength: length } = request;
    inbound.received += length;
    if (
      inbound.received > room ||
      (info.last && operation === 'write' && inbound.received < room)
    ) {
      this.#refuse(request, Syndrome.invalidRequest, CompletionSyndrome.localLength);
      done();
      return;
    }
    transfer('write', { extents, start, length }, bytes, payloadAt, (ok) => {
      if (this.#stopped) return done();
      if (ok) this.#stored(request, inbound);
      else
        this.#refuse(request, Syndrome.remoteOperationalError, CompletionSyndrome.localProtection);
      done();
    });
  }

  #stored({ info, psn, ackRequest }: Incoming, { received }: Inbound): void {
    this.#advance(1, info.last);
    if (info.last) {
      const { remoteLid: lid, remoteQpn: qpn, sl } = this.connection.attributes;
      this.#inbound = undefined;
      this.receives.complete(0, received, { lid, qpn, sl });
    }
    if (ackRequest) this.#responses.acknowledge(psn, Syndrome.ack, this.#msn);
  }

  #advance(packets: number, endsMessage: boolean): void {
    this.#expectedPsn = wrap24(this.#expectedPsn + packets);
    this.#nakOutstanding = false;
    if (endsMessage) this.#msn = wrap24(this.#msn + 1);
  }

  #askAgain(nak: number): void {
    this.#nakOutstanding = true;
    this.#responses.acknowledge(this.#expectedPsn, nak, this.#msn);
  }

  /** Ends the connection. `syndrome` goes to the receive WQE in use, if there is one. */
  #refuse(
    { psn }: Incoming,
    nak: number,
    syndrome: number = CompletionSyndrome.remoteInvalidRequest,
  ): void {
    this.#responses.acknowledge(psn, nak, this.#msn);
    this.receives.complete(syndrome);
    this.connection.fail();
  }
}
