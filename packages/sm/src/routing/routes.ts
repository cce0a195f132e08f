import { Balancer } from './balancer.js';
import type { Exit, SwitchGraph, Tables } from './graph.js';
import { UpDownChoices } from './up-down.js';

/**
 * Each switch's linear forwarding table: balanced, and free of credit loops. A LID that is still
 * where it was keeps its routes in `kept`, which must come from the same switches, order and links.
 */
export function computeRoutes(graph: SwitchGraph, topLid: number, kept: Tables): Uint8Array[] {
  const choices = new UpDownChoices(graph);
  const balancer = new Balancer(graph, choices);
  const tables = graph.emptyTables(topLid);

  for (const isKept of [true, false]) {
    for (let last = 0; last < graph.size; last++) {
      const wanted = ({ lid, port }: Exit): boolean => (kept[last]?.[lid] === port) === isKept;
      const exits = graph.exitsOf(last).filter(wanted);
      if (exits.length > 0) balancer.aimAt(last);
      const { order } = choices;
      for (const { lid, port, isHost } of exits) {
        if (isKept) balancer.pickAsIn(kept, lid);
        else balancer.pick();
        if (isHost) balancer.book();
        for (let i = 0; i < order.length; i++) {
          tables[order[i]!]![lid] = graph.port[balancer.picked[order[i]!]!]!;
        }
        tables[last]![lid] = port;
      }
    }
  }
  return tables;
}
