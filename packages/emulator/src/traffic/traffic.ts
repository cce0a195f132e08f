import type { Fabric } from '@ibkit/fabric';
import type { Adapter } from '@ibkit/hca';
import { Group } from './group.js';
import { watchLinks } from './link-loads.js';
import type { TrafficOptions } from './options.js';
import type { FlowFailure, TrafficResult } from './results.js';
import { Tally } from './tally.js';

type Totals = Pick<TrafficResult, 'retransmits' | 'dropped' | 'packetHops'>;

/** Groups of flows that run side by side, and what they do together. */
export class Traffic {
  readonly tally = new Tally();
  readonly #groups: Group[] = [];
  readonly #failures: FlowFailure[] = [];
  readonly #before: Totals;
  readonly #busiestLinks;

  constructor(
    private readonly fabric: Fabric,
    private readonly adapters: readonly Adapter[],
  ) {
    this.#before = this.#totals();
    this.#busiestLinks = watchLinks(fabric);
  }

  /** Messages in all. */
  get planned(): number {
    return this.#groups.reduce((sum, { messages }) => sum + messages, 0);
  }

  /** Messages that have completed or failed. */
  get ended(): number {
    const { completed, failed } = this.tally.counts();
    return completed + failed;
  }

  /** Throws an `InputError` for flows that cannot be. */
  add(options: TrafficOptions): void {
    this.#groups.push(new Group(this.fabric, this.adapters, options, this.tally));
  }

  /** The work is done as the clock runs. `onEnd` hears when the last flow has ended. */
  start(onEnd?: () => void): void {
    let left = this.#groups.length;
    for (const [group, flows] of this.#groups.entries()) {
      flows.start(
        (failure) => this.#failures.push({ group, ...failure }),
        () => --left === 0 && onEnd?.(),
      );
    }
  }

  /** So far. */
  result(): TrafficResult {
    const [before, after, counts] = [this.#before, this.#totals(), this.tally.counts()];
    return {
      ...counts,
      retransmits: after.retransmits - before.retransmits,
      dropped: after.dropped - before.dropped,
      packetHops: after.packetHops - before.packetHops,
      busiestLinks: counts.durationNs > 0 ? this.#busiestLinks(counts.durationNs) : [],
      groups: this.#groups.map((group) => group.result()),
      failures: [...this.#failures],
    };
  }

  #totals(): Totals {
    let [retransmits, dropped] = [0, 0];
    for (const { counters } of this.adapters) {
      retransmits += counters.retransmits;
      dropped += counters.droppedPackets;
    }
    for (const { counters } of this.fabric.links.flat()) {
      dropped += counters.transmitDiscards + counters.relayErrors + counters.bufferOverruns;
      dropped += counters.receiveErrors + counters.remotePhysicalErrors;
      dropped += counters.transmitConstraintErrors + counters.receiveConstraintErrors;
    }
    return { retransmits, dropped, packetHops: this.fabric.packetHops };
  }
}
