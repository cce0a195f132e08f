import { AtomicEth, Reth, rnrNak, Syndrome } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { Arrival } from '../../engine/arrival.js';
import type { QpContext, QueuePairEventType } from '../../engine/qp-context.js';
import { powerOfTwoFrom } from '../../families/ring.js';
import type { Extent } from '../../memory/region.js';
import { ATOMIC_SIZE, isAtomic, MAX_MESSAGE_SIZE } from '../../work.js';
import type { InboxClient, Outcome } from '../inbox.js';
import { packetCount, psnDistance, wrap24 } from '../psn.js';
import type { Responder } from '../transports.js';
import { AtomicResults, executeAtomic } from './atomics.js';
import { ResponseQueue } from './response-queue.js';

type Refusal = Exclude<Outcome, 'stored' | 'noReceive'>;

/** The NAK; then the completion of the receive WQE in use or, with none, the event (IBA 9.9.3). */
const REFUSALS: Record<Refusal, readonly [number | undefined, number, QueuePairEventType]> = {
  invalid: [
    Syndrome.invalidRequest,
    CompletionSyndrome.remoteInvalidRequest,
    'queuePairRequestError',
  ],
  tooLong: [Syndrome.invalidRequest, CompletionSyndrome.localLength, 'queuePairRequestError'],
  badRemoteKey: [
    Syndrome.remoteAccessError,
    CompletionSyndrome.localAccess,
    'queuePairAccessError',
  ],
  // Class J, which has no NAK.
  badInvalidation: [undefined, CompletionSyndrome.memoryWindowBind, 'queuePairAccessError'],
  localFault: [
    Syndrome.remoteOperationalError,
    CompletionSyndrome.localProtection,
    'queuePairFatal',
  ],
};

/** Carries out a reliable connection's requests, each once and in order. */
export class RcResponder implements Responder, InboxClient {
  psn: number;
  #msn = 0;
  /** The requester has been told to go back, so what it sent meanwhile needs no answer. */
  #nakOutstanding = false;
  #atomics: AtomicResults | undefined = undefined;
  readonly #responses: ResponseQueue;

  constructor(private readonly qp: QpContext) {
    this.psn = qp.attributes.receivePsn;
    this.#responses = new ResponseQueue(qp);
  }

  receive(request: Arrival): void {
    const ahead = psnDistance(request.psn, this.psn);
    const operation = request.info?.operation;
    const { counters } = this.qp.engine;
    if (ahead < 0) {
      counters.duplicateRequests++;
      this.#answerAgain(request);
    } else if (ahead > 0) {
      counters.outOfSequence++;
      if (!this.#nakOutstanding) this.#askAgain(Syndrome.psnSequenceError);
    } else if (operation !== 'readRequest' && !isAtomic(operation)) {
      this.qp.inbox.accept(request, this);
      return;
    } else {
      const target = this.#mayFetch() ? this.#target(request) : 'invalid';
      if (typeof target === 'string') this.#refuse(request, target);
      else if (operation === 'readRequest') this.#answer(target);
      else {
        this.#atomic(request, target[0]!);
        return;
      }
    }
    request.done();
  }

  settled(outcome: Outcome, request: Arrival): void {
    if (outcome === 'noReceive') {
      this.#askAgain(rnrNak(this.qp.attributes.minRnrTimer));
    } else if (outcome !== 'stored') {
      this.#refuse(request, outcome);
    } else {
      this.psn = wrap24(this.psn + 1);
      this.#nakOutstanding = false;
      if (request.info!.last) this.#msn = wrap24(this.#msn + 1);
      if (request.ackRequest) this.#responses.acknowledge(request.psn, Syndrome.ack, this.#msn);
    }
  }

  /** How many READs and atomics it has room for. Mellanox's adapters keep the logarithm, rounded up. */
  get #resources(): number {
    const { maxIncomingReads } = this.qp.attributes;
    return maxIncomingReads && powerOfTwoFrom(maxIncomingReads);
  }

  #mayFetch(): boolean {
    return !this.qp.inbox.operation && this.#responses.owed < this.#resources;
  }

  /** The memory that a READ or an atomic names. */
  #target({ info, bytes, headersAt, payloadLength }: Arrival): readonly Extent[] | Refusal {
    const { qp } = this;
    const isRead = info!.operation === 'readRequest';
    const access = isRead ? 'remoteRead' : 'remoteAtomic';
    const { get } = isRead ? Reth : AtomicEth;
    const address = get.virtualAddress(bytes, headersAt);
    const length = isRead ? Reth.get.dmaLength(bytes, headersAt) : ATOMIC_SIZE;
    const isSound = isRead ? length <= MAX_MESSAGE_SIZE : address % BigInt(ATOMIC_SIZE) === 0n;
    if (!isSound || payloadLength > 0 || !qp.attributes.access.includes(access)) return 'invalid';
    const segment = { address, length, key: get.rKey(bytes, headersAt) };
    return qp.engine.keys.resolveRemote(segment, qp, access) ?? 'badRemoteKey';
  }

  #atomic(request: Arrival, target: Extent): void {
    const { qp } = this;
    executeAtomic(request, target, (original) => {
      if (qp.isReceiving && original === undefined) {
        this.#refuse(request, target.storage.blamesKey ? 'badRemoteKey' : 'localFault');
      } else if (qp.isReceiving) {
        this.#atomics ??= new AtomicResults();
        this.#atomics.add(request.psn, original!, this.#resources);
        this.#answer(original!);
      }
      request.done();
    });
  }

  #answer(result: bigint | readonly Extent[]): void {
    this.#msn = wrap24(this.#msn + 1);
    this.#nakOutstanding = false;
    this.psn = wrap24(this.psn + this.#responses.answer(this.psn, this.#msn, result, true));
  }

  /** A READ is carried out again. Nothing else is (IBA 9.7.1). */
  #answerAgain(request: Arrival): void {
    const { psn, info } = request;
    let result: bigint | readonly Extent[] | undefined;
    if (info?.operation === 'readRequest') result = this.#readAgain(request);
    else if (isAtomic(info?.operation)) result = this.#atomics?.find(psn);
    else if (request.ackRequest || info?.last)
      this.#responses.acknowledge(wrap24(this.psn - 1), Syndrome.ack, this.#msn);
    if (result === undefined) return;
    this.#responses.dropFrom(psn);
    this.#responses.answer(psn, this.#msn, result, false);
  }

  #readAgain(request: Arrival): readonly Extent[] | undefined {
    const length = Reth.get.dmaLength(request.bytes, request.headersAt);
    // It cannot be a duplicate if its responses would reach PSNs that are yet to be used.
    if (packetCount(length, this.qp.attributes.mtu) > wrap24(this.psn - request.psn))
      return undefined;
    const target = this.#target(request);
    if (typeof target !== 'string') return target;
    this.#refuse(request, target);
    return undefined;
  }

  #askAgain(nak: number): void {
    this.#nakOutstanding = true;
    this.#responses.acknowledge(this.psn, nak, this.#msn);
  }

  /** Ends the connection. */
  #refuse({ psn }: Arrival, refusal: Refusal): void {
    const [nak, syndrome, event] = REFUSALS[refusal];
    if (nak !== undefined) this.#responses.acknowledge(psn, nak, this.#msn);
    this.qp.fail(this.qp.inbox.failReceive(syndrome) ? undefined : event);
  }
}
