import { printable } from '@ibkit/codec';
import { Group, type GroupListener } from './group.js';
import { type LinkLoad, watchLinks } from './link-loads.js';
import type { TrafficOptions } from './options.js';
import type { FlowFailure, TrafficResult } from './results.js';
import type { TrafficSite } from './site.js';
import { Tally } from './tally.js';

type Totals = Pick<TrafficResult, 'retransmits' | 'dropped' | 'packetHops'>;

/** Moments in the life of traffic. */
export interface TrafficListener {
  /** The paths are known, and the flows' times count from now. */
  onBegin?(): void;
  /** The first request is about to be posted. */
  onFirstRequest?(): void;
  /** The last flow has ended. */
  onEnd?(): void;
}

/** Groups of flows that run side by side, and what they do together. */
export class Traffic {
  readonly tally = new Tally();
  readonly #groups: Group[] = [];
  readonly #failures: FlowFailure[] = [];
  readonly #listeners: TrafficListener[] = [];
  readonly #warnings: Set<string>;
  #before: Totals | undefined;
  #busiestLinks: (() => LinkLoad[]) | undefined;

  constructor(private readonly site: TrafficSite) {
    this.#warnings = new Set(site.warnings);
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
    this.#groups.push(new Group(this.site, options, this.tally));
  }

  listen(listener: TrafficListener): void {
    this.#listeners.push(listener);
  }

  /** The work is done as the clock runs. */
  start(): void {
    this.site.paths.prepare(this.#questions(), () => {
      this.#before = this.#totals();
      this.#tell('onBegin');
      let left = this.#groups.length;
      for (const [group, flows] of this.#groups.entries()) {
        flows.start({
          begin: () => this.#begin(),
          fail: (failure) => this.#failures.push({ group, ...failure }),
          warn: (warning) => this.#warnings.add(warning),
          end: () => --left === 0 && this.#end(),
        } satisfies GroupListener);
      }
    });
  }

  /** So far. `isStuck` says that nothing more will happen, so that flows still under way have stalled. */
  result(isStuck = this.site.fabric.clock.idle): TrafficResult {
    const after = this.#totals();
    const before = this.#before ?? after;
    const stalls = this.#groups.flatMap((flows, group) =>
      isStuck ? flows.stalls().map((stall) => ({ group, ...stall })) : [],
    );
    const counts = this.tally.counts();
    const warnings = counts.flows > 0 ? [...this.#warnings].map(printable) : [];
    return {
      ...counts,
      retransmits: after.retransmits - before.retransmits,
      dropped: after.dropped - before.dropped,
      packetHops: after.packetHops - before.packetHops,
      busiestLinks: this.#busiestLinks?.() ?? [],
      groups: this.#groups.map((group) => group.result()),
      failures: [...this.#failures],
      ...(stalls.length > 0 && { stalls }),
      ...(warnings.length > 0 && { warnings }),
    };
  }

  *#questions(): ReturnType<Group['questions']> {
    for (const group of this.#groups) yield* group.questions();
  }

  #begin(): void {
    if (this.#busiestLinks) return;
    this.#busiestLinks = watchLinks(this.site.fabric);
    this.#tell('onFirstRequest');
  }

  /** What links carry from now on, such as a later sweep, is no part of their load. */
  #end(): void {
    const busiestLinks = this.#busiestLinks?.() ?? [];
    this.#busiestLinks = () => busiestLinks;
    this.#tell('onEnd');
  }

  #tell(moment: keyof TrafficListener): void {
    for (const listener of this.#listeners) listener[moment]?.();
  }

  #totals(): Totals {
    const { fabric, hosts } = this.site;
    let [retransmits, dropped] = [0, fabric.droppedPackets];
    for (const { counters } of hosts) {
      retransmits += counters.retransmits + counters.repeatedResponses;
      dropped += counters.droppedPackets;
    }
    return { retransmits, dropped, packetHops: fabric.packetHops };
  }
}
