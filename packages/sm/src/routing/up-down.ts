import type { SwitchGraph } from './graph.js';

const UNREACHABLE = 0x3fffffff;

/**
 * The edges by which each switch may send towards one destination switch, such that no packet goes
 * up after it has gone down. That leaves no cycle of buffers waiting on each other. The graph is in
 * rank order, so "up" is towards a lower index.
 */
export class UpDownChoices {
  /** The choices of switch `s` are `edges` from `first[s]` up to `first[s + 1]`. */
  readonly first: Int32Array;
  readonly edges: Int32Array;
  /** The switches that have a route, nearest first. The destination is not among them. */
  order: Int32Array;

  /** The edges that lead up, by switch, like `first` and `edges`. */
  readonly #firstUp: Int32Array;
  readonly #upEdges: Int32Array;
  readonly #sorted: Int32Array;
  readonly #hops: Int32Array;
  readonly #hopsDown: Int32Array;
  /** Packets reach the switch on their way down, and a table cannot tell them from others. */
  readonly #mustGoDown: Uint8Array;

  constructor(private readonly graph: SwitchGraph) {
    this.first = new Int32Array(graph.size + 1);
    this.edges = new Int32Array(graph.target.length);
    this.order = this.#sorted = new Int32Array(graph.size);
    this.#hops = new Int32Array(graph.size);
    this.#hopsDown = new Int32Array(graph.size);
    this.#mustGoDown = new Uint8Array(graph.size);
    this.#firstUp = new Int32Array(graph.size + 1);
    this.#upEdges = new Int32Array(graph.target.length);
    for (let s = 0, count = 0; s < graph.size; s++) {
      for (let edge = graph.firstEdge[s]!; edge < graph.firstEdge[s + 1]!; edge++) {
        if (graph.target[edge]! < s) this.#upEdges[count++] = edge;
      }
      this.#firstUp[s + 1] = count;
    }
  }

  aimAt(destination: number): void {
    this.#measureDownward(destination);
    this.#choose();
    this.#sortByHops();
  }

  #measureDownward(destination: number): void {
    const { firstEdge, target } = this.graph;
    const hopsDown = this.#hopsDown.fill(UNREACHABLE);
    hopsDown[destination] = 0;
    for (let s = destination; s > 0; s--) {
      const hops = hopsDown[s]! + 1;
      if (hops > UNREACHABLE) continue;
      for (let edge = firstEdge[s]!; edge < firstEdge[s + 1]!; edge++) {
        const above = target[edge]!;
        if (above < s && hops < hopsDown[above]!) hopsDown[above] = hops;
      }
    }
  }

  #choose(): void {
    const { size, firstEdge, target, hosts } = this.graph;
    const { edges, first } = this;
    const [hops, hopsDown] = [this.#hops, this.#hopsDown];
    const [firstUp, upEdges] = [this.#firstUp, this.#upEdges];
    const mustGoDown = this.#mustGoDown.fill(0);
    let count = 0;
    for (let s = 0; s < size; s++) {
      let fewest = hopsDown[s]!;
      const upEnd = mustGoDown[s] ? 0 : firstUp[s + 1]!;
      for (let i = firstUp[s]!; i < upEnd; i++) {
        const edge = upEdges[i]!;
        const viaEdge = hops[target[edge]!]! + 1;
        if (viaEdge > fewest) continue;
        if (viaEdge < fewest) count = first[s]!;
        fewest = viaEdge;
        edges[count++] = edge;
      }
      hops[s] = fewest;
      // A spine that can go up does not go down through a leaf, whose hosts would lose their ways up.
      const sparesLeaves = count > first[s]! && hosts[s] === 0;
      const downEnd = fewest === hopsDown[s] ? firstEdge[s + 1]! : 0;
      for (let edge = firstEdge[s]!; edge < downEnd; edge++) {
        const next = target[edge]!;
        if (next <= s || hopsDown[next]! + 1 !== fewest) continue;
        if (sparesLeaves && hosts[next]! > 0) continue;
        edges[count++] = edge;
        mustGoDown[next] = 1;
      }
      first[s + 1] = count;
    }
  }

  #sortByHops(): void {
    const hops = this.#hops;
    const place = new Int32Array(hops.length + 1);
    for (const count of hops) if (count < UNREACHABLE) place[count + 1]!++;
    for (let i = 1; i < place.length; i++) place[i]! += place[i - 1]!;
    const reachable = place[hops.length]!;
    for (let s = 0; s < hops.length; s++) {
      if (hops[s]! < UNREACHABLE) this.#sorted[place[hops[s]!]!++] = s;
    }
    this.order = this.#sorted.subarray(1, reachable);
  }
}
