import { printable } from '@ibkit/codec';
import type { Port } from '@ibkit/fabric';
import { PortInfo } from '@ibkit/mad';
import { activatePorts, armPorts, setTableTops, writeTables } from './configure.js';
import { Discovery } from './discovery.js';
import { assignLids } from './lids.js';
import { computeRoutes } from './routing/routes.js';
import { type Batch, SmpClient } from './smp-client.js';
import { isEndPort, type KnownPort, portsOf } from './subnet.js';

/** What a sweep found and did. */
export interface SweepResult {
  /** Nodes that answered. */
  readonly nodes: number;
  /** Ports that have a LID: each switch, and each adapter or router port that was reached. */
  readonly lids: number;
  /** Links whose two ends both reported `active`. */
  readonly activeLinks: number;
  /** Requests sent, retries included. */
  readonly smps: number;
  readonly durationNs: number;
  /** What could not be reached or set. Each is one line, safe to print. */
  readonly problems: readonly string[];
}

/** A subnet manager. All that it learns and changes, it does by SMPs from its one port. */
export class SubnetManager {
  readonly #port: Port;
  #sweeping = false;

  /** `port` is an adapter's port, or a switch's port 0. */
  constructor(port: Port) {
    if (port.node.spec.kind === 'switch' && port.number !== 0) {
      throw new RangeError('on a switch, a subnet manager runs on port 0');
    }
    this.#port = port;
    port.isSm = true;
  }

  /**
   * Starts to discover the fabric, assign LIDs, write routes and activate ports. The work is done
   * as the fabric's clock runs.
   */
  sweep(onDone?: (result: SweepResult) => void): void {
    if (this.#sweeping) throw new Error('a sweep is already under way');
    this.#sweeping = true;
    const { clock } = this.#port.node.fabric;
    const startNs = clock.now;
    const discovery = new Discovery();
    const client: SmpClient = new SmpClient(this.#port, bringUp(discovery), () => {
      this.#sweeping = false;
      const ports = [...portsOf(discovery.nodes.values())];
      onDone?.({
        nodes: discovery.nodes.size,
        lids: ports.filter(({ lid, info }) => lid && PortInfo.get.lid(info!) === lid).length,
        activeLinks: ports.filter((port) => isActive(port) && isActive(port.peer)).length / 2,
        smps: client.sent,
        durationNs: clock.now - startNs,
        problems: [...discovery.problems, ...client.failures].map(printable),
      });
    });
  }
}

function* bringUp(discovery: Discovery): Generator<Batch> {
  yield* discovery.batches();
  const { nodes, home, problems } = discovery;
  if (!home?.info) return;
  const ports = [...portsOf(nodes.values())];
  const endPorts = ports.filter(isEndPort);
  const topLid = assignLids(endPorts);
  const leftOut = endPorts.filter(({ lid }) => lid === 0).length;
  if (leftOut > 0) problems.push(`there are no LIDs left for ${leftOut} ports`);

  yield armPorts(ports, home.lid);
  const tables = computeRoutes(nodes.values(), topLid);
  yield setTableTops(tables.keys(), topLid);
  yield writeTables(tables);
  yield activatePorts(ports);
}

function isActive(port: KnownPort | undefined): boolean {
  return port?.info !== undefined && PortInfo.get.portState(port.info) === 'active';
}
