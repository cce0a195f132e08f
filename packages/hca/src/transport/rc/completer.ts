import { Aeth, AtomicAckEth, rnrDelayNs, Syndrome } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { Arrival } from '../../engine/arrival.js';
import type { QpContext } from '../../engine/qp-context.js';
import type { DmaClient } from '../../memory/dma.js';
import { ATOMIC_SIZE } from '../../work.js';
import type { Message } from '../message.js';
import { psnDistance } from '../psn.js';
import { HostWord } from './atomics.js';
import type { RcRequester } from './requester.js';

const FATAL_NAKS = new Map<number, number>([
  [Syndrome.invalidRequest, CompletionSyndrome.remoteInvalidRequest],
  [Syndrome.remoteAccessError, CompletionSyndrome.remoteAccess],
  [Syndrome.remoteOperationalError, CompletionSyndrome.remoteOperation],
]);

/** Turns a reliable connection's responses into data in memory, completions and retries. */
export class Completer implements DmaClient {
  #response: Arrival | undefined = undefined;

  constructor(
    private readonly qp: QpContext,
    private readonly requester: RcRequester,
  ) {}

  receive(response: Arrival): void {
    const { window } = this.requester;
    const packet = window.oldest + psnDistance(response.psn, window.oldest);
    const { counters } = this.qp.engine;
    this.#response = response;
    if (packet >= window.fresh) {
      response.drop();
    } else if (packet < window.oldest) {
      counters.ignoredResponses++;
      response.done();
    } else if (response.info!.operation === 'acknowledge') {
      this.#receiveAcknowledge(packet, Aeth.get.syndrome(response.bytes, response.headersAt));
      this.#carryOn();
    } else if (this.#acknowledgeBefore(packet)) {
      this.#receiveData(window.head!, response);
    } else {
      counters.ignoredResponses++;
      this.#carryOn();
    }
  }

  transferred(ok: boolean): void {
    const { window } = this.requester;
    // The work may have been flushed while its data was on the way to memory.
    if (window.head && ok) this.#acknowledge(window.oldest + 1);
    else if (window.head) this.requester.failOldest(CompletionSyndrome.localProtection);
    this.#carryOn();
  }

  #receiveAcknowledge(packet: number, syndrome: number): void {
    const { requester } = this;
    const { counters } = this.qp.engine;
    const isAck = syndrome <= Syndrome.ack;
    const rnrDelay = rnrDelayNs(syndrome);
    if (rnrDelay !== undefined) counters.rnrNaks++;
    if (syndrome === Syndrome.psnSequenceError) counters.sequenceNaks++;
    if (!this.#acknowledgeBefore(isAck ? packet + 1 : packet) || isAck) return;
    if (rnrDelay !== undefined) requester.retries.receiverNotReady(rnrDelay);
    else if (syndrome === Syndrome.psnSequenceError) requester.retries.sawGap();
    else requester.failOldest(FATAL_NAKS.get(syndrome) ?? CompletionSyndrome.badResponse);
  }

  /** Any response implies that all before it arrived. False if missing data shows a gap. */
  #acknowledgeBefore(packet: number): boolean {
    const { window, retries } = this.requester;
    while (window.head && window.oldest < packet) {
      const { fetches, end, syndrome } = window.head;
      if (syndrome) return false;
      if (fetches) {
        retries.sawGap();
        return false;
      }
      this.#acknowledge(Math.min(packet, end));
    }
    return window.head !== undefined;
  }

  #acknowledge(upTo: number): void {
    const { window, retries } = this.requester;
    const message = window.acknowledge(upTo);
    retries.progressed(window.oldest < window.next);
    message?.finish(this.qp, 0);
  }

  #receiveData({ work, fetches, extents, length, first, end }: Message, response: Arrival): void {
    const { info, bytes, payloadAt, payloadLength, dma, operand } = response;
    const { mtu } = this.qp.attributes;
    const packet = this.requester.window.oldest;
    const start = (packet - first) * mtu;
    const isRead = work.operation === 'read';
    const isExpected =
      fetches &&
      info!.operation === (isRead ? 'readResponse' : 'atomicAcknowledge') &&
      info!.last === (packet + 1 === end) &&
      (info!.first || packet > first) &&
      payloadLength === (isRead ? Math.min(mtu, length - start) : 0);
    if (!isExpected || !extents) {
      const { localProtection, badResponse } = CompletionSyndrome;
      this.requester.failOldest(isExpected ? localProtection : badResponse);
      this.#carryOn();
    } else if (isRead) {
      dma.begin(this).move('write', extents, start, payloadLength, bytes, payloadAt).end();
    } else {
      const original = AtomicAckEth.get.originalData(bytes, response.headersAt + Aeth.size);
      HostWord.set.value(operand, 0, original);
      dma.begin(this).move('write', extents, 0, ATOMIC_SIZE, operand, 0).end();
    }
  }

  #carryOn(): void {
    if (this.qp.alive) this.requester.wake();
    this.#response!.done();
  }
}
