import type { Undo } from './kind.js';

const holds = new WeakMap<object, Map<string, Set<Undo>>>();

/**
 * Notes that a fault keeps `target` in a `condition`. Where several faults overlap, `mend` runs only
 * when the last of them is undone.
 */
export function hold(target: object, condition: string, mend: () => void): Undo {
  const conditions = holds.get(target) ?? new Map<string, Set<Undo>>();
  const holders = conditions.get(condition) ?? new Set();
  const undo = (): void => {
    if (holders.delete(undo) && holders.size === 0) mend();
  };
  holds.set(target, conditions.set(condition, holders.add(undo)));
  return undo;
}

/** The condition has been mended by other means, so the faults that caused it have nothing left to undo. */
export function releaseHolds(target: object, condition: string): void {
  holds.get(target)?.get(condition)?.clear();
}
