import { constants } from 'node:os';
import type { Value } from '@ibkit/codec';
import { type Clock, type GmpAddress, isSmpClass, MadAgent, type Port } from '@ibkit/fabric';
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

/** One registration of a program, with what Linux's MAD layer does for it. */
export class Agent {
  /** Sends that wait for a response or an acknowledgement. */
  outstanding = 0;
  readonly mads: MadAgent;
  /** Long messages are split and joined for it, unless it has no RMPP or does its own. */
  readonly #hasRmpp: boolean;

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

    this.outstanding++;
    const isAccepted = this.mads.send(message, to, {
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
}

function usesRmpp(message: Uint8Array): boolean {
  const isActive = (RmppHeader.get.flags(message, MadHeader.size) & RmppFlag.active) !== 0;
  return isActive && rmppDataOffset(MadHeader.get.mgmtClass(message)) !== undefined;
}
