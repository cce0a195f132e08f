import { constants } from 'node:os';
import type { Value } from '@ibkit/codec';
import { type Clock, type GmpAddress, MadEndpoint, type Port } from '@ibkit/fabric';
import {
  MAD_SIZE,
  MadHeader,
  Method,
  MgmtClass,
  RESPONSE_BIT,
  RmppFlag,
  RmppHeader,
  rmppDataOffset,
} from '@ibkit/mad';
import type { UmadRegister } from './messages.js';
import { SingleMads, type Transactions } from './single-mads.js';
import { TID_AT, TransactionId } from './transaction-id.js';

const { EINVAL, ENOMEM, ETIMEDOUT } = constants.errno;

/** libibmad tries again only if the news of a timeout beats its own wait, which is as long. */
const TIMEOUT_NS_PER_MS = 0.95e6;
const MAX_OUTSTANDING = 2 ** 16;

export type Registration = Value<typeof UmadRegister>;

/** Hands a message to the program. With an errno for its `status`, it is the header of a failed send. */
export type Deliver = (message: Uint8Array, peer: GmpAddress, status: number) => void;

export function isSmpClass(mgmtClass: number): boolean {
  return mgmtClass === MgmtClass.directedSmp || mgmtClass === MgmtClass.lidRoutedSmp;
}

/** One registration of a program, with what Linux's MAD layer does for it. */
export class Agent {
  readonly #endpoint: Transactions;
  readonly #hasRmpp: boolean;
  #outstanding = 0;

  constructor(
    private readonly port: Port,
    readonly registration: Registration,
    readonly owner: number,
    timeouts: Clock,
    private readonly deliver: Deliver,
  ) {
    this.#hasRmpp = registration.rmppVersion !== 0 && !registration.userRmpp;
    const transmit = (mad: Uint8Array, to: GmpAddress): void => this.#transmit(mad, to);
    const onRequest = (message: Uint8Array, from: GmpAddress): void => deliver(message, from, 0);
    this.#endpoint = this.#hasRmpp
      ? new MadEndpoint(timeouts, { transmit, onRequest })
      : new SingleMads(timeouts, transmit, (mad, from) => {
          // A program that does RMPP itself needs every segment of a response.
          if (!(MadHeader.get.method(mad) & RESPONSE_BIT) || usesRmpp(mad)) onRequest(mad, from);
        });
  }

  /** A negative timeout never ends, and with 0 no response is awaited. */
  send(message: Buffer, to: GmpAddress, timeoutMs: number, retries: number): void {
    const fail = (errno: number): void =>
      this.deliver(message.subarray(0, MadHeader.size), to, errno);
    const mostBytes = this.#hasRmpp && usesRmpp(message) ? Infinity : MAD_SIZE;
    const isLegal = message.length >= MadHeader.size && message.length <= mostBytes;
    if (!isLegal || this.#outstanding === MAX_OUTSTANDING) {
      fail(isLegal ? ENOMEM : EINVAL);
      return;
    }

    const method = MadHeader.get.method(message);
    const isRequest = !(method & RESPONSE_BIT) && method !== Method.trapRepress;
    if (isRequest) TransactionId.set.owner(message, TID_AT, this.owner);
    this.#outstanding++;
    const accepted = this.#endpoint.send(message, to, {
      timeoutNs: timeoutMs < 0 ? Infinity : timeoutMs * TIMEOUT_NS_PER_MS,
      retries,
      onDone: (outcome) => {
        this.#outstanding--;
        if (outcome.kind === 'answered') this.deliver(outcome.response, outcome.from, 0);
        else if (outcome.kind !== 'sent') fail(ETIMEDOUT);
      },
    });
    if (accepted) return;
    this.#outstanding--;
    // The same response is still on its way, to a requester that asked twice.
    if (isRequest) fail(EINVAL);
  }

  receive(mad: Uint8Array, from: GmpAddress): void {
    this.#endpoint.receive(mad, from);
  }

  close(): void {
    this.#endpoint.reset();
  }

  #transmit(mad: Uint8Array, to: GmpAddress): void {
    const { port } = this;
    if (isSmpClass(this.registration.mgmtClass)) port.node.smps.send(port, mad, to.lid);
    else port.node.gmps.send(port, mad, to);
  }
}

function usesRmpp(message: Uint8Array): boolean {
  const headers =
    message.length >= MadHeader.size && rmppDataOffset(MadHeader.get.mgmtClass(message));
  if (!headers || message.length < headers) return false;
  return (RmppHeader.get.flags(message, MadHeader.size) & RmppFlag.active) !== 0;
}
