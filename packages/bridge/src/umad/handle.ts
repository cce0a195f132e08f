import { constants } from 'node:os';
import type { Value } from '@ibkit/codec';
import { MadHeader } from '@ibkit/mad';
import type { UmadSend } from '../protocol/umad.js';
import type { Channel } from '../server/channel.js';
import { Refusal } from '../server/session.js';
import { wireAddress } from './addresses.js';
import type { Agent, Registration } from './agent.js';
import { Inbox } from './inbox.js';
import type { PortAgents } from './port-agents.js';

const { EINVAL, ENOMEM } = constants.errno;

const MAX_AGENTS = 32;
const MAX_OUTSTANDING = 2 ** 16;
/** The most sends that the library makes in a row without waiting for an answer. */
const MAX_UNCONFIRMED = 1024;

/** A port as one `umad_open_port` has it. */
export class Handle {
  readonly #agents = new Map<number, Agent>();
  readonly #inbox: Inbox;

  constructor(
    private readonly portAgents: PortAgents,
    channel: Channel,
  ) {
    this.#inbox = new Inbox(portAgents.port, channel);
  }

  /** Returns the agent's id: the lowest that is free. */
  register(registration: Registration): number {
    let id = 0;
    while (this.#agents.has(id)) id++;
    if (id === MAX_AGENTS) throw new Refusal(ENOMEM);
    const agent = this.portAgents.register(registration, (message, peer, status) =>
      this.#inbox.deliver(id, message, peer, status),
    );
    this.#agents.set(id, agent);
    return id;
  }

  unregister(id: number): void {
    const agent = this.#agents.get(id);
    if (!agent) throw new Refusal(EINVAL);
    this.#agents.delete(id);
    this.portAgents.unregister(agent);
  }

  send(request: Value<typeof UmadSend>, message: Buffer): void {
    const { port } = this.portAgents;
    const to = wireAddress(port, request);
    const agent = this.#agents.get(request.agent);
    const mostOutstanding = MAX_OUTSTANDING + (request.wantsAnswer ? 0 : MAX_UNCONFIRMED);
    let errno = 0;
    if (!agent || (request.hasGrh && !port.guids[request.gidIndex])) errno = EINVAL;
    else if (agent.outstanding >= mostOutstanding) errno = ENOMEM;
    else if (!agent.send(message, to, request.timeoutMs, request.retries)) errno = EINVAL;
    if (errno === 0) return;
    if (request.wantsAnswer) throw new Refusal(errno);
    this.#inbox.deliver(request.agent, message.subarray(0, MadHeader.size), to, errno);
  }

  close(): void {
    for (const id of this.#agents.keys()) this.unregister(id);
  }
}
