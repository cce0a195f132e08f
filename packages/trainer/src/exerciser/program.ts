import { fail } from '../error.js';
import type { Draft } from '../packets/draft.js';
import type { Context } from './context.js';

const CAPACITY = 1024;

/** The transmit memory, and the place that a run has reached in it. */
export class Program {
  #staged: Draft[] = [];
  #loaded: readonly Draft[] = [];
  #run: Iterator<Draft, undefined> | undefined = undefined;
  #startNs = 0;
  /** The packets that `next` has yet to give; `Infinity` for an endless run. */
  remaining = 0;

  constructor(private readonly context: Context) {}

  /** No time has passed since the run started. */
  get isFresh(): boolean {
    return this.context.clock.now === this.#startNs;
  }

  get isRunning(): boolean {
    return this.#run !== undefined;
  }

  clear(): void {
    this.stop();
    this.#staged = [];
    this.#loaded = [];
  }

  stage(draft: Draft): void {
    if (this.#staged.length === CAPACITY) {
      fail('E_OVERFLOW', `the transmit memory holds ${CAPACITY} packets`);
    }
    this.#staged.push(draft);
  }

  load(last: Draft | undefined): void {
    if (this.#run) fail('E_STATE', 'the transmit memory is running; call TransmitStop first');
    if (last) this.stage(last);
    this.#loaded = [...this.#staged];
  }

  start(): void {
    if (this.#loaded.length === 0)
      fail('E_STATE', 'the transmit memory is empty; call TransmitProg');
    const { settings, clock, warn } = this.context;
    if (this.#staged.length > this.#loaded.length)
      warn('TransmitRun leaves out the packets that TransmitSet added after the last TransmitProg');
    const { IG_RepeatCounter1, IG_RepeatCounter2, IG_RepeatCounter3, IG_RepeatSequence } = settings;
    const counters = [1, IG_RepeatCounter1, IG_RepeatCounter2, IG_RepeatCounter3];
    const repeats = this.#loaded.map(({ behaviors }) => counters[behaviors.IGP_Repeat] || Infinity);
    const laps = IG_RepeatSequence || Infinity;
    this.#run = sequence(this.#loaded, repeats, laps);
    this.#startNs = clock.now;
    this.remaining = laps * repeats.reduce((sum, count) => sum + count);
  }

  stop(): void {
    this.#run = undefined;
    this.remaining = 0;
  }

  next(): Draft | undefined {
    if (this.remaining > 0) this.remaining--;
    return this.#run?.next().value;
  }
}

function* sequence(
  drafts: readonly Draft[],
  repeats: readonly number[],
  laps: number,
): Iterator<Draft, undefined> {
  for (let lap = 0; lap < laps; lap++) {
    for (const [index, draft] of drafts.entries()) {
      for (let left = repeats[index]!; left > 0; left--) yield draft;
    }
  }
  return undefined;
}
