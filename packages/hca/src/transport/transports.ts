import { Opcode } from '@ibkit/packet';
import type { Arrival } from '../engine/arrival.js';
import type { QpContext } from '../engine/qp-context.js';
import { EthernetRequester } from '../ethernet/requester.js';
import type { QueuePairType } from '../work.js';
import { RcRequester } from './rc/requester.js';
import { RcResponder } from './rc/responder.js';
import { UnreliableRequester } from './unreliable/requester.js';
import { UcResponder, UdResponder } from './unreliable/responders.js';

/** The half of a queue pair that turns send WQEs into packets and completions. */
export interface Requester {
  /** The PSN of its next new packet. */
  readonly psn: number;
  /** It has finished all that it began. */
  readonly isIdle: boolean;
  /** There may be new work, or the state may have changed. */
  wake(): void;
  receive?(response: Arrival): void;
  /** Gives up what it has begun, as flushed or with no completion. */
  stop(flush: boolean): void;
}

/** The half that carries out what peers ask. */
export interface Responder {
  /** The PSN that it expects. */
  readonly psn: number;
  receive(request: Arrival): void;
}

interface Transport {
  /** The high three bits of its opcodes. */
  readonly opcodeClass: number | undefined;
  requester(qp: QpContext): Requester;
  responder(qp: QpContext): Responder | undefined;
}

export const TRANSPORTS: Readonly<Record<QueuePairType, Transport>> = {
  rc: {
    opcodeClass: Opcode.rcSendOnly >> 5,
    requester: (qp) => new RcRequester(qp),
    responder: (qp) => new RcResponder(qp),
  },
  uc: {
    opcodeClass: Opcode.ucSendOnly >> 5,
    requester: (qp) => new UnreliableRequester(qp),
    responder: (qp) => new UcResponder(qp),
  },
  ud: {
    opcodeClass: Opcode.udSendOnly >> 5,
    requester: (qp) => new UnreliableRequester(qp),
    responder: (qp) => new UdResponder(qp),
  },
  rawPacket: {
    opcodeClass: undefined,
    requester: (qp) => new EthernetRequester(qp),
    responder: () => undefined,
  },
};
