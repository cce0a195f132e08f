import { LIDS_PER_BLOCK, NO_ROUTE } from '@ibkit/mad';
import type { KnownNode } from '../subnet.js';
import { Balancer } from './balancer.js';
import { carriesTraffic, SwitchGraph } from './graph.js';
import { rankSwitches } from './ranking.js';
import { UpDownChoices } from './up-down.js';

/** Each switch's linear forwarding table, in whole blocks: balanced, and free of credit loops. */
export function computeRoutes(
  nodes: Iterable<KnownNode>,
  topLid: number,
): Map<KnownNode, Uint8Array> {
  const found = new SwitchGraph([...nodes].filter(({ kind }) => kind === 'switch'));
  const graph = new SwitchGraph(rankSwitches(found).map((index) => found.switches[index]!));
  const choices = new UpDownChoices(graph);
  const balancer = new Balancer(graph, choices);
  const tableSize = Math.ceil((topLid + 1) / LIDS_PER_BLOCK) * LIDS_PER_BLOCK;
  const tables = graph.switches.map(() => new Uint8Array(tableSize).fill(NO_ROUTE));

  for (const [last, node] of graph.switches.entries()) {
    choices.aimAt(last);
    for (const exit of node.ports) {
      const destination = exit?.number === 0 ? exit : exit?.peer;
      if (!exit || !destination?.lid) continue;
      balancer.pick();
      if (carriesTraffic(destination.node)) balancer.book();
      const { order } = choices;
      for (let i = 0; i < order.length; i++) {
        tables[order[i]!]![destination.lid] = graph.port[balancer.picked[order[i]!]!]!;
      }
      tables[last]![destination.lid] = exit.number;
    }
  }
  return new Map(graph.switches.map((node, index) => [node, tables[index]!]));
}
