// Which packets may pass a port, and on which lanes: its P_Key and SL-to-VL tables, and on a switch
// partition enforcement and the raw packet filter (IBA 18.2.4).
import { Bth, bthOffset, DEFAULT_P_KEY } from '@ibkit/packet';
import { PORT, PORT_FLAG } from '../link/columns.js';
import type { Links } from '../link/links.js';
import { PortSettings } from '../link/port-settings.js';
import { setFlag } from '../link/ports.js';
import type { Row } from '../link/table.js';
import { isGranted, pKeyIndex } from './partitions.js';

const { FLAGS, DATA_VLS } = PORT;
const { HAS_RULES } = PORT_FLAG;

/** The entries of a P_Key table. */
export const P_KEY_CAP = 64;

export interface Rules {
  pKeys: readonly number[];
  /** By the number of a switch's input port; an end node has only table 0. */
  slToVl: readonly (readonly number[] | undefined)[] | undefined;
  partitionEnforcementInbound: boolean;
  partitionEnforcementOutbound: boolean;
  filterRawInbound: boolean;
  filterRawOutbound: boolean;
}

const AT_POWER_ON: Rules = {
  pKeys: Object.freeze([DEFAULT_P_KEY]),
  slToVl: undefined,
  partitionEnforcementInbound: false,
  partitionEnforcementOutbound: false,
  filterRawInbound: false,
  filterRawOutbound: false,
};

/** What a filter has against a packet. */
export type Violation = 'pKey' | 'raw';

/** Every port's rules. A flag in its row lets a hop pass over a port that has only the first ones. */
export class PortRules extends PortSettings<Rules> {
  readonly #links: Links;

  constructor(links: Links) {
    super(links.portCount, AT_POWER_ON);
    this.#links = links;
  }

  override change(port: Row, changes: Partial<Rules>): boolean {
    if (!super.change(port, changes)) return false;
    const rules = this.of(port);
    const enforces = rules.partitionEnforcementInbound || rules.partitionEnforcementOutbound;
    const filters = rules.filterRawInbound || rules.filterRawOutbound;
    setFlag(this.#links, port, HAS_RULES, enforces || filters || rules.slToVl !== undefined);
    return true;
  }

  override reset(port: Row): void {
    super.reset(port);
    setFlag(this.#links, port, HAS_RULES, false);
  }

  /** Until a table is set, service levels take lanes in turn. */
  vlFor(port: Row, sl: number, inPortNumber: number): number {
    const { ints } = this.#links.ports;
    const table = ints[port + FLAGS]! & HAS_RULES ? this.of(port).slToVl : undefined;
    return table?.[inPortNumber]?.[sl] ?? sl % ints[port + DATA_VLS]!;
  }

  violation(port: Row, frame: Row, way: 'in' | 'out'): Violation | undefined {
    const rules = this.of(port);
    const isIn = way === 'in';
    const enforces = isIn ? rules.partitionEnforcementInbound : rules.partitionEnforcementOutbound;
    const filtersRaw = isIn ? rules.filterRawInbound : rules.filterRawOutbound;
    if (!enforces && !filtersRaw) return undefined;
    const { buffer } = this.#links.frames.at(frame);
    const bthAt = bthOffset(buffer);
    if (!bthAt) return filtersRaw ? 'raw' : undefined;
    if (!enforces) return undefined;
    const pKey = Bth.get.pKey(buffer, bthAt);
    const passes = isIn ? isGranted(rules.pKeys, pKey) : pKeyIndex(rules.pKeys, pKey) >= 0;
    return passes ? undefined : 'pKey';
  }
}
