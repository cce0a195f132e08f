import { constants } from 'node:os';
import type { Clock, GmpAddress, Port } from '@ibkit/fabric';
import { MadHeader, RmppHeader, rmppDataOffset, VendorHeader } from '@ibkit/mad';
import { Refusal } from '../server/session.js';
import { Agent, type Deliver, type Registration } from './agent.js';
import { isSmpClass } from './mad-kinds.js';
import { TID_AT, TransactionId } from './transaction-id.js';

const { EINVAL } = constants.errno;

/** Far from the transaction IDs of the built-in manager and clients, which may share the port. */
const FIRST_OWNER = 0x4000_0000;

/** Linux registers no class above this one but that of directed routes. */
const HIGHEST_CLASS = 0x4f;
const HIGHEST_CLASS_VERSION = 0x82;

const hasOui = (mgmtClass: number): boolean => mgmtClass >= 0x30 && mgmtClass <= 0x4f;

type Sender = GmpAddress & { readonly port: Port };

/** The agents that programs have on one port. It finds the one that each arriving MAD is for. */
export class PortAgents {
  readonly #byOwner = new Map<number, Agent>();
  readonly #servers = new Map<Agent, () => void>();
  #stopListening: (() => void)[] = [];
  #nextOwner = FIRST_OWNER;

  constructor(
    readonly port: Port,
    private readonly timeouts: Clock,
  ) {}

  register(registration: Registration, deliver: Deliver): Agent {
    this.#check(registration);
    const { smps, gmps } = this.port.node;
    const { mgmtClass, methods } = registration;
    const agent = new Agent(this.port, registration, this.#nextOwner++, this.timeouts, deliver);
    if (this.#byOwner.size === 0) {
      this.#stopListening = [smps.listen(this.#onResponse), gmps.listen(this.#onResponse)];
    }
    this.#byOwner.set(agent.owner, agent);
    if (methods.some(Boolean)) {
      const serve = (mad: Uint8Array, from: Sender): boolean => {
        const isTaken = from.port === this.port && asksFor(registration, mad);
        if (isTaken) agent.receive(mad, from);
        return isTaken;
      };
      const stop = isSmpClass(mgmtClass) ? smps.serve(serve) : gmps.serve(mgmtClass, serve);
      this.#servers.set(agent, stop);
    }
    return agent;
  }

  unregister(agent: Agent): void {
    agent.close();
    this.#servers.get(agent)?.();
    this.#servers.delete(agent);
    this.#byOwner.delete(agent.owner);
    if (this.#byOwner.size === 0) for (const stop of this.#stopListening) stop();
  }

  readonly #onResponse = (mad: Uint8Array, from: Sender): void => {
    if (from.port === this.port)
      this.#byOwner.get(TransactionId.get.owner(mad, TID_AT))?.receive(mad, from);
  };

  #check({ mgmtClass, classVersion, rmppVersion, oui, methods }: Registration): void {
    const isKnownClass = mgmtClass <= HIGHEST_CLASS || isSmpClass(mgmtClass);
    if (!isKnownClass || classVersion > HIGHEST_CLASS_VERSION) throw new Refusal(EINVAL);
    // Class 0 makes an agent that serves nothing, and may send any class.
    if (rmppVersion > 1 || (rmppVersion === 1 && mgmtClass !== 0 && !rmppDataOffset(mgmtClass))) {
      throw new Refusal(EINVAL);
    }
    if (hasOui(mgmtClass) && (oui === 0 || oui > 0xffffff)) throw new Refusal(EINVAL);
    for (const { registration: other } of this.#servers.keys()) {
      const isSameClass =
        other.mgmtClass === mgmtClass &&
        other.classVersion === classVersion &&
        (!hasOui(mgmtClass) || other.oui === oui);
      if (isSameClass && other.methods.some((bits, i) => bits & methods[i]!)) {
        const place = `port ${this.port.number} of "${this.port.node.description}"`;
        throw new Refusal(
          EINVAL,
          `class 0x${mgmtClass.toString(16)} is already served on ${place}`,
        );
      }
    }
  }
}

function asksFor(
  { mgmtClass, classVersion, oui, methods }: Registration,
  mad: Uint8Array,
): boolean {
  const method = MadHeader.get.method(mad);
  return (
    MadHeader.get.mgmtClass(mad) === mgmtClass &&
    MadHeader.get.classVersion(mad) === classVersion &&
    (methods[method >> 3]! & (1 << (method & 7))) !== 0 &&
    (!hasOui(mgmtClass) || VendorHeader.get.oui(mad, MadHeader.size + RmppHeader.size) === oui)
  );
}
