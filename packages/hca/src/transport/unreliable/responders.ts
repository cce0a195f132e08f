// UC and UD never answer. What is the sender's fault is dropped; what is the receiver's stops it.
import { Deth } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { Arrival } from '../../engine/arrival.js';
import type { QpContext } from '../../engine/qp-context.js';
import type { InboxClient, Outcome } from '../inbox.js';
import { wrap24 } from '../psn.js';
import type { Responder } from '../transports.js';

function dropMessage({ inbox }: QpContext, packet: Arrival): void {
  inbox.operation = undefined;
  packet.isDropped = true;
}

function fail(qp: QpContext, syndrome: number): void {
  qp.fail(qp.inbox.failReceive(syndrome) ? undefined : 'queuePairFatal');
}

/** A gap in the PSNs loses the message that it is in, and no other (IBA 9.8.2). */
export class UcResponder implements Responder, InboxClient {
  psn: number;

  constructor(private readonly qp: QpContext) {
    this.psn = qp.attributes.receivePsn;
  }

  receive(packet: Arrival): void {
    const { inbox, engine } = this.qp;
    if (packet.psn !== this.psn) engine.counters.outOfSequence++;
    if (packet.psn !== this.psn || packet.info?.first) inbox.operation = undefined;
    this.psn = wrap24(packet.psn + 1);
    inbox.accept(packet, this);
  }

  settled(outcome: Outcome, packet: Arrival): void {
    if (outcome === 'localFault') fail(this.qp, CompletionSyndrome.localProtection);
    else if (outcome === 'tooLong') fail(this.qp, CompletionSyndrome.localLength);
    else if (outcome !== 'stored') dropMessage(this.qp, packet);
  }
}

/** Takes any datagram that has its Q_Key, from anyone, in any order (IBA 9.8.3). */
export class UdResponder implements Responder, InboxClient {
  readonly psn = 0;

  constructor(private readonly qp: QpContext) {}

  receive(packet: Arrival): void {
    const { qp } = this;
    if (packet.info && Deth.get.qKey(packet.bytes, packet.headersAt) === qp.attributes.qKey) {
      qp.inbox.accept(packet, this);
      return;
    }
    if (packet.info) packet.port.reportBadQKey(packet.frame);
    packet.drop();
  }

  settled(outcome: Outcome, packet: Arrival): void {
    if (outcome === 'localFault') fail(this.qp, CompletionSyndrome.localProtection);
    else if (outcome !== 'stored') dropMessage(this.qp, packet);
  }
}
