import { nameOf } from '../subnet/known.js';
import { NO_EDGE, type SwitchGraph, type Tables } from './graph.js';

/** A line about the routes that end early or go round, from any switch to a host or from a host's. */
export function findLostRoutes(graph: SwitchGraph, tables: Tables): string[] {
  const { size, target, hosts, switches } = graph;
  let count = 0;
  let example = '';
  const fate = new Int8Array(size);
  for (let last = 0; last < size; last++) {
    for (const { lid, isHost } of graph.exitsOf(last)) {
      fate.fill(0)[last] = 1;
      for (let start = 0; start < size; start++) {
        if (!isHost && hosts[start] === 0) continue;
        // Each switch on the way counts as lost until the walk arrives, which also ends a loop.
        const way: number[] = [];
        let s = start;
        while (fate[s] === 0) {
          fate[s] = -1;
          way.push(s);
          const edge = graph.edgeTo(lid, s, tables);
          if (edge !== NO_EDGE) s = target[edge]!;
        }
        for (const passed of way) fate[passed] = fate[s]!;
        if (fate[start]! > 0) continue;
        count++;
        example ||= `from ${nameOf(switches[start]!)} to LID ${lid}`;
      }
    }
  }
  return count > 0 ? [`${count} of the routes do not arrive, the first ${example}`] : [];
}
