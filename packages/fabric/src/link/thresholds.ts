import type { Port } from '../port.js';
import { symbolTimeNs } from './rate.js';

/** A port must send flow control packets at least this often. */
const UPDATE_PERIOD_SYMBOLS = 65_536;

/** Raises traps 129 and 130 when a port's errors pass the thresholds in its PortInfo. */
export class ErrorThresholds {
  /** Damaged packets, less one for each sound packet since. */
  #damaged = 0;
  #lastOverrunPeriod = -Infinity;
  #overrunPeriods = 0;

  constructor(private readonly port: Port) {}

  soundPacket(): void {
    if (this.#damaged > 0) this.#damaged--;
  }

  damagedPacket(): void {
    if (++this.#damaged <= this.port.settings.localPhyErrors) return;
    this.#damaged = 0;
    this.port.counters.linkIntegrityErrors++;
    reportPortError(this.port, 129);
  }

  /** What counts is update periods in a row that each had an overrun. */
  overrun(): void {
    const { port } = this;
    const periodNs = UPDATE_PERIOD_SYMBOLS * symbolTimeNs(port.rate);
    const period = Math.floor(port.node.fabric.clock.now / periodNs);
    if (period === this.#lastOverrunPeriod) return;
    if (period > this.#lastOverrunPeriod + 1) this.#overrunPeriods = 0;
    this.#lastOverrunPeriod = period;
    if (++this.#overrunPeriods <= port.settings.overrunErrors) return;
    this.#overrunPeriods = 0;
    port.counters.excessiveOverruns++;
    reportPortError(port, 130);
  }
}

export function reportPortError({ node, endPort, number }: Port, trap: 129 | 130 | 131): void {
  node.traps.raise(endPort, trap, { lid: endPort.lid, port: number }, number);
}
