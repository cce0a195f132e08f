import { ArgumentError } from '@ibkit/codec';

const MOST_ENTRIES = 100_000;

/** The latest entries of a history of any length. Its count and its listeners miss none. */
export class Log<Entry> {
  /** Loses its older half when it is full. */
  readonly latest: Entry[] = [];
  count = 0;
  readonly #listeners = new Set<{ readonly hear: (entry: Entry) => void }>();

  add(entry: Entry): void {
    this.count++;
    if (this.latest.push(entry) > MOST_ENTRIES) this.latest.splice(0, MOST_ENTRIES / 2);
    for (const { hear } of this.#listeners) hear(entry);
  }

  listen(hear: (entry: Entry) => void): () => void {
    if (typeof hear !== 'function') throw new ArgumentError('a listener must be a function');
    const listener = { hear };
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}
