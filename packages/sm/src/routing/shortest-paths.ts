import type { Routing, RoutingLink, RoutingSwitch } from './custom.js';
import { firstChoice } from './rotation.js';

type Counts = Map<RoutingLink, number>;

/**
 * Takes a shortest path and, among those, the link with the fewest hosts routed over it so far. With
 * an LMC, a port's LIDs take different links, and each offset from the base LID is counted apart. It
 * gives no thought to credit loops, so a ring of five switches or more can deadlock.
 */
export const shortestPaths: Routing = () => {
  const usesByOffset: Counts[] = [];
  /** The LIDs of the latest port that each link carries. */
  const siblings: Counts = new Map();
  let baseLid = 0;
  let hops = new Map<RoutingSwitch, number>();
  return (from, { switch: last, lid, lidOffset, isHost }) => {
    if (hops.get(last) !== 0) hops = hopsTo(last);
    if (baseLid !== lid - lidOffset) siblings.clear();
    baseLid = lid - lidOffset;
    usesByOffset[lidOffset] ??= new Map();
    const uses = usesByOffset[lidOffset];
    const distance = hops.get(from)!;
    const nearer = from.links.filter((link) => hops.get(link.to)! < distance);
    const start = firstChoice(lidOffset, nearer.length, distance);
    let best = nearer[start];
    if (!best) return undefined;
    for (let i = 1; i < nearer.length; i++) {
      const link = nearer[(start + i) % nearer.length]!;
      if ((compare(siblings, link, best) || compare(uses, link, best)) < 0) best = link;
    }
    for (const counts of isHost ? [siblings, uses] : [siblings]) {
      counts.set(best, (counts.get(best) ?? 0) + 1);
    }
    return best;
  };
};

function compare(counts: Counts, a: RoutingLink, b: RoutingLink): number {
  return (counts.get(a) ?? 0) - (counts.get(b) ?? 0);
}

function hopsTo(last: RoutingSwitch): Map<RoutingSwitch, number> {
  const hops = new Map([[last, 0]]);
  for (const [{ links }, count] of hops) {
    for (const { to } of links) if (!hops.has(to)) hops.set(to, count + 1);
  }
  return hops;
}
