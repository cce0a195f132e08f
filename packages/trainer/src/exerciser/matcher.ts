import { Action, PatternScope } from '../constants.js';
import { integer, toBytes } from '../conversions.js';
import { WORD } from '../packets/draft.js';

const TERMS = 4;
const TERM_BYTES = 32;
const LAST_WORD = 2047;
const ALL_ACTIONS = Object.values<number>(Action).reduce((all, action) => all | action);

/** Compares some masked bytes of each packet with a value. */
class Term {
  #value: Uint8Array = new Uint8Array(0);
  #mask: Uint8Array = new Uint8Array(0);
  #at = 0;
  #scope: number = PatternScope.PATTERN_GENERIC;
  actions: number = Action.ACTION_NONE;

  setValue(value: unknown): void {
    this.#value = toBytes('value', value, TERM_BYTES);
  }

  setMask(mask: unknown): void {
    this.#mask = toBytes('mask', mask, TERM_BYTES);
  }

  setOffset(offset: number): void {
    this.#at = WORD * integer('offset', offset, 0, LAST_WORD);
  }

  setActions(actions: number, scope: number): void {
    const checked = integer('actions', actions, 0, ALL_ACTIONS, 'Action');
    this.#scope = integer('scope', scope, 0, PatternScope.PATTERN_MEMORY, 'PatternScope');
    this.actions = checked;
  }

  /** A scope has the number of its `VLResource`. */
  looksAt(resource: number): boolean {
    return (
      this.actions !== 0 &&
      (this.#scope === PatternScope.PATTERN_GENERIC || this.#scope === resource)
    );
  }

  hits(packet: Uint8Array): boolean {
    let equal = true;
    for (let i = 0; equal && i < Math.max(this.#mask.length, this.#value.length); i++) {
      const [byte, mask = 0] = [packet[this.#at + i], this.#mask[i]];
      equal = (byte !== undefined || mask === 0) && ((byte ?? 0) & mask) === (this.#value[i] ?? 0);
    }
    return equal !== ((this.actions & Action.ACTION_NEGATEPATTERN) !== 0);
  }
}

export type { Term };

/** The pattern terms. Each acts by itself, so any one of them can discard a packet. */
export class Matcher {
  readonly #terms = Array.from({ length: TERMS }, () => new Term());

  term(index: number): Term {
    return this.#terms[integer('term', index, 0, TERMS - 1)]!;
  }

  /** The actions to take: those of the terms that hit, and a discard only from one that missed. */
  match(packet: Uint8Array, resource: number): number {
    let actions = 0;
    for (const term of this.#terms) {
      if (!term.looksAt(resource)) continue;
      actions |=
        term.actions &
        (term.hits(packet) ? ~Action.ACTION_DISCARDNOHIT : Action.ACTION_DISCARDNOHIT);
    }
    return actions;
  }
}
