import { NO_ROUTE } from '@ibkit/mad';
import { Balancer } from './balancer.js';
import type { Exit, SwitchGraph, Tables } from './graph.js';
import { UpDownChoices } from './up-down.js';

/**
 * Each switch's linear forwarding table: balanced, and free of credit loops. A LID that is still
 * where it was keeps its routes in `kept`, which must come from the same switches, order and links.
 */
export function computeRoutes(graph: SwitchGraph, topLid: number, kept: Tables): Uint8Array[] {
  const choices = new UpDownChoices(graph);
  const balancer = new Balancer(graph, choices);
  const tables = graph.emptyTables(topLid);
  const columns = new Columns(tables);
  const [{ picked }, portOf] = [balancer, graph.port];

  for (const isKept of [true, false]) {
    for (let last = 0; last < graph.size; last++) {
      const wanted = ({ lid, port }: Exit): boolean => (kept[last]?.[lid] === port) === isKept;
      const exits = graph.exitsOf(last).filter(wanted);
      if (exits.length > 0) balancer.aimAt(last);
      const { order } = choices;
      for (const exit of exits) {
        const { lid, port } = exit;
        if (isKept) balancer.pickAsIn(kept, lid);
        else balancer.pick(exit);
        balancer.book(exit);
        const ports = columns.add(lid);
        for (let i = 0; i < order.length; i++) ports[order[i]!] = portOf[picked[order[i]!]!]!;
        ports[last] = port;
      }
    }
  }
  columns.flush();
  return tables;
}

const COLUMNS = 64;

/** Holds some LIDs' ports at every switch, so that each of thousands of tables is visited seldom. */
class Columns {
  readonly #lids: number[] = [];
  readonly #ports: Uint8Array;

  constructor(private readonly tables: readonly Uint8Array[]) {
    this.#ports = new Uint8Array(COLUMNS * tables.length);
  }

  /** Returns the LID's port at each switch, to be filled in. */
  add(lid: number): Uint8Array {
    if (this.#lids.length === COLUMNS) this.flush();
    const end = this.#lids.push(lid) * this.tables.length;
    return this.#ports.subarray(end - this.tables.length, end).fill(NO_ROUTE);
  }

  flush(): void {
    const [{ tables }, ports, lids] = [this, this.#ports, this.#lids.splice(0)];
    for (let s = 0; s < tables.length; s++) {
      const table = tables[s]!;
      for (let i = 0; i < lids.length; i++) table[lids[i]!] = ports[i * tables.length + s]!;
    }
  }
}
