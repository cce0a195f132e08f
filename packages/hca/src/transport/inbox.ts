import { Bth, Deth, Grh, Ieth, ImmDt, Lrh, Reth } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { Arrival } from '../engine/arrival.js';
import { mtuOf } from '../engine/port-tables.js';
import type { QpContext } from '../engine/qp-context.js';
import type { ReceiveTaker } from '../engine/receive-queue.js';
import type { DmaClient } from '../memory/dma.js';
import { type Extent, totalLength } from '../memory/region.js';
import { Completion, MAX_MESSAGE_SIZE, type ReceiveWork } from '../work.js';

/** What became of a packet. Each transport has its own answer to each. */
export type Outcome =
  | 'stored'
  | 'noReceive'
  /** An opcode that may not come now, or a length that it does not allow. */
  | 'invalid'
  /** For its receive WQE. */
  | 'tooLong'
  | 'badRemoteKey'
  | 'badInvalidation'
  /** The receive WQE, or the memory itself, is at fault. */
  | 'localFault';

export interface InboxClient {
  /** The inbox calls the packet's `done` afterwards. */
  settled(outcome: Outcome, packet: Arrival): void;
}

/** Puts the packets of SENDs and WRITEs in memory, and completes the receive WQEs that they take. */
export class Inbox implements DmaClient, ReceiveTaker {
  /** The message that is under way. */
  operation: 'send' | 'write' | undefined = undefined;
  #extents: readonly Extent[] | undefined = undefined;
  #room = 0;
  #received = 0;
  /** It stays here for the next message if its own is dropped. */
  #work: ReceiveWork | undefined = undefined;
  #packet: Arrival | undefined = undefined;
  #client: InboxClient | undefined = undefined;

  constructor(private readonly qp: QpContext) {}

  accept(packet: Arrival, client: InboxClient): void {
    this.#packet = packet;
    this.#client = client;
    if (!this.#isWellFormed(packet)) {
      this.#settle('invalid');
      return;
    }
    const { operation, headers } = packet.info!;
    const needsWork = operation === 'send' || headers.includes('immDt');
    if (needsWork && !this.#work) this.qp.setup.receives.take(this);
    else this.#store(packet);
  }

  took(ok: boolean, work: ReceiveWork | undefined): void {
    this.#work = work;
    if (!this.qp.isReceiving) this.#drop();
    else if (work) this.#store(this.#packet!);
    else this.#settle(ok ? 'noReceive' : 'localFault');
  }

  transferred(ok: boolean): void {
    const packet = this.#packet!;
    if (!this.qp.isReceiving) this.#drop();
    else if (ok) this.#settle(packet.info!.last ? this.#finish(packet) : 'stored');
    else if (this.operation === 'send') this.#settle('localFault');
    else this.#settle(this.#extents![0]!.storage.blamesKey ? 'badRemoteKey' : 'localFault');
  }

  /** Completes the receive WQE in hand with an error. False if there is none. */
  failReceive(syndrome: number): boolean {
    if (!this.#work) return false;
    const completion = this.#completion();
    completion.syndrome = syndrome;
    this.qp.setup.receiveCompletions.push(completion);
    return true;
  }

  /** Completes every WQE posted so far as flushed. Those of a shared queue stay for others. */
  flush(): void {
    const { receives } = this.qp.setup;
    this.failReceive(CompletionSyndrome.flushed);
    if (receives.srqn !== undefined) return;
    const flusher: ReceiveTaker = {
      took: (_, work) => {
        if (!work || !this.qp.alive) return;
        this.#work = work;
        this.failReceive(CompletionSyndrome.flushed);
        receives.take(flusher);
      },
    };
    receives.take(flusher);
  }

  abandon(): void {
    if (this.#work) this.qp.setup.receives.giveBack(this.#work);
    this.#work = undefined;
  }

  #isWellFormed({ info, payloadLength }: Arrival): boolean {
    if (info?.operation !== 'send' && info?.operation !== 'write') return false;
    const { first, last, operation } = info;
    if (this.operation !== (first ? undefined : operation)) return false;
    const mtu = this.qp.route ? this.qp.attributes.mtu : mtuOf(this.qp.port!);
    return last ? payloadLength <= mtu && (first || payloadLength > 0) : payloadLength === mtu;
  }

  #store(packet: Arrival): void {
    const { info, bytes, payloadAt, payloadLength, dma } = packet;
    const refusal = info!.first ? this.#begin(packet) : undefined;
    const start = this.#received;
    const end = start + payloadLength;
    if (refusal) {
      this.#settle(refusal);
    } else if (this.operation === 'send' && end > this.#room) {
      // The room is less than was posted if the receive runs past its region.
      this.#settle(this.#room < totalLength(this.#work!.segments) ? 'localFault' : 'tooLong');
    } else if (
      this.operation === 'write' &&
      (info!.last ? end !== this.#room : end >= this.#room)
    ) {
      this.#settle('invalid');
    } else {
      this.#received = end;
      dma.begin(this);
      if (info!.transport === 'ud' && packet.hasGrh)
        dma.move('write', this.#extents!, 0, Grh.size, bytes, Lrh.size);
      dma.move('write', this.#extents!, start, payloadLength, bytes, payloadAt).end();
    }
  }

  /** Finds where a message goes, or says why it goes nowhere. */
  #begin({ info, bytes, headersAt }: Arrival): Outcome | undefined {
    const { qp } = this;
    const { keys } = qp.engine;
    // A datagram's buffer starts with room for a GRH, whether it has one or not.
    this.#received = info!.transport === 'ud' ? Grh.size : 0;
    if (info!.operation === 'send') {
      this.#extents = keys.resolveReceive(this.#work!.segments, qp.setup.receiveDomain);
      if (!this.#extents) return 'localFault';
    } else {
      const {
        virtualAddress: address,
        rKey: key,
        dmaLength: length,
      } = Reth.decode(bytes, headersAt);
      if (length > MAX_MESSAGE_SIZE || !qp.attributes.access.includes('remoteWrite'))
        return 'invalid';
      this.#extents = keys.resolveRemote({ address, length, key }, qp, 'remoteWrite');
      if (!this.#extents) return 'badRemoteKey';
    }
    this.operation = info!.operation as 'send' | 'write';
    this.#room = totalLength(this.#extents);
    return undefined;
  }

  #finish(packet: Arrival): Outcome {
    const { qp } = this;
    const { bytes, port } = packet;
    const { operation, headers, transport } = packet.info!;
    const lastHeader = headers.at(-1);
    const lastHeaderAt = packet.payloadAt - ImmDt.size;
    this.operation = this.#extents = undefined;
    if (operation === 'write' && lastHeader !== 'immDt') return 'stored';
    const invalidated = lastHeader === 'ieth' ? Ieth.get.rKey(bytes, lastHeaderAt) : undefined;
    if (invalidated !== undefined && !qp.engine.keys.invalidate(invalidated, qp))
      return 'badInvalidation';

    const completion = this.#completion();
    completion.opcode = packet.opcode;
    completion.byteCount = this.#received;
    completion.isWrite = operation === 'write';
    if (lastHeader === 'immDt') completion.immediate = ImmDt.get.data(bytes, lastHeaderAt);
    completion.invalidated = invalidated;
    completion.solicited = Bth.get.solicited(bytes, packet.bthAt);
    completion.slid = Lrh.get.slid(bytes);
    completion.sl = Lrh.get.sl(bytes);
    completion.pathBits = packet.isMulticast ? 0 : Lrh.get.dlid(bytes) & ((1 << port.lmc) - 1);
    completion.hasGrh = transport === 'ud' && packet.hasGrh;
    completion.sourceQpn =
      transport === 'ud' ? Deth.get.srcQp(bytes, packet.headersAt) : qp.attributes.remoteQpn;
    qp.setup.receiveCompletions.push(completion);
    return 'stored';
  }

  #completion(): Completion {
    const completion = new Completion(this.qp.qpn, this.#work!.tag, false);
    completion.srqn = this.qp.setup.receives.srqn ?? 0;
    this.#work = undefined;
    return completion;
  }

  #settle(outcome: Outcome): void {
    const packet = this.#packet!;
    this.#client!.settled(outcome, packet);
    packet.done();
  }

  /** The queue pair stopped while host memory kept the packet waiting. */
  #drop(): void {
    if (this.qp.alive) this.failReceive(CompletionSyndrome.flushed);
    else this.abandon();
    this.#packet!.drop();
  }
}
