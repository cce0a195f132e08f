import { constants } from 'node:os';
import { type Clock, isSmpClass, type Port } from '@ibkit/fabric';
import { MadHeader, RmppHeader, rmppDataOffset, VendorHeader } from '@ibkit/mad';
import { Refusal } from '../server/session.js';
import { Agent, type Deliver, type Registration } from './agent.js';

const { EINVAL } = constants.errno;

/** Linux registers no class above this one but that of directed routes. */
const HIGHEST_CLASS = 0x4f;
const HIGHEST_CLASS_VERSION = 0x82;

const hasOui = (mgmtClass: number): boolean => mgmtClass >= 0x30 && mgmtClass <= 0x4f;

/** The agents that programs have on one port. No two may serve the same method. */
export class PortAgents {
  readonly #servers = new Set<Agent>();

  constructor(
    readonly port: Port,
    private readonly timeouts: Clock,
  ) {}

  register(registration: Registration, deliver: Deliver): Agent {
    this.#check(registration);
    const agent = new Agent(this.port, registration, this.timeouts, deliver);
    if (registration.methods.some(Boolean)) {
      agent.mads.serve(registration.mgmtClass, (mad) => asksFor(registration, mad));
      this.#servers.add(agent);
    }
    return agent;
  }

  unregister(agent: Agent): void {
    agent.mads.close();
    this.#servers.delete(agent);
  }

  #check({ mgmtClass, classVersion, rmppVersion, oui, methods }: Registration): void {
    const isKnownClass = mgmtClass <= HIGHEST_CLASS || isSmpClass(mgmtClass);
    if (!isKnownClass || classVersion > HIGHEST_CLASS_VERSION) throw new Refusal(EINVAL);
    // Class 0 makes an agent that serves nothing, and may send any class.
    if (rmppVersion > 1 || (rmppVersion === 1 && mgmtClass !== 0 && !rmppDataOffset(mgmtClass))) {
      throw new Refusal(EINVAL);
    }
    if (hasOui(mgmtClass) && (oui === 0 || oui > 0xffffff)) throw new Refusal(EINVAL);
    for (const { registration: other } of this.#servers) {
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
    MadHeader.get.classVersion(mad) === classVersion &&
    (methods[method >> 3]! & (1 << (method & 7))) !== 0 &&
    (!hasOui(mgmtClass) || VendorHeader.get.oui(mad, MadHeader.size + RmppHeader.size) === oui)
  );
}
