import { printable } from '@ibkit/codec';
import type { Location } from './location.js';

const MOST_OF_A_KIND = 20;

/** What was odd in a topology file but could be settled. */
export class Warnings {
  readonly #lines: string[] = [];
  readonly #kinds = new Map<string, { count: number; firstUnlisted?: Location }>();

  /** With a `kind`, a plural, only the first few are listed and the rest are counted. */
  add(where: Location, message: string, kind?: string): void {
    const tally = (kind && this.#kinds.get(kind)) || { count: 0 };
    if (kind) this.#kinds.set(kind, tally);
    if (++tally.count <= MOST_OF_A_KIND) this.#lines.push(where.say(message));
    else tally.firstUnlisted ??= where;
  }

  /** Each is one line, safe to print. */
  list(): string[] {
    const rest = [...this.#kinds].flatMap(
      ([kind, { count, firstUnlisted }]) =>
        firstUnlisted?.say(`more ${kind} from here on: ${count - MOST_OF_A_KIND}`) ?? [],
    );
    return [...this.#lines, ...rest].map(printable);
  }
}
