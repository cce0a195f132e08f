import type { Exit, SwitchGraph, Tables } from './graph.js';
import { firstChoice } from './rotation.js';
import type { UpDownChoices } from './up-down.js';

/**
 * Picks among equally short routes, so that traffic between all hosts loads links evenly. With an LMC
 * each offset from the base LID has loads of its own, since a program keeps to one offset.
 */
export class Balancer {
  /** For each switch: the edge picked for the latest LID. */
  readonly picked: Int32Array;
  /** By LID offset, for each edge: the pairs of hosts routed over it so far, weighed by its slowness. */
  readonly #loads: Float64Array[] = [];
  /** For each switch: the load along the latest route picked, and which of its choices that was. */
  readonly #loadAhead: Float64Array;
  readonly #choice: Int32Array;
  readonly #flows: Float64Array;
  /** For each edge: how many of the latest port's LIDs hosts reach by it. */
  readonly #siblings: Uint8Array;
  /** As `#loadAhead`, for the LIDs past a base LID. */
  readonly #loadAheadApart: Float64Array;
  #tiers: Int32Array | undefined;

  constructor(
    private readonly graph: SwitchGraph,
    private readonly choices: UpDownChoices,
  ) {
    this.picked = new Int32Array(graph.size);
    this.#siblings = new Uint8Array(graph.target.length);
    this.#loadAheadApart = new Float64Array(graph.size);
    this.#loadAhead = new Float64Array(graph.size);
    this.#choice = new Int32Array(graph.size);
    this.#flows = new Float64Array(graph.size);
  }

  /** Turns to the LIDs of another switch. */
  aimAt(destination: number): void {
    this.choices.aimAt(destination);
    this.#loadAhead.fill(0);
    this.#loadAheadApart[destination] = 0;
    this.#choice.set(this.choices.first.subarray(0, this.graph.size));
  }

  /** Gives each switch a route to a LID. A port's LIDs come in order, each booked before the next. */
  pick({ lidOffset }: Exit): void {
    if (lidOffset === 0) this.#pickLightest();
    else this.#pickApart(lidOffset);
  }

  #loadOf(lidOffset: number): Float64Array {
    this.#loads[lidOffset] ??= new Float64Array(this.graph.target.length);
    return this.#loads[lidOffset];
  }

  /**
   * Gives each switch the first route with the least load along its whole length. Loads only grow,
   * so the search starts at the last pick, and can end at a route that is as good as that one was.
   */
  #pickLightest(): void {
    const { target } = this.graph;
    const { order, first, edges } = this.choices;
    const { picked } = this;
    const [load, loadAhead, lastChoice] = [this.#loadOf(0), this.#loadAhead, this.#choice];
    for (let i = 0; i < order.length; i++) {
      const s = order[i]!;
      const start = first[s]!;
      const end = first[s + 1]!;
      const bound = loadAhead[s]!;
      let least = Infinity;
      let choice = lastChoice[s]!;
      let best = choice;
      for (let left = end - start; left > 0 && least > bound; left--) {
        const edge = edges[choice]!;
        const total = load[edge]! + loadAhead[target[edge]!]!;
        if (total < least || (total === least && choice < best)) {
          least = total;
          best = choice;
        }
        if (++choice === end) choice = start;
      }
      loadAhead[s] = least;
      lastChoice[s] = best;
      picked[s] = edges[best]!;
    }
  }

  /** Gives each switch the lightest route among the links that the fewest of the port's LIDs take. */
  #pickApart(lidOffset: number): void {
    const { target } = this.graph;
    const { order, first, edges } = this.choices;
    this.#tiers ??= tiersOf(this.graph);
    const [load, siblings, ahead] = [this.#loadOf(lidOffset), this.#siblings, this.#loadAheadApart];
    const loadBy = (edge: number): number => load[edge]! + ahead[target[edge]!]!;
    for (const s of order) {
      const count = first[s + 1]! - first[s]!;
      const start = firstChoice(lidOffset, count, this.#tiers[s]!);
      let best = edges[first[s]! + start]!;
      for (let i = 1; i < count; i++) {
        const edge = edges[first[s]! + ((start + i) % count)]!;
        if ((siblings[edge]! - siblings[best]! || loadBy(edge) - loadBy(best)) < 0) best = edge;
      }
      ahead[s] = loadBy(best);
      this.picked[s] = best;
    }
  }

  /** Gives each switch the route that it has. */
  pickAsIn(tables: Tables, lid: number): void {
    for (const s of this.choices.order) this.picked[s] = this.graph.edgeTo(lid, s, tables);
  }

  /** Books a flow from every host along the routes just picked. Only a host's LID adds load. */
  book({ lidOffset, owner, isHost }: Exit): void {
    const hasSiblings = owner.lmc > 0;
    if (!isHost && !hasSiblings) return;
    const { target, hosts, slowness } = this.graph;
    const { order } = this.choices;
    const [flows, load, siblings] = [this.#flows, this.#loadOf(lidOffset), this.#siblings];
    if (hasSiblings && lidOffset === 0) siblings.fill(0);
    flows.set(hosts);
    for (let i = order.length - 1; i >= 0; i--) {
      const s = order[i]!;
      if (flows[s] === 0) continue;
      const edge = this.picked[s]!;
      if (isHost) load[edge]! += flows[s]! * slowness[edge]!;
      if (hasSiblings) siblings[edge]!++;
      flows[target[edge]!]! += flows[s]!;
    }
  }
}

/** For each switch: the hops to the nearest one that has hosts. */
function tiersOf({ hosts, firstEdge, target }: SwitchGraph): Int32Array {
  const tiers = new Int32Array(hosts.length);
  const reached = new Set([...hosts.keys()].filter((s) => hosts[s]! > 0));
  for (const s of reached) {
    for (const next of target.subarray(firstEdge[s], firstEdge[s + 1])) {
      if (!reached.has(next)) tiers[next] = tiers[s]! + 1;
      reached.add(next);
    }
  }
  return tiers;
}
