import {
  Fabric,
  type FabricOptions,
  type LinkRate,
  type NodeKind,
  type NodeSpec,
  type Port,
  type Topology,
} from '@ibkit/fabric';
import { EXERCISER_IDS } from './attributes/subnet.js';
import { fail, quote } from './error.js';
import { Exerciser } from './exerciser/exerciser.js';
import { type GeneratorProperties, SETTINGS } from './exerciser/settings.js';

/** The rate of the real instrument. */
const RATE: LinkRate = { width: 4, speed: 'SDR' };
const SWITCH_PORTS = 8;
const DUT_GUID = 0x0200_0000_0000_0100n;

function exerciserNode(index: number): NodeSpec {
  const guid = (BigInt(EXERCISER_IDS.VendorID) << 40n) | BigInt((index + 1) << 8);
  const id = `exerciser-${index}`;
  const { VendorID: vendorId, DeviceID: deviceId } = EXERCISER_IDS;
  return {
    kind: 'adapter',
    id,
    description: id,
    guid,
    systemImageGuid: 0n,
    vendorId,
    deviceId,
    portCount: 1,
    addresses: [],
  };
}

/** Exercisers on the ports of a fabric, numbered from 0. Each one's trigger output feeds the others. */
export class Bench {
  /** The port of each exerciser. */
  readonly ports: readonly Port[];
  readonly fabric: Fabric;
  readonly #exercisers: Exerciser[] = [];

  /** Puts an exerciser behind each port, in place of its node's device. */
  constructor(ports: readonly Port[]) {
    const nodes = new Set(ports.map(({ node }) => node));
    this.fabric = ports[0]?.node.fabric ?? fail('E_RANGE', 'a bench needs a port');
    if (
      nodes.size < ports.length ||
      [...nodes].some(({ spec, fabric }) => spec.kind === 'switch' || fabric !== this.fabric)
    ) {
      fail('E_TYPE', 'each exerciser needs an end node of its own, all in one fabric');
    }
    this.ports = [...ports];
    for (const index of ports.keys()) this.restart(index);
  }

  /** Exerciser 0, cabled to port 1 of a node called `dut`, or to exerciser 1. */
  static facing(peer: NodeKind | 'exerciser', options?: FabricOptions): Bench {
    if (peer === 'exerciser') {
      const ends = [
        { node: 0, port: 1 },
        { node: 1, port: 1 },
      ] as const;
      const nodes = [exerciserNode(0), exerciserNode(1)];
      return new Bench(new Fabric({ nodes, cables: [{ ends, rate: RATE }] }, options).links[0]!);
    }
    if (!['adapter', 'switch', 'router'].includes(peer))
      fail('E_TYPE', `peer: ${quote(peer)} is not adapter, switch, router or exerciser`);
    const dut: NodeSpec = {
      kind: peer,
      id: 'dut',
      description: 'dut',
      guid: DUT_GUID,
      systemImageGuid: DUT_GUID,
      vendorId: 0,
      deviceId: 0,
      portCount: peer === 'switch' ? SWITCH_PORTS : 1,
      addresses: [],
    };
    return Bench.within({ nodes: [dut], cables: [] }, ['dut:1'], options);
  }

  /**
   * Builds a topology with an exerciser at each place. `NODE:PORT` cables one to that port, pulling
   * any other cable. `NODE` has one stand in for that end node. A node goes by its id or description.
   */
  static within(topology: Topology, places: readonly string[], options?: FabricOptions): Bench {
    const nodes = [...topology.nodes];
    let cables = [...topology.cables];
    const taken = new Set<string>();
    const homes = places.map((place, index) => {
      const { node, port } = locate(topology, place);
      if (taken.has(`${node}:${port}`)) fail('E_BUSY', `${quote(place)} has an exerciser already`);
      taken.add(`${node}:${port}`);
      if (port === undefined) return node;
      const old = cables.find(({ ends }) =>
        ends.some((end) => end.node === node && end.port === port),
      );
      const home = nodes.push(exerciserNode(index)) - 1;
      cables = cables.filter((cable) => cable !== old);
      cables.push({
        ends: [
          { node: home, port: 1 },
          { node, port },
        ],
        rate: old?.rate ?? RATE,
      });
      return home;
    });
    const fabric = new Fabric({ nodes, cables }, options);
    const portsOfHomes = homes.map((home) => fabric.nodes[home]!.ports);
    return new Bench(portsOfHomes.map((ports) => ports.find(({ peer }) => peer) ?? ports[0]!));
  }

  /** @internal */
  isBusy(index: number): boolean {
    return this.#exercisers[index]?.context.events.listener !== undefined;
  }

  /** @internal */
  restart(index: number, settings: GeneratorProperties = SETTINGS.defaults()): Exerciser {
    this.#exercisers[index]?.close();
    const pulse = (): void => {
      for (const [other, exerciser] of this.#exercisers.entries())
        if (other !== index) exerciser.triggerIn();
    };
    this.#exercisers[index] = new Exerciser(this.ports[index]!, settings, pulse);
    return this.#exercisers[index];
  }
}

function locate({ nodes }: Topology, place: string): { node: number; port: number | undefined } {
  const find = (name: string): number => {
    const byId = nodes.findIndex(({ id }) => id === name);
    return byId < 0 ? nodes.findIndex(({ description }) => description === name) : byId;
  };
  const digits = find(place) < 0 ? /:(\d{1,9})$/.exec(place)?.[1] : undefined;
  const name = digits ? place.slice(0, -digits.length - 1) : place;
  const node = find(name);
  const { kind, portCount } = nodes[node] ?? fail('E_RANGE', `no node is called ${quote(name)}`);
  if (!digits && kind === 'switch')
    fail('E_TYPE', `${quote(name)} is a switch: name a port, as in ${quote(`${name}:1`)}`);
  const port = digits ? Number(digits) : undefined;
  if (port === 0 || (port ?? 0) > portCount)
    fail('E_RANGE', `${quote(name)} has ports 1 to ${portCount}, not ${port}`);
  return { node, port };
}
