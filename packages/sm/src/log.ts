const MOST_ENTRIES = 100_000;

/** Adds to a log, which loses its older half when it is full. */
export function append<Entry>(log: Entry[], entry: Entry): void {
  if (log.push(entry) > MOST_ENTRIES) log.splice(0, MOST_ENTRIES / 2);
}
