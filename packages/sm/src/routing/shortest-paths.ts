import type { Routing, RoutingLink, RoutingSwitch } from './custom.js';

/**
 * Takes a shortest path and, among those, the link with the fewest hosts routed over it so far. It
 * gives no thought to credit loops, so a ring of five switches or more can deadlock.
 */
export const shortestPaths: Routing = () => {
  const uses = new Map<RoutingLink, number>();
  const usesOf = (link: RoutingLink): number => uses.get(link) ?? 0;
  let hops = new Map<RoutingSwitch, number>();
  return (from, to) => {
    if (hops.get(to.switch) !== 0) hops = hopsTo(to.switch);
    let best: RoutingLink | undefined;
    for (const link of from.links) {
      const isNearer = hops.get(link.to)! < hops.get(from)!;
      if (isNearer && (!best || usesOf(link) < usesOf(best))) best = link;
    }
    if (best && to.isHost) uses.set(best, usesOf(best) + 1);
    return best;
  };
};

function hopsTo(last: RoutingSwitch): Map<RoutingSwitch, number> {
  const hops = new Map([[last, 0]]);
  for (const [{ links }, count] of hops) {
    for (const { to } of links) if (!hops.has(to)) hops.set(to, count + 1);
  }
  return hops;
}
