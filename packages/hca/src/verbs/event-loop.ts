// What a wait needs of the JavaScript runtime: to know whether other tasks may still act. Real time
// decides only when an idle wait is given up, never anything in virtual time. Node is optional.

interface NodeProcess {
  nextTick(callback: () => void): void;
  getActiveResourcesInfo?(): string[];
  on(event: 'beforeExit', listener: () => void): void;
  off(event: 'beforeExit', listener: () => void): void;
}
type TimerId = { unref?(): void };
declare const process: NodeProcess | undefined;
declare function setTimeout(callback: () => void, ms: number): TimerId;
declare function clearTimeout(timer: TimerId): void;
declare class MessageChannel {
  readonly port1: { onmessage: () => void; close(): void };
  readonly port2: { postMessage(message: 0): void };
}

// Taken now, before a test can put fake timers in their place.
const node = typeof process === 'object' ? process : undefined;
const nextTick = node?.nextTick;
const [startTimer, stopTimer] = [setTimeout, clearTimeout];

/** Resolves once every chain of promises that needs no timer or I/O has run, however long it is. */
export async function microtasksDone(): Promise<void> {
  // A tick that a microtask asks for comes after all other microtasks.
  await undefined;
  await new Promise<void>((resolve) => {
    if (nextTick) return nextTick(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

let ownTimers = 0;

/** Calls `callback` after `ms` of real time. The returned function must be called, then or sooner. */
export function afterRealTime(ms: number, callback: () => void): () => void {
  const timer = startTimer(callback, ms);
  ownTimers++;
  return () => {
    ownTimers--;
    stopTimer(timer);
  };
}

/** They add up to 1.5 s, which is less than any common test runner allows a test. */
const PAUSES_MS = [1, 4, 15, 30, 50, 100, 200, 400, 700];
/** Taken even if nothing seems pending, since Node does not list work in its thread pool. */
const SURE_PAUSES = 3;
const REQUEST_PAUSE_MS = 20;
const STANDARD_STREAMS = ['PipeWrap', 'TTYWrap'];

/** Bounds how long an idle fabric waits for tasks that await a timer or I/O. */
export class Patience {
  #pauses = 0;

  /** Something has happened, so the tasks get their full time again. */
  renew(): void {
    this.#pauses = 0;
  }

  /**
   * How long to pause next; `undefined` to give up. A file or DNS request is waited out. A timer or
   * a socket may be there for ever, as a test runner's is, so the time for those runs out.
   */
  nextPauseMs(): number | undefined {
    const pending = node?.getActiveResourcesInfo?.();
    if (pending && this.#pauses >= SURE_PAUSES) {
      if (pending.some((kind) => kind.includes('Req'))) return REQUEST_PAUSE_MS;
      const others = pending.filter((kind) => !STANDARD_STREAMS.includes(kind));
      if (others.length <= ownTimers) return undefined;
    }
    return PAUSES_MS[this.#pauses++];
  }
}

/** Something that sleeps for as long as it has nothing to do. */
export interface Sleeper {
  readonly hasWork: boolean;
  wake(): void;
}

const WATCH_MS = 10;
const sleepers = new Set<WeakRef<Sleeper>>();
let watchTimer: TimerId;

/**
 * Wakes the sleeper soon after it has work, until the returned function is called. This keeps
 * neither the sleeper nor the process alive.
 */
export function watch(sleeper: Sleeper): () => void {
  const reference = new WeakRef(sleeper);
  if (sleepers.size === 0) {
    node?.on('beforeExit', lookBeforeExit);
    lookLater();
  }
  sleepers.add(reference);
  return () => forget(reference);
}

function forget(reference: WeakRef<Sleeper>): void {
  if (!sleepers.delete(reference) || sleepers.size > 0) return;
  node?.off('beforeExit', lookBeforeExit);
  stopTimer(watchTimer);
}

function lookLater(): void {
  watchTimer = startTimer(() => {
    lookLater();
    for (const reference of sleepers) {
      const sleeper = reference.deref();
      if (!sleeper) forget(reference);
      else if (sleeper.hasWork) sleeper.wake();
    }
  }, WATCH_MS);
  watchTimer.unref?.();
}

/** Keeps the process alive until the next look, if that will wake anything. */
function lookBeforeExit(): void {
  if ([...sleepers].some((reference) => reference.deref()?.hasWork)) startTimer(() => {}, WATCH_MS);
}
