import type { Bridge } from '@ibkit/bridge';
import { FaultError } from '@ibkit/fabric';
import type { FabricData } from '@ibkit/inspector';
import { nodeNamed } from '../hosts.js';
import { InputError } from '../input-error.js';
import { fabricData } from '../report/fabric-data.js';
import type { Subnet } from '../subnet.js';
import { IbsimConsole } from './ibsim-console.js';
import { LiveTraffic } from './live-traffic.js';
import type { ControlRequest, ControlResponses } from './requests.js';
import { describeNode, fabricStatus } from './status.js';
import { writeTopology } from './write-topology.js';

type Handlers = {
  /** For `ibkit view` alone, so that what the inspector draws is free to change. */
  readonly picture: () => FabricData;
} & {
  readonly [Command in keyof ControlResponses]: (
    request: ControlRequest & { command: Command },
  ) => ControlResponses[Command] extends null
    ? void
    : ControlResponses[Command] | Promise<ControlResponses[Command]>;
};

/** Answers control requests, which may be any JSON. */
export class Controller {
  readonly quitting: Promise<void>;
  readonly #handlers: Handlers;

  constructor(
    subnet: Subnet,
    private readonly bridge: Bridge,
  ) {
    const { fabric } = subnet;
    const traffic = new LiveTraffic(subnet);
    const ibsim = new IbsimConsole(fabric);
    let quit!: () => void;
    this.quitting = new Promise((resolve) => {
      quit = resolve;
    });
    this.#handlers = {
      status: () => ({
        ...fabricStatus(fabric),
        clients: bridge.clients.map(({ id, pid, program, node }) => ({
          id,
          pid,
          program,
          host: node.description,
        })),
        traffic: traffic.state,
      }),
      nodes: ({ node }) =>
        (node === undefined ? fabric.nodes : [nodeNamed(fabric, node)]).map(describeNode),
      address: ({ node }) => {
        const address = bridge.addressOf(nodeNamed(fabric, node));
        if (!address) throw new InputError(`"${node}" is not a host, so it has no address`);
        return address;
      },
      topology: () => writeTopology(fabric),
      picture: () => fabricData(fabric),
      fault: ({ fault }) => void subnet.applyFault(fault ?? {}),
      startTraffic: (request) => traffic.start(request.traffic ?? {}),
      awaitTraffic: () => traffic.result(),
      ibsim: ({ words }) => ibsim.run(Array.isArray(words) ? words.map(String) : []),
      disconnect: (request) => {
        const client = bridge.clients.find(({ id }) => id === request.client);
        if (!client) throw new InputError(`there is no client ${request.client}`);
        bridge.disconnect(client);
      },
      // The response leaves first.
      quit: () => void setImmediate(quit),
    };
  }

  async answer(request: ControlRequest): Promise<unknown> {
    const command = request?.command;
    if (!Object.hasOwn(this.#handlers, command)) {
      const known = Object.keys(this.#handlers).join(', ');
      throw new InputError(`a request's command cannot be ${command}; the commands are ${known}`);
    }
    try {
      const handler = this.#handlers[command] as (request: ControlRequest) => unknown;
      return (await this.bridge.act(() => handler(request))) ?? null;
    } catch (error) {
      throw error instanceof FaultError ? new InputError(error.message, { cause: error }) : error;
    }
  }
}
