import { constants } from 'node:os';
import type { Value } from '@ibkit/codec';
import type { GmpAddress } from '@ibkit/fabric';
import { MAD_SIZE, MadHeader } from '@ibkit/mad';
import type { Channel } from '../server/channel.js';
import { Refusal } from '../server/session.js';
import { receivedHeader, wireAddress } from './addresses.js';
import type { Agent, Registration } from './agent.js';
import { UmadReceived, type UmadSend } from './messages.js';
import type { PortAgents } from './port-agents.js';

const { EINVAL, ENOMEM } = constants.errno;

const MAX_AGENTS = 32;
/** While a program has this much unread, further MADs for it are lost. */
const MAX_BACKLOG_BYTES = 32 * 2 ** 20;

/** A port as one `umad_open_port` has it. */
export class Handle {
  readonly #agents = new Map<number, Agent>();

  constructor(
    private readonly portAgents: PortAgents,
    private readonly inbox: Channel,
  ) {}

  /** Returns the agent's id: the lowest that is free. */
  register(registration: Registration): number {
    let id = 0;
    while (this.#agents.has(id)) id++;
    if (id === MAX_AGENTS) throw new Refusal(ENOMEM);
    const agent = this.portAgents.register(registration, (message, peer, status) =>
      this.#deliver(id, message, peer, status),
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
    const to = wireAddress(this.portAgents.port, request);
    const agent = this.#agents.get(request.agent);
    if (agent) agent.send(message, to, request.timeoutMs, request.retries);
    else this.#deliver(request.agent, message.subarray(0, MadHeader.size), to, EINVAL);
  }

  close(): void {
    for (const id of this.#agents.keys()) this.unregister(id);
  }

  #deliver(agent: number, message: Uint8Array, peer: GmpAddress, status: number): void {
    if (this.inbox.backlog > MAX_BACKLOG_BYTES) return;
    const { length } = message;
    const header = receivedHeader(this.portAgents.port, peer, agent, status, length);
    const padded = length < MAD_SIZE ? Buffer.concat([message], MAD_SIZE) : message;
    this.inbox.send(UmadReceived, header, padded);
  }
}
