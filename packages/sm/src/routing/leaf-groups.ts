import type { SwitchGraph } from './graph.js';

/**
 * Leaves with the same links, hosts and loads pick the same routes, as most of a pod's do. So one
 * leads each such group: it picks for all, and the loads on its edges stand for those of the rest.
 */
export class LeafGroups {
  /** For each switch: how many it picks for, itself included. 0 if it follows another. */
  readonly weight: Int32Array;
  /** The switches that have a route to the destination and follow no other, nearest first. */
  leaders: Int32Array;

  #followers: Int32Array;
  /** Holds both of those lists. */
  readonly #routed: Int32Array;
  /** For each switch: the one that picks for it. */
  readonly #leader: Int32Array;
  /** The destination, which is in no group meanwhile, as it sends nothing to its own hosts. */
  #apart: number | undefined;
  /** For each leaf: all those with the same links and hosts, itself included. */
  readonly #alike = new Map<number, number[]>();

  /** `loads` has an array for each LID offset in use, with the load on each edge. */
  constructor(
    private readonly graph: SwitchGraph,
    private readonly loads: readonly Float64Array[],
  ) {
    this.weight = new Int32Array(graph.size).fill(1);
    this.#leader = this.weight.map((_, s) => s);
    this.leaders = this.#followers = this.#routed = new Int32Array(graph.size);
  }

  /** Forms the groups. Until then, each switch stands alone. */
  form(): void {
    const { size, firstEdge, target, port, slowness, hosts } = this.graph;
    const byLinks = new Map<string, number[]>();
    for (let s = 0; s < size; s++) {
      const links = [target, port, slowness].map((of) =>
        of.subarray(firstEdge[s], firstEdge[s + 1]),
      );
      // With no switch below it, it is on no route but those from and to itself.
      if (links[0]!.some((next) => next >= s)) continue;
      const key = `${hosts[s]} ${links.join(' ')}`;
      if (!byLinks.get(key)?.push(s)) byLinks.set(key, [s]);
      this.#alike.set(s, byLinks.get(key)!);
      this.#join(s);
    }
    this.#apart = undefined;
  }

  /** `order` has the switches with a route to the destination, nearest first. */
  aimAt(destination: number, order: Int32Array): void {
    if (this.#apart !== undefined) this.#join(this.#apart);
    this.#leave(destination);
    this.#apart = destination;
    const routed = this.#routed;
    let leadersEnd = 0;
    let followersStart = routed.length;
    for (let i = 0; i < order.length; i++) {
      const s = order[i]!;
      routed[this.weight[s] ? leadersEnd++ : --followersStart] = s;
    }
    this.leaders = routed.subarray(0, leadersEnd);
    this.#followers = routed.subarray(followersStart);
  }

  /** Gives each follower its leader's port. */
  copyToFollowers(ports: Uint8Array): void {
    const followers = this.#followers;
    const leader = this.#leader;
    for (let i = 0; i < followers.length; i++) {
      const s = followers[i]!;
      ports[s] = ports[leader[s]!]!;
    }
  }

  /** Has a switch that stands alone follow a leaf that is like it and has the same loads, if any. */
  #join(s: number): void {
    const leader = this.#alike
      .get(s)
      ?.find((other) => other !== s && this.weight[other]! > 0 && this.#haveSameLoads(s, other));
    if (leader === undefined) return;
    this.#leader[s] = leader;
    this.weight[leader]!++;
    this.weight[s] = 0;
  }

  /** Has a switch stand alone, with its loads on its own edges. */
  #leave(s: number): void {
    const old = this.#leader[s]!;
    if (this.weight[old] === 1) return;
    const rest = this.#alike.get(s)!.filter((other) => other !== s && this.#leader[other] === old);
    const leader = old === s ? rest[0]! : old;
    this.#copyLoads(old, old === s ? leader : s);
    for (const other of rest) this.#leader[other] = leader;
    this.weight[leader] = rest.length;
    this.#leader[s] = s;
    this.weight[s] = 1;
  }

  #haveSameLoads(a: number, b: number): boolean {
    const { firstEdge } = this.graph;
    const distance = firstEdge[b]! - firstEdge[a]!;
    return this.loads.every((load) => {
      for (let edge = firstEdge[a]!; edge < firstEdge[a + 1]!; edge++)
        if (load[edge] !== load[edge + distance]) return false;
      return true;
    });
  }

  #copyLoads(from: number, to: number): void {
    const { firstEdge } = this.graph;
    for (const load of this.loads)
      load.copyWithin(firstEdge[to]!, firstEdge[from]!, firstEdge[from + 1]);
  }
}
