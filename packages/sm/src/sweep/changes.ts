// One sweep's findings beside those of the sweep before.
import { SwitchInfo } from '@ibkit/mad';
import { type KnownNode, type KnownPort, linkName, portsOf, stateOf } from '../subnet/known.js';
import type { NodeName, SweepChanges } from '../subnet/results.js';

type Nodes = ReadonlyMap<bigint, KnownNode>;

export const NO_CHANGES: SweepChanges = {
  nodesFound: [],
  nodesLost: [],
  nodesRenamed: [],
  linksUp: [],
  linksDown: [],
};

/** Carries over what is known of each node's tables, unless it may have been switched off since. */
export function inheritTables(before: Nodes, now: Nodes): void {
  for (const node of now.values()) {
    const old = before.get(node.guid);
    if (!old || (node.kind === 'switch' && mayHaveRestarted(node, old))) continue;
    node.routes = old.routes;
    node.unconfirmed = old.unconfirmed;
    for (const port of portsOf([node])) {
      if (stateOf(port) !== 'initialize') port.written = old.ports[port.number]?.written;
    }
  }
}

function mayHaveRestarted(node: KnownNode, old: KnownNode): boolean {
  const [top, oldTop] = [node, old].map(
    ({ switchInfo }) => switchInfo && SwitchInfo.get.linearFdbTop(switchInfo),
  );
  return top !== oldTop || !node.ports.some((port) => port?.peer && stateOf(port) === 'active');
}

export function compareSweeps(before: Nodes, now: Nodes): SweepChanges {
  const names = (nodes: Nodes, test: (node: KnownNode) => boolean): NodeName[] =>
    [...nodes.values()].filter(test).map(({ guid, description }) => ({ guid, description }));
  const wasDown = (port: KnownPort): boolean =>
    !isLinkIn(before, port) || stateOf(port) === 'initialize';
  return {
    nodesFound: names(now, ({ guid }) => !before.has(guid)),
    nodesLost: names(before, ({ guid }) => !now.has(guid)),
    nodesRenamed: names(
      now,
      ({ guid, description }) => (before.get(guid)?.description ?? description) !== description,
    ),
    linksUp: linksOf(now).filter(wasDown).map(linkName),
    linksDown: linksOf(before)
      .filter((port) => !isLinkIn(now, port))
      .map(linkName),
  };
}

/** One end of each link: the first to be discovered. */
function linksOf(nodes: Nodes): KnownPort[] {
  const ends = new Set<KnownPort>();
  for (const port of portsOf(nodes.values())) if (port.peer && !ends.has(port.peer)) ends.add(port);
  return [...ends];
}

export function isLinkIn(nodes: Nodes, { node, number, peer }: KnownPort): boolean {
  const other = nodes.get(node.guid)?.ports[number]?.peer;
  return other?.node.guid === peer!.node.guid && other.number === peer!.number;
}
