import { printable } from '@ibkit/codec';
import {
  Fabric,
  type FabricOptions,
  isAggregationNode,
  type Port,
  type Topology,
} from '@ibkit/fabric';
import { Adapter } from '@ibkit/hca';
import { SubnetManager, type SweepResult } from '@ibkit/sm';
import { CaptureFile, isSameFile } from './files/capture-file.js';
import { loadTopology } from './files/load-topology.js';
import { InputError } from './input-error.js';
import type { TrafficOptions } from './traffic/options.js';
import { runTraffic, type TrafficResult } from './traffic/run-traffic.js';

export const DEFAULT_TOPOLOGY = 'fat-tree:8x2';

/** What `bringUp` takes. */
export interface SubnetOptions extends FabricOptions {
  /** A file's path, `fat-tree:RADIXxLEVELS`, or a topology. `fat-tree:8x2` unless given. */
  readonly topology?: string | Topology | undefined;
  /** A pcap file that gets every packet, bring-up included. It appears at `close`. */
  readonly capture?: string | undefined;
  /** With `none`, ports stay down for another subnet manager to bring up. `builtin` unless given. */
  readonly sm?: 'builtin' | 'none' | undefined;
}

/** A fabric with a subnet manager and an adapter on every host, ready for traffic. */
export class Subnet {
  readonly fabric: Fabric;
  /** The adapter of every host, active or not, less aggregation nodes. */
  readonly adapters: readonly Adapter[];
  /** Oddities in the topology, and parts of it that stayed down. Each is one line, safe to print. */
  readonly warnings: readonly string[];

  readonly #capture: CaptureFile | undefined;
  readonly #sweep: SweepResult | undefined;

  /** @internal */
  constructor(
    fabric: Fabric,
    warnings: readonly string[],
    capture: CaptureFile | undefined,
    { sm }: SubnetOptions,
  ) {
    this.fabric = fabric;
    this.#capture = capture;
    if (capture) fabric.tap((packet, timeNs) => capture.write(packet, timeNs));
    const adapters = fabric.nodes
      .filter(({ spec }) => spec.kind === 'adapter' && !isAggregationNode(spec.description))
      .map((node) => new Adapter(node));
    this.adapters = adapters;
    this.warnings = warnings;
    if (sm === 'none') return;

    let sweep: SweepResult | undefined;
    new SubnetManager(managersPort(fabric, adapters)).sweep((result) => {
      sweep = result;
    });
    fabric.clock.run();
    this.#sweep = sweep!;
    this.warnings = [
      ...warnings,
      ...this.sweep.problems,
      ...leftDown(fabric, this.sweep, adapters),
    ];
  }

  /** The adapters that can carry traffic now. */
  get hosts(): readonly Adapter[] {
    return this.adapters.filter(({ port }) => port.state === 'active');
  }

  /** What the subnet manager did to bring it up. Throws if there is none. */
  get sweep(): SweepResult {
    if (!this.#sweep) throw new Error('this subnet has no subnet manager of its own');
    return this.#sweep;
  }

  /** The host with this id or, failing that, the first with this description. */
  host(name: string): Adapter {
    const node = this.fabric.findNode(name);
    const host = this.hosts.find((adapter) => adapter.node === node);
    if (host) return host;
    throw new InputError(node ? `"${name}" is not an active host` : `no node is called "${name}"`);
  }

  /** Lets virtual time pass until nothing is left to happen. */
  run(): void {
    this.fabric.clock.run();
  }

  /** Moves messages between the hosts, to the end, and compares what arrives with what was sent. */
  runTraffic(options: TrafficOptions = {}): TrafficResult {
    return runTraffic(this.fabric, this.hosts, options);
  }

  /** Finishes the capture, if there is one; or, with `discardCapture`, leaves no trace of it. */
  close({ discardCapture = false }: { discardCapture?: boolean } = {}): void {
    if (discardCapture) this.#capture?.discard();
    else this.#capture?.finish();
  }
}

/** Builds a fabric and has the subnet manager bring it up. Throws an `InputError` for a bad file. */
export function bringUp(options: SubnetOptions = {}): Subnet {
  const { topology: given = DEFAULT_TOPOLOGY, capture: capturePath } = options;
  const topology = typeof given === 'string' ? loadTopology(given) : { warnings: [], ...given };
  if (typeof given === 'string' && capturePath && isSameFile(given, capturePath)) {
    throw new InputError(`${capturePath}: the capture would replace the topology`);
  }
  const fabric = new Fabric(topology, options);
  const capture = capturePath ? new CaptureFile(capturePath) : undefined;
  try {
    return new Subnet(fabric, topology.warnings, capture, options);
  } catch (error) {
    capture?.discard();
    throw error;
  }
}

/** That of the first host with a cable or, where there is none, of the first node with one. */
function managersPort({ nodes }: Fabric, adapters: readonly Adapter[]): Port {
  const cabled =
    adapters.find(({ port }) => port.peer)?.port ??
    nodes.flatMap(({ ports }) => ports).find(({ peer }) => peer);
  if (!cabled) throw new InputError('the topology has no cables');
  return cabled.node.port(0) ?? cabled;
}

function leftDown(fabric: Fabric, sweep: SweepResult, adapters: readonly Adapter[]): string[] {
  const nodes = fabric.nodes.length - sweep.nodes;
  const links = fabric.links.length - sweep.activeLinks;
  if (nodes === 0 && links === 0) return [];
  const idle = adapters.filter(({ port }) => port.state !== 'active');
  const hosts = idle[0]
    ? `; ${idle.length} of the hosts, "${idle[0].node.spec.description}" first, carry no traffic`
    : '';
  return [
    printable(
      `the subnet manager cannot reach ${nodes} of the nodes and ${links} of the links${hosts}`,
    ),
  ];
}
