// The topologies that benches stand in.
import type { LinkRate, NodeKind, NodeSpec, Topology } from '@ibkit/fabric';
import { EXERCISER_IDS } from '../attributes/subnet.js';
import { fail, quote } from '../error.js';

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

export function twoExercisers(): Topology {
  const ends = [
    { node: 0, port: 1 },
    { node: 1, port: 1 },
  ] as const;
  return { nodes: [exerciserNode(0), exerciserNode(1)], cables: [{ ends, rate: RATE }] };
}

/** A node called `dut`, with no cables. */
export function loneDevice(kind: NodeKind): Topology {
  if (!['adapter', 'switch', 'router'].includes(kind))
    fail('E_TYPE', `peer: ${quote(kind)} is not adapter, switch, router or exerciser`);
  const dut: NodeSpec = {
    kind,
    id: 'dut',
    description: 'dut',
    guid: DUT_GUID,
    systemImageGuid: DUT_GUID,
    vendorId: 0,
    deviceId: 0,
    portCount: kind === 'switch' ? SWITCH_PORTS : 1,
    addresses: [],
  };
  return { nodes: [dut], cables: [] };
}

/** A topology with an exerciser at each place, and the index of each one's node. */
export function plugIn(
  topology: Topology,
  places: readonly string[],
): Topology & { homes: number[] } {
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
  const isCabled = (node: number, among: Topology['cables']): boolean =>
    among.some(({ ends }) => ends.some((end) => end.node === node));
  const cutOff = homes.findIndex(
    (home) => isCabled(home, topology.cables) && !isCabled(home, cables),
  );
  if (cutOff >= 0) fail('E_BUSY', `another exerciser takes the cable of ${quote(places[cutOff]!)}`);
  return { nodes, cables, homes };
}

function locate({ nodes }: Topology, place: string): { node: number; port: number | undefined } {
  const find = (name: string): number => {
    const byId = nodes.findIndex(({ id }) => id === name);
    if (byId >= 0) return byId;
    const [first, ...others] = nodes.filter(({ description }) => description === name);
    if (others.length > 0) {
      const advice = `give an id, such as ${quote(first!.id)}`;
      fail('E_RANGE', `${others.length + 1} nodes are called ${quote(name)}; ${advice}`);
    }
    return nodes.indexOf(first!);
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
