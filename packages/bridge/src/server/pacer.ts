import { performance } from 'node:perf_hooks';
import { Clock } from '@ibkit/fabric';

/** Node cannot sleep for less, so what is due within this time happens at once. */
const LOOKAHEAD_NS = 1e6;
/** How long a busy fabric runs before clients get a turn. */
const SLICE_NS = 1e6;
/** The most that the fabric does between two looks at the wall clock. */
const STEP = { ns: 5000, events: 1000 };
/** A stall of this process counts only so far past a timeout, so that each retry gets its chance. */
const LATENESS_NS = 5e6;
const LONGEST_SLEEP_MS = 2 ** 31 - 1;

const wallNs = (): number => performance.now() * 1e6;

/**
 * Makes a fabric's time follow the wall clock. A fabric with more to do than the machine can
 * manage runs slow, and never makes up for it. With nothing due, the process sleeps.
 */
export class Pacer {
  /** For programs' own timeouts, which keep to the wall clock however busy the fabric is. */
  readonly timeouts = new Clock();

  readonly #clock: Clock;
  readonly #onError: (error: unknown) => void;
  readonly #hasClients: () => boolean;
  #turnWallNs = wallNs();
  /** The virtual time that goes with `#turnWallNs`. */
  #dueNs: number;
  #isBehind = false;
  #state: 'waiting' | 'inTurn' | 'stopped' = 'waiting';
  #sleep: NodeJS.Timeout | undefined;
  #wakeWallNs = Infinity;
  #isWaking = false;
  readonly #afterTurn: (() => void)[] = [];

  /** `onError` gets what an event throws, after which time stands still. */
  constructor(clock: Clock, onError: (error: unknown) => void, hasClients: () => boolean) {
    this.#clock = clock;
    this.#onError = onError;
    this.#hasClients = hasClients;
    this.#dueNs = clock.now;
    this.#wakeSoon();
  }

  /** Brings the fabric up to the present, lets `action` work on it, and runs what follows. */
  turn<Result>(action: () => Result): Result {
    if (this.#state !== 'waiting') return action();
    this.#state = 'inTurn';
    this.#guarded(this.#catchUp);
    try {
      return action();
    } finally {
      this.#guarded(this.#runAhead);
      if (this.#state === 'inTurn') this.#state = 'waiting';
      while (this.#afterTurn.length > 0) this.#afterTurn.pop()!();
    }
  }

  /** Runs `action` when this turn ends or, between turns, before the process next sleeps. */
  afterTurn(action: () => void): void {
    if (this.#state === 'inTurn') this.#afterTurn.push(action);
    else process.nextTick(action);
  }

  stop(): void {
    this.#state = 'stopped';
    clearTimeout(this.#sleep);
  }

  #guarded(phase: (this: Pacer) => void): void {
    try {
      if (this.#state !== 'stopped') phase.call(this);
    } catch (error) {
      this.stop();
      this.#onError(error);
    }
  }

  #catchUp(): void {
    const clock = this.#clock;
    const { timeouts } = this;
    const elapsedNs = wallNs() - this.#turnWallNs;
    this.#turnWallNs += elapsedNs;
    this.#dueNs = this.#isBehind ? clock.now : this.#dueNs + elapsedNs;
    // Its owner may have run the clock on, to skip a long wait.
    this.#dueNs = Math.max(this.#dueNs, clock.now - 2 * LOOKAHEAD_NS);
    if (this.#dueNs > clock.now) {
      clock.run({ forNs: this.#dueNs - clock.now, maxEvents: STEP.events });
    }
    timeouts.run({ forNs: Math.min(elapsedNs, timeouts.nextEventNs - timeouts.now + LATENESS_NS) });
  }

  #runAhead(): void {
    const clock = this.#clock;
    const endWallNs = wallNs() + SLICE_NS;
    let nextNs = clock.nextEventNs;
    for (; nextNs <= this.#dueNs + LOOKAHEAD_NS; nextNs = clock.nextEventNs) {
      if (wallNs() > endWallNs) break;
      clock.run({ forNs: nextNs - clock.now + STEP.ns, maxEvents: STEP.events });
    }
    this.#isBehind = nextNs <= this.#dueNs + LOOKAHEAD_NS;
    // With nobody to see them, background timers wait for the next turn.
    if (clock.idle && !this.#hasClients()) nextNs = Infinity;
    if (this.#isBehind) this.#wakeSoon();
    else
      this.#wakeIn(Math.min(nextNs - this.#dueNs, this.timeouts.nextEventNs - this.timeouts.now));
  }

  #wakeIn(delayNs: number): void {
    if (this.#turnWallNs + delayNs >= this.#wakeWallNs || this.#state === 'stopped') return;
    this.#wakeWallNs = this.#turnWallNs + delayNs;
    clearTimeout(this.#sleep);
    const wake = (): void => {
      this.#wakeWallNs = Infinity;
      this.#wakeSoon();
    };
    this.#sleep = setTimeout(wake, Math.min(Math.ceil(delayNs / 1e6), LONGEST_SLEEP_MS));
  }

  /** After the sockets have been read. */
  #wakeSoon(): void {
    if (this.#isWaking) return;
    this.#isWaking = true;
    setImmediate(() => {
      this.#isWaking = false;
      this.turn(() => {});
    });
  }
}
