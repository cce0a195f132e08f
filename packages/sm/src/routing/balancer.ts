import type { SwitchGraph, Tables } from './graph.js';
import type { UpDownChoices } from './up-down.js';

/** Picks among equally short routes, so that traffic between all hosts loads links evenly. */
export class Balancer {
  /** For each switch: the edge picked for the latest LID. */
  readonly picked: Int32Array;
  /** For each edge: the pairs of hosts routed over it so far, weighed by its slowness. */
  readonly #load: Float64Array;
  /** For each switch: the load along the latest route picked, and which of its choices that was. */
  readonly #loadAhead: Float64Array;
  readonly #choice: Int32Array;
  readonly #flows: Float64Array;

  constructor(
    private readonly graph: SwitchGraph,
    private readonly choices: UpDownChoices,
  ) {
    this.picked = new Int32Array(graph.size);
    this.#load = new Float64Array(graph.target.length);
    this.#loadAhead = new Float64Array(graph.size);
    this.#choice = new Int32Array(graph.size);
    this.#flows = new Float64Array(graph.size);
  }

  /** Turns to the LIDs of another switch. */
  aimAt(destination: number): void {
    this.choices.aimAt(destination);
    this.#loadAhead.fill(0);
    this.#choice.set(this.choices.first.subarray(0, this.graph.size));
  }

  /**
   * Gives each switch the first route with the least load along its whole length. Loads only grow,
   * so the search starts at the last pick, and can end at a route that is as good as that one was.
   */
  pick(): void {
    const { target } = this.graph;
    const { order, first, edges } = this.choices;
    const { picked } = this;
    const [load, loadAhead, lastChoice] = [this.#load, this.#loadAhead, this.#choice];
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

  /** Gives each switch the route that it has. */
  pickAsIn(tables: Tables, lid: number): void {
    for (const s of this.choices.order) this.picked[s] = this.graph.edgeTo(lid, s, tables);
  }

  /** Books a flow from every host along the routes just picked. */
  book(): void {
    const { target, hosts, slowness } = this.graph;
    const { order } = this.choices;
    const flows = this.#flows;
    flows.set(hosts);
    for (let i = order.length - 1; i >= 0; i--) {
      const s = order[i]!;
      if (flows[s] === 0) continue;
      const edge = this.picked[s]!;
      this.#load[edge]! += flows[s]! * slowness[edge]!;
      flows[target[edge]!]! += flows[s]!;
    }
  }
}
