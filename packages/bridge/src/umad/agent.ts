import { constants } from 'node:os';
import type { Value } from '@ibkit/codec';
import {
  type Clock,
  type GmpAddress,
  isSmpClass,
  MadAgent,
  type MadSlot,
  type Port,
} from '@ibkit/fabric';
import { MAD_SIZE, MadHeader, RmppFlag, RmppHeader, rmppDataOffset } from '@ibkit/mad';
import type { UmadRegister } from '../protocol/umad.js';

/** libibmad tries again only if the news of a timeout beats its own wait, which is as long. */
const TIMEOUT_NS_PER_MS = 0.95e6;
/** Linux wants room for an RMPP header, whatever the class. */
const LEAST_BYTES = MadHeader.size + RmppHeader.size;
/** Marks the requests of real programs in a capture. */
const FIRST_OWNER = 0x4000_0000;

export type Registration = Value<typeof UmadRegister>;

/** Hands a message to the program. With an errno for its `status`, it is the header of a failed send. */
export type Deliver = (message: Uint8Array, peer: GmpAddress, status: number) => void;

/** A slot is used again, since a sweep makes hundreds of thousands of sends and few at a time. */
interface Send {
  readonly slot: MadSlot<GmpAddress>;
  message: Buffer | undefined;
  to: GmpAddress | undefined;
}
const MOST_SPARE_SENDS = 64;

/** One registration of a program, with what Linux's MAD layer does for it. */
export class Agent {
  /** Sends that wait for a response or an acknowledgement. */
  outstanding = 0;
  readonly mads: MadAgent;
  /** Long messages are split and joined for it, unless it has no RMPP or does its own. */
  readonly #hasRmpp: boolean;
  readonly #spareSends: Send[] = [];

  constructor(
    port: Port,
    readonly registration: Registration,
    timeouts: Clock,
    private readonly deliver: Deliver,
  ) {
    this.#hasRmpp = registration.rmppVersion !== 0 && !registration.userRmpp;
    this.mads = new MadAgent(port, {
      qp: isSmpClass(registration.mgmtClass) ? 0 : 1,
      clock: timeouts,
      firstOwner: FIRST_OWNER,
      rmpp: this.#hasRmpp,
      responsesTimeOut: true,
      zeroCopy: true,
      onRequest: (message, from) => deliver(message, from, 0),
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
    if (message.length > MAD_SIZE && !(this.#hasRmpp && usesRmpp(message))) return false;

    const send = this.#spareSends.pop() ?? this.#newSend();
    send.message = message;
    send.to = to;
    this.outstanding++;
    const timeoutNs = timeoutMs < 0 ? Infinity : timeoutMs * TIMEOUT_NS_PER_MS;
    const isAccepted = send.slot.send(message, to, timeoutNs, retries);
    if (!isAccepted) this.#release(send);
    return isAccepted;
  }

  #newSend(): Send {
    const slot = this.mads.slot((outcome) => {
      const { message, to } = send;
      this.#release(send);
      if (outcome.kind === 'answered') this.deliver(outcome.response, outcome.from, 0);
      else if (outcome.kind !== 'sent')
        this.deliver(message!.subarray(0, MadHeader.size), to!, constants.errno.ETIMEDOUT);
    });
    const send: Send = { slot, message: undefined, to: undefined };
    return send;
  }

  #release(send: Send): void {
    this.outstanding--;
    send.message = undefined;
    if (this.#spareSends.length < MOST_SPARE_SENDS) this.#spareSends.push(send);
  }
}

function usesRmpp(message: Uint8Array): boolean {
  const isActive = (RmppHeader.get.flags(message, MadHeader.size) & RmppFlag.active) !== 0;
  return isActive && rmppDataOffset(MadHeader.get.mgmtClass(message)) !== undefined;
}
