import type { ForwardingTable } from '../subnet/forwarding-table.js';
import { Balancer } from './balancer.js';
import type { Exit, SwitchGraph, Tables } from './graph.js';
import { TableBuilder } from './table-builder.js';

/**
 * Each switch's linear forwarding table: balanced, and free of credit loops. A LID that is still
 * where it was keeps its routes in `kept`, which must come from the same switches, order and links.
 */
export function computeRoutes(graph: SwitchGraph, topLid: number, kept: Tables): ForwardingTable[] {
  const balancer = new Balancer(graph);
  const tables = new TableBuilder(graph, topLid);

  function routeEach(areKept: boolean, portsFor: (exit: Exit) => Uint8Array): void {
    for (let last = 0; last < graph.size; last++) {
      const isKept = ({ lid, port }: Exit): boolean => kept[last]?.portFor(lid) === port;
      const exits = graph.exitsOf(last).filter((exit) => isKept(exit) === areKept);
      if (exits.length > 0) balancer.aimAt(last);
      for (const exit of exits) {
        const ports = portsFor(exit);
        ports[last] = exit.port;
        tables.add(exit.lid, ports);
      }
    }
  }
  routeEach(true, (exit) => balancer.keep(exit, kept));
  balancer.groupLeaves();
  routeEach(false, (exit) => balancer.route(exit));
  return tables.finish();
}
