import { ArgumentError } from '@ibkit/codec';
import { NO_ROUTE } from '@ibkit/mad';
import type { ForwardingTable } from '../subnet/forwarding-table.js';
import { nameOf } from '../subnet/known.js';
import type { NodeName } from '../subnet/results.js';
import type { SwitchGraph } from './graph.js';
import { TableBuilder } from './table-builder.js';

/** A switch, as a routing function sees it. */
export interface RoutingSwitch extends NodeName {
  /** To other switches, in the order of the ports. */
  readonly links: readonly RoutingLink[];
}

/** A link, from one switch's side. */
export interface RoutingLink {
  /** The number of the port that it leaves by. */
  readonly port: number;
  /** The switch at its other end. */
  readonly to: RoutingSwitch;
  /** Its data rate, in Gb/s. */
  readonly gbps: number;
}

/** A LID that needs routes. The name is its node's. */
export interface RoutingDestination extends NodeName {
  /** With an LMC, each of a port's LIDs is a destination of its own. */
  readonly lid: number;
  /** How far `lid` is from its port's base LID, which most traffic uses. 0 with no LMC. */
  readonly lidOffset: number;
  /** False for a switch's own LID, and for an aggregation node. */
  readonly isHost: boolean;
  /** The last on the way. The subnet manager fills in that hop. */
  readonly switch: RoutingSwitch;
}

/** The subnet that a sweep found. Switches are in the order of their GUIDs. */
export interface RoutingGraph {
  /** All that the sweep reached. */
  readonly switches: readonly RoutingSwitch[];
  /** Those behind the first switch, then those behind the second, and so on. */
  readonly destinations: readonly RoutingDestination[];
}

/**
 * Is called in each sweep. The function that it returns is asked, for one destination after another,
 * by which of its `links` each switch sends; `undefined` is no route.
 */
export type Routing = (
  graph: RoutingGraph,
) => (from: RoutingSwitch, to: RoutingDestination) => RoutingLink | undefined;

/** Has a user's function fill the tables. Throws if it answers with anything but a link. */
export function routeWith(routing: Routing, graph: SwitchGraph, topLid: number): ForwardingTable[] {
  const switches = describeSwitches(graph);
  const byGuid = [...switches.keys()].sort((a, b) =>
    switches[a]!.guid < switches[b]!.guid ? -1 : 1,
  );
  const destinations: RoutingDestination[] = [];
  const lastPorts: number[] = [];
  for (const last of byGuid) {
    for (const { lid, lidOffset, port, owner, isHost } of graph.exitsOf(last)) {
      const { guid, description } = owner.node;
      const destination = { guid, description, lid, lidOffset, isHost, switch: switches[last]! };
      destinations.push(Object.freeze(destination));
      lastPorts.push(port);
    }
  }

  const choose = routing({
    switches: Object.freeze(byGuid.map((s) => switches[s]!)),
    destinations: Object.freeze(destinations),
  });
  if (typeof choose !== 'function') {
    throw new ArgumentError('the routing function must return a function, (from, to) => link');
  }
  const tables = new TableBuilder(graph, topLid);
  const ports = new Uint8Array(graph.size);
  for (const [i, to] of destinations.entries()) {
    for (const s of byGuid) {
      const from = switches[s]!;
      if (from === to.switch) {
        ports[s] = lastPorts[i]!;
        continue;
      }
      const link = choose(from, to);
      if (link !== undefined && !from.links.includes(link)) {
        const route = `from ${nameOf(from)} to LID ${to.lid}`;
        throw new ArgumentError(`the route ${route} is not one of that switch's links`);
      }
      ports[s] = link?.port ?? NO_ROUTE;
    }
    tables.add(to.lid, ports);
  }
  return tables.finish();
}

function describeSwitches(graph: SwitchGraph): RoutingSwitch[] {
  const { firstEdge, port, target, slowness } = graph;
  const switches = graph.switches.map(({ guid, description }) =>
    Object.freeze({ guid, description, links: [] as RoutingLink[] }),
  );
  for (const [s, { links }] of switches.entries()) {
    for (let edge = firstEdge[s]!; edge < firstEdge[s + 1]!; edge++) {
      const to = switches[target[edge]!]!;
      links.push(Object.freeze({ port: port[edge]!, to, gbps: 1 / slowness[edge]! }));
    }
    Object.freeze(links);
  }
  return switches;
}
