import { LIDS_PER_BLOCK, NO_ROUTE } from '@ibkit/mad';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import { MulticastTable } from './multicast-table.js';

export const TABLE_CAPACITY: number = MAX_UNICAST_LID + 1;

/** The fields of SwitchInfo that a switch keeps just as they are set, with their first values. */
const AT_POWER_ON = {
  lifeTimeValue: 31,
  defaultMulticastPrimaryPort: NO_ROUTE,
  defaultMulticastNotPrimaryPort: NO_ROUTE,
};

const NO_TABLE = new Uint8Array(0);

/** What a subnet manager has told one switch. */
export class SwitchTables {
  /** The highest LID that the linear table is valid for. */
  top = 0;
  portStateChanged = false;
  settings: Readonly<typeof AT_POWER_ON> = AT_POWER_ON;
  multicast: MulticastTable;
  #linear = NO_TABLE;

  constructor(private readonly portCount: number) {
    this.multicast = new MulticastTable(portCount);
  }

  /** Forgets everything, as when the power goes. */
  reset(): void {
    this.top = 0;
    this.settings = AT_POWER_ON;
    this.multicast = new MulticastTable(this.portCount);
    this.#linear = NO_TABLE;
  }

  /** The number of the port that the linear table has for a LID, or `NO_ROUTE`. */
  portFor(dlid: number): number {
    return dlid <= this.top && dlid < this.#linear.length ? this.#linear[dlid]! : NO_ROUTE;
  }

  /** The linear table, which grows only as far as it is used. */
  linearUpTo(end: number): Uint8Array {
    if (end > this.#linear.length) {
      const toTop = Math.ceil((this.top + 1) / LIDS_PER_BLOCK) * LIDS_PER_BLOCK;
      const grown = new Uint8Array(end <= toTop ? toTop : Math.min(2 * end, TABLE_CAPACITY));
      grown.fill(NO_ROUTE).set(this.#linear);
      this.#linear = grown;
    }
    return this.#linear;
  }
}
