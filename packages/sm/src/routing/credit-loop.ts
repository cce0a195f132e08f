import type { KnownPort } from '../subnet/known.js';
import { NO_EDGE, type SwitchGraph, type Tables } from './graph.js';

/** For each edge, a flag for each edge of the switch that it leads to: packets go on by that one. */
interface Turns {
  readonly first: Int32Array;
  readonly taken: Uint8Array;
}

/**
 * A cycle of links on which traffic between hosts can wait for itself, if each switch may forward by
 * any of the sets of tables. Lanes are no way out, as every service level has the same routes.
 */
export function findCreditLoop(
  graph: SwitchGraph,
  alternatives: readonly Tables[],
): KnownPort[] | undefined {
  return findCycle(graph, findTurns(graph, alternatives))?.map((edge) => graph.edges[edge]!);
}

function findTurns(graph: SwitchGraph, alternatives: readonly Tables[]): Turns {
  const { size, firstEdge, target, hosts, edges, port } = graph;
  const first = new Int32Array(target.length + 1);
  for (const [edge, s] of target.entries()) {
    first[edge + 1] = first[edge]! + firstEdge[s + 1]! - firstEdge[s]!;
  }
  const taken = new Uint8Array(first[target.length]!);
  const entryPort = Uint8Array.from(edges, ({ peer }) => peer!.number);
  const sources = [...hosts.keys()].filter((s) => hosts[s]! > 0);
  const visitedFor = new Int32Array(size);

  function follow(lid: number): void {
    const queue = [...sources];
    for (const s of sources) visitedFor[s] = lid;
    for (const s of queue) {
      for (const tables of alternatives) {
        const edge = graph.edgeTo(lid, s, tables);
        if (edge === NO_EDGE) continue;
        const next = target[edge]!;
        if (visitedFor[next] !== lid) queue.push(next);
        visitedFor[next] = lid;
        for (const nextTables of alternatives) {
          const onward = graph.edgeTo(lid, next, nextTables);
          // A switch discards what it would have to send back.
          if (onward === NO_EDGE || port[onward] === entryPort[edge]) continue;
          taken[first[edge]! + onward - firstEdge[next]!] = 1;
        }
      }
    }
  }
  for (const last of sources)
    for (const { lid, isHost } of graph.exitsOf(last)) if (isHost) follow(lid);
  return { first, taken };
}

/** Depth first, with a stack of its own, as a path can be as long as there are edges. */
function findCycle(
  { firstEdge, target }: SwitchGraph,
  { first, taken }: Turns,
): number[] | undefined {
  const nextTurn = first.slice();
  const isOnPath = new Uint8Array(target.length);
  for (let start = 0; start < target.length; start++) {
    const path = [start];
    while (path.length > 0) {
      const edge = path.at(-1)!;
      isOnPath[edge] = 1;
      if (nextTurn[edge] === first[edge + 1]) {
        isOnPath[path.pop()!] = 0;
        continue;
      }
      const turn = nextTurn[edge]!++;
      if (!taken[turn]) continue;
      const onward = firstEdge[target[edge]!]! + turn - first[edge]!;
      if (isOnPath[onward]) return path.slice(path.indexOf(onward));
      path.push(onward);
    }
  }
  return undefined;
}
