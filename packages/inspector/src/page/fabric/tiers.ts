// Sorts a fabric's switches into tiers, and orders each tier so that few cables cross.
import {
  aggMean,
  coordCenter,
  type Decross,
  graph,
  type Layering,
  sugiyama,
  twolayerAgg,
} from 'd3-dag';
import type { FabricData } from '../../fabric-data.js';

/** Indices into a fabric's `nodes` and `links`. */
export interface Arrangement {
  /** Leaves first, each from left to right. */
  readonly tiers: readonly (readonly number[])[];
  /** For each node in a tier, the cables to the hosts that hang from it, by port. */
  readonly hostLinks: ReadonlyMap<number, readonly number[]>;
}

const SWEEPS = 4;
const BY_NAME = new Intl.Collator('en', { numeric: true });

export function arrange({ nodes, links }: FabricData): Arrangement {
  const isSwitch = (node: number): boolean => nodes[node]!.kind === 'switch';
  // Hosts that are cabled to each other have no switch to hang from, and stand in a tier themselves.
  const placed = new Set([...nodes.keys()].filter(isSwitch));
  for (const { ends } of links) {
    if (!ends.some(({ node }) => isSwitch(node))) for (const { node } of ends) placed.add(node);
  }
  const peers = new Map([...placed].map((node) => [node, new Set<number>()]));
  const hanging = new Map(
    [...placed].map((node) => [node, [] as { link: number; port: number }[]]),
  );
  const hosts = nodes.map(() => 0);
  for (const [link, { ends }] of links.entries()) {
    for (const [near, far] of [ends, ends.toReversed()]) {
      if (!placed.has(near!.node) || near!.node === far!.node) continue;
      if (placed.has(far!.node)) peers.get(near!.node)!.add(far!.node);
      else if (nodes[far!.node]!.kind !== 'aggregation') {
        hanging.get(near!.node)!.push({ link, port: near!.port });
        hosts[near!.node]!++;
      }
    }
  }
  const byPort = [...hanging].map(([node, list]): [number, number[]] => [
    node,
    list.sort((a, b) => a.port - b.port).map(({ link }) => link),
  ]);
  return {
    tiers: ordered(tiersOf(peers, hosts), peers, (node) => nodes[node]!.description),
    hostLinks: new Map(byPort),
  };
}

type Peers = ReadonlyMap<number, ReadonlySet<number>>;

/** By distance from the nearest leaf. */
function tiersOf(peers: Peers, hosts: readonly number[]): Map<number, number> {
  const around = (node: number): number[] => [...peers.get(node)!];
  // A spine often has a management or storage host or two. It is a spine all the same.
  const isLeaf = (node: number): boolean =>
    hosts[node]! > 0 && around(node).filter((peer) => hosts[peer]! > 2 * hosts[node]!).length < 2;
  const tiers = new Map([...peers.keys()].filter(isLeaf).map((node) => [node, 0]));
  // A map's iterator also visits what is added on the way, which makes this breadth first.
  for (const [node, tier] of tiers) {
    for (const peer of around(node)) if (!tiers.has(peer)) tiers.set(peer, tier + 1);
  }
  // A leaf with no hosts yet would stand above the spines. It belongs beside its like.
  for (const [node, tier] of tiers) {
    const mine = around(node);
    if (tier < 2 || mine.some((peer) => tiers.get(peer) !== tier - 1)) continue;
    const isTwin = (other: number): boolean =>
      tiers.get(other) === tier - 2 && mine.every((peer) => peers.get(other)!.has(peer));
    if (around(mine[0]!).some(isTwin)) tiers.set(node, tier - 2);
  }
  for (const node of peers.keys()) if (!tiers.has(node)) tiers.set(node, 0);
  return tiers;
}

function ordered(
  tiers: ReadonlyMap<number, number>,
  peers: Peers,
  nameOf: (node: number) => string,
): number[][] {
  const dag = graph<number, undefined>();
  const vertices = new Map([...peers.keys()].map((node) => [node, dag.node(node)]));
  for (const [node, vertex] of vertices) {
    for (const peer of peers.get(node)!) {
      if (tiers.get(peer) === tiers.get(node)! + 1) dag.link(vertex, vertices.get(peer)!);
    }
  }
  const top = [...tiers.values()].reduce((a, b) => Math.max(a, b), 0);
  const layering: Layering<number, undefined> = (given) => {
    for (const vertex of given.nodes()) vertex.y = tiers.get(vertex.data)!;
    return top;
  };
  // The library's own driver counts crossings after each sweep, which takes seconds at 500 switches.
  const decross: Decross<number, undefined> = (layers) => {
    const rank = ({ data }: (typeof layers)[0][0]): string =>
      data.role === 'node' ? nameOf(data.node.data) : '';
    for (const layer of layers) layer.sort((a, b) => BY_NAME.compare(rank(a), rank(b)));
    const order = twolayerAgg().aggregator(aggMean);
    // The two lowest tiers settle first and are then left alone, which keeps each pod together.
    for (let sweep = 0; top > 0 && sweep < SWEEPS; sweep++) {
      for (const isUpward of [true, false]) order(layers[0]!, layers[1]!, isUpward);
    }
    for (let i = 0; i < top; i++) order(layers[i]!, layers[i + 1]!, true);
  };
  sugiyama().layering(layering).decross(decross).coord(coordCenter())(dag);
  const rows = Array.from({ length: top + 1 }, (): number[] => []);
  for (const { data } of [...vertices.values()].sort((a, b) => a.x - b.x)) {
    rows[tiers.get(data)!]!.push(data);
  }
  return rows.filter((row) => row.length > 0);
}
