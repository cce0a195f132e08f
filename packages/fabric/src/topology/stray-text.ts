import type { Location } from './location.js';
import type { Warnings } from './warnings.js';

/** Past this many, texts of new shapes are counted together. */
const MOST_SHAPES = 1000;
const LONGEST_SHOWN = 60;

interface Tally {
  readonly text: string;
  readonly where: Location;
  count: number;
}

/**
 * Text in one file that is no statement. A log's prefix stands on every line, with only its numbers
 * changing. Anything else may have been meant to say something, and gets a warning.
 */
export class StrayText {
  readonly #prefixes = new Map<string, Tally>();
  readonly #lines = new Map<string, Tally>();

  /** Takes what stands before a statement, even if that is nothing. */
  addPrefix(prefix: string, where: Location): void {
    count(this.#prefixes, prefix, where);
  }

  addLine(line: string, where: Location): void {
    count(this.#lines, line, where);
  }

  report(warnings: Warnings): void {
    const [commonest] = [...this.#prefixes].sort(([, a], [, b]) => b.count - a.count);
    const usual = this.#prefixes.has('') ? '' : commonest?.[0];
    const warn = ({ text, where, count }: Tally, fate: string): void => {
      const shown = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text;
      const more = count > 1 ? ` (and ${count - 1} more like it)` : '';
      warnings.add(where, `'${shown}' ${fate}${more}`, 'texts that are skipped');
    };
    for (const [shape, tally] of this.#prefixes) {
      if (shape !== usual)
        warn(tally, "is skipped as a log's prefix, and the rest of the line is read");
    }
    for (const [shape, tally] of this.#lines) {
      // A blank line or a comment in a log is a prefix alone.
      if (shape !== usual) warn(tally, 'is no statement of a topology, and is skipped');
    }
  }
}

function count(tallies: Map<string, Tally>, text: string, where: Location): void {
  const own = text.replace(/#.*/s, '').trim().replace(/\d+/g, '0').replace(/\s+/g, ' ');
  const shape = tallies.size < MOST_SHAPES || tallies.has(own) || own === '' ? own : '#';
  const tally = tallies.get(shape);
  if (tally) tally.count++;
  else tallies.set(shape, { text: text.trim(), where, count: 1 });
}
