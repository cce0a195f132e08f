import type { SwitchGraph, Tables } from './graph.js';
import type { UpDownChoices } from './up-down.js';

/** Picks among equally short routes, so that traffic between all hosts loads links evenly. */
export class Balancer {
  /** For each switch: the edge picked for the latest LID. */
  readonly picked: Int32Array;
  /** For each edge: the pairs of hosts routed over it so far, weighed by its slowness. */
  readonly #load: Float64Array;
  readonly #perSwitch: Float64Array;

  constructor(
    private readonly graph: SwitchGraph,
    private readonly choices: UpDownChoices,
  ) {
    this.picked = new Int32Array(graph.size);
    this.#load = new Float64Array(graph.target.length);
    this.#perSwitch = new Float64Array(graph.size);
  }

  /** Gives each switch the route with the least load along its whole length. */
  pick(): void {
    const { target } = this.graph;
    const { order, first, edges } = this.choices;
    const load = this.#load;
    const loadAhead = this.#perSwitch.fill(0);
    for (let i = 0; i < order.length; i++) {
      const s = order[i]!;
      let least = Infinity;
      let best = 0;
      for (let choice = first[s]!, end = first[s + 1]!; choice < end; choice++) {
        const edge = edges[choice]!;
        const total = load[edge]! + loadAhead[target[edge]!]!;
        if (total < least) {
          least = total;
          best = edge;
        }
      }
      loadAhead[s] = least;
      this.picked[s] = best;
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
    const flows = this.#perSwitch;
    flows.set(hosts);
    for (let i = order.length - 1; i >= 0; i--) {
      const s = order[i]!;
      const edge = this.picked[s]!;
      this.#load[edge]! += flows[s]! * slowness[edge]!;
      flows[target[edge]!]! += flows[s]!;
    }
  }
}
