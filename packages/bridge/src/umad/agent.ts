import { constants } from 'node:os';
import type { Value } from '@ibkit/codec';
import { type Clock, type GmpAddress, MadEndpoint, type Port } from '@ibkit/fabric';
import { MAD_SIZE, MadHeader, RESPONSE_BIT, RmppHeader, rmppDataOffset } from '@ibkit/mad';
import { isResponse, isSmpClass, usesRmpp } from './mad-kinds.js';
import type { UmadRegister } from './messages.js';
import { SingleMads } from './single-mads.js';
import { TID_AT, TransactionId } from './transaction-id.js';

/** libibmad tries again only if the news of a timeout beats its own wait, which is as long. */
const TIMEOUT_NS_PER_MS = 0.95e6;
/** Linux wants room for an RMPP header, whatever the class. */
const LEAST_BYTES = MadHeader.size + RmppHeader.size;

export type Registration = Value<typeof UmadRegister>;

/** Hands a message to the program. With an errno for its `status`, it is the header of a failed send. */
export type Deliver = (message: Uint8Array, peer: GmpAddress, status: number) => void;

/** One registration of a program, with what Linux's MAD layer does for it. */
export class Agent {
  /** Sends that wait for a response or an acknowledgement. */
  outstanding = 0;
  readonly #singles: SingleMads;
  /** Splits and joins long messages, unless the program has no RMPP or does its own. */
  readonly #rmpp: MadEndpoint<GmpAddress> | undefined;

  constructor(
    private readonly port: Port,
    readonly registration: Registration,
    readonly owner: number,
    timeouts: Clock,
    private readonly deliver: Deliver,
  ) {
    const transmit = (mad: Uint8Array, to: GmpAddress): void => this.#transmit(mad, to);
    const onRequest = (message: Uint8Array, from: GmpAddress): void => deliver(message, from, 0);
    if (registration.rmppVersion !== 0 && !registration.userRmpp)
      this.#rmpp = new MadEndpoint(timeouts, { transmit, onRequest });
    this.#singles = new SingleMads(timeouts, transmit, (mad, from) => {
      // A program that does RMPP itself needs every segment of a response.
      if (!(MadHeader.get.method(mad) & RESPONSE_BIT) || usesRmpp(mad)) onRequest(mad, from);
    });
  }

  /**
   * A negative timeout never ends, and with 0 no response is awaited. Gives false, and sends nothing,
   * if Linux would refuse the message or if its transaction is still under way.
   */
  send(message: Buffer, to: GmpAddress, timeoutMs: number, retries: number): boolean {
    if (message.length < LEAST_BYTES) return false;
    if (this.registration.rmppVersion && !rmppDataOffset(MadHeader.get.mgmtClass(message)))
      return false;
    const isSplit = this.#rmpp && usesRmpp(message);
    if (!isSplit && message.length > MAD_SIZE) return false;

    const isRequest = !isResponse(message);
    if (isRequest) TransactionId.set.owner(message, TID_AT, this.owner);
    // The response to any request may be long.
    const layer = (isSplit || isRequest ? this.#rmpp : undefined) ?? this.#singles;
    this.outstanding++;
    const isAccepted = layer.send(message, to, {
      timeoutNs: timeoutMs < 0 ? Infinity : timeoutMs * TIMEOUT_NS_PER_MS,
      retries,
      onDone: (outcome) => {
        this.outstanding--;
        if (outcome.kind === 'answered') this.deliver(outcome.response, outcome.from, 0);
        else if (outcome.kind !== 'sent')
          this.deliver(message.subarray(0, MadHeader.size), to, constants.errno.ETIMEDOUT);
      },
    });
    if (!isAccepted) this.outstanding--;
    return isAccepted;
  }

  receive(mad: Uint8Array, from: GmpAddress): void {
    (this.#rmpp ?? this.#singles).receive(mad, from);
  }

  close(): void {
    this.#rmpp?.reset();
    this.#singles.reset();
  }

  #transmit(mad: Uint8Array, to: GmpAddress): void {
    const { port } = this;
    if (isSmpClass(this.registration.mgmtClass)) port.node.smps.send(port, mad, to.lid);
    else port.node.gmps.send(port, mad, to);
  }
}
