import { symbolTimeNs } from '../topology/rate.js';
import type { ManagedPort } from './managed.js';

/** A port must send flow control packets at least this often. */
const UPDATE_PERIOD_SYMBOLS = 65_536;

/** Raises traps 129 and 130 when a port's errors pass the thresholds in its PortInfo. */
export class ErrorThresholds {
  /** Damaged packets, less one for each sound packet since, as of the last of them. */
  #damaged = 0;
  #soundBefore = 0;
  #lastOverrunPeriod = -Infinity;
  #overrunPeriods = 0;

  constructor(private readonly port: ManagedPort) {}

  damagedPacket(): void {
    const { links, row } = this.port;
    const sound = links.counters.get(row, 'receivedPackets');
    this.#damaged = Math.max(0, this.#damaged - (sound - this.#soundBefore)) + 1;
    this.#soundBefore = sound;
    if (this.#damaged <= links.settings.of(row).localPhyErrors) return;
    this.#damaged = 0;
    links.counters.add(row, 'linkIntegrityErrors');
    reportPortError(this.port, 129);
  }

  /** What counts is update periods in a row that each had an overrun. */
  overrun(): void {
    const { port } = this;
    const { links, row } = port;
    const periodNs = UPDATE_PERIOD_SYMBOLS * symbolTimeNs(port.rate);
    const period = Math.floor(links.clock.now / periodNs);
    if (period === this.#lastOverrunPeriod) return;
    if (period > this.#lastOverrunPeriod + 1) this.#overrunPeriods = 0;
    this.#lastOverrunPeriod = period;
    if (++this.#overrunPeriods <= links.settings.of(row).overrunErrors) return;
    this.#overrunPeriods = 0;
    links.counters.add(row, 'excessiveOverruns');
    reportPortError(port, 130);
  }
}

export function reportPortError(
  { node, endPort, number }: ManagedPort,
  trap: 129 | 130 | 131,
): void {
  node.traps.raise(endPort, trap, { lid: endPort.lid, port: number }, number);
}
