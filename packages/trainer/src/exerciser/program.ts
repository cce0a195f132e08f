import { fail } from '../error.js';
import type { Draft } from '../packets/draft.js';
import type { GeneratorProperties } from './settings.js';

const CAPACITY = 1024;

/** The transmit memory, and the place that a run has reached in it. */
export class Program {
  #staged: Draft[] = [];
  #loaded: readonly Draft[] = [];
  #run: Iterator<Draft, undefined> | undefined = undefined;

  constructor(private readonly settings: GeneratorProperties) {}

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
    this.#run = sequence(this.#loaded, { ...this.settings });
  }

  stop(): void {
    this.#run = undefined;
  }

  next(): Draft | undefined {
    return this.#run?.next().value;
  }
}

function* sequence(
  drafts: readonly Draft[],
  settings: GeneratorProperties,
): Iterator<Draft, undefined> {
  const { IG_RepeatCounter1, IG_RepeatCounter2, IG_RepeatCounter3, IG_RepeatSequence } = settings;
  const repeats = [1, IG_RepeatCounter1, IG_RepeatCounter2, IG_RepeatCounter3];
  for (let laps = IG_RepeatSequence || Infinity; laps > 0; laps--) {
    for (const draft of drafts) {
      for (let left = repeats[draft.behaviors.IGP_Repeat] || Infinity; left > 0; left--)
        yield draft;
    }
  }
  return undefined;
}
