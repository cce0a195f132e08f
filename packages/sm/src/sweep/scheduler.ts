import type { Clock, Timer } from '@ibkit/fabric';
import type { SmpClient, SmpOutcome } from '../smp/client.js';
import type { Batch } from '../smp/request.js';
import type { SweepCause, SweepResult } from '../subnet/results.js';
import { Log } from './log.js';
import { type SubnetState, Sweep } from './sweep.js';

/** One fault raises traps at many switches, so a sweep waits a moment for the rest. */
const DELAYS_NS: Record<SweepCause, number> = {
  requested: 0,
  ownLink: 0,
  trap: 100e3,
  portStateChange: 100e3,
  retry: 10e6,
};

/** Of sweeps in a row that are abandoned, or that the manager starts with no news from outside. */
const MOST_IN_A_ROW = 3;

/** The rest of the manager, as the scheduler sees it. */
export interface SweepHooks {
  writeGroups(which: 'changed' | 'all'): Generator<Batch>;
  swept(sweep: Sweep): void;
}

/** Runs sweeps, and writes of multicast trees between them, one at a time. */
export class Scheduler {
  readonly results: Log<SweepResult> = new Log();
  /** In all jobs that have ended. */
  smpsSent = 0;

  readonly #timer: Timer;
  #next: { cause: SweepCause; dueNs: number } | undefined;
  #awaitingSweep: ((result: SweepResult) => void)[] = [];
  #awaitingGroups: (() => void)[] = [];
  #abandoned = 0;
  #followUps = 0;
  #isStopped = false;

  constructor(
    private readonly clock: Clock,
    private readonly client: SmpClient,
    private readonly state: SubnetState,
    private readonly hooks: SweepHooks,
  ) {
    this.#timer = clock.timer(() => this.#startNext());
  }

  get isIdle(): boolean {
    return !this.#next && !this.client.isBusy;
  }

  /** `onDone` hears of the first sweep that starts after this call and is not abandoned. */
  sweep(cause: SweepCause, onDone?: (result: SweepResult) => void): void {
    const dueNs = this.clock.now + DELAYS_NS[cause];
    if (!this.#next || dueNs < this.#next.dueNs) this.#next = { cause, dueNs };
    if (onDone) this.#awaitingSweep.push(onDone);
    this.#wake();
  }

  writeGroups(onDone: () => void): void {
    this.#awaitingGroups.push(onDone);
    this.#wake();
  }

  stop(): void {
    this.#isStopped = true;
    this.#timer.stop();
    this.client.end('stopped');
  }

  #wake(): void {
    if (this.client.isBusy || this.#isStopped) return;
    if (this.#awaitingGroups.length > 0) this.#timer.start(0);
    else if (this.#next) this.#timer.start(Math.max(0, this.#next.dueNs - this.clock.now));
  }

  #startNext(): void {
    const next = this.#next;
    const isDue = next && (this.#awaitingGroups.length === 0 || next.dueNs <= this.clock.now);
    if (isDue) this.#startSweep(next.cause);
    else this.#startGroups();
  }

  #run(batches: Iterator<Batch>, onDone: (outcome: SmpOutcome) => void): void {
    this.client.start({
      batches,
      // With news of a change, a timeout is most likely an SMP that took a way now gone.
      shouldAbandon: () => this.#next !== undefined && this.#abandoned < MOST_IN_A_ROW,
      onDone: (outcome) => {
        this.smpsSent += outcome.sent;
        this.#wake();
        if (outcome.end !== 'stopped') onDone(outcome);
      },
    });
  }

  #startSweep(cause: SweepCause): void {
    this.#next = undefined;
    this.#followUps = cause === 'retry' || cause === 'portStateChange' ? this.#followUps + 1 : 0;
    const startNs = this.clock.now;
    const awaiting = this.#awaitingSweep.splice(0);
    const sweep = new Sweep(this.state, () => this.hooks.writeGroups('all'));
    this.#run(sweep.batches(), ({ end, sent, failures }) => {
      const abandoned = end === 'abandoned';
      const times = { startNs, durationNs: this.clock.now - startNs };
      const result = { cause, ...times, abandoned, smps: sent, ...sweep.findings(failures) };
      this.results.add(result);
      this.#abandoned = abandoned ? this.#abandoned + 1 : 0;
      if (abandoned) {
        this.#awaitingSweep.unshift(...awaiting);
        return;
      }
      this.hooks.swept(sweep);
      if (this.#followUps < MOST_IN_A_ROW) {
        if (sweep.missedChange) this.sweep('portStateChange');
        if (failures.length > 0) this.sweep('retry');
      }
      for (const onDone of awaiting) onDone(result);
    });
  }

  #startGroups(): void {
    const awaiting = this.#awaitingGroups.splice(0);
    this.#run(this.hooks.writeGroups('changed'), ({ failures }) => {
      if (failures.length > 0) this.sweep('retry');
      for (const onDone of awaiting) onDone();
    });
  }
}
