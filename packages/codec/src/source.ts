let compiledSoFar = 0;

/** The text of generated functions, and the values that the text refers to. */
export class Source {
  readonly #bound: unknown[] = [];

  /** Returns a name for `value`, so that no user's value is ever pasted into the text. */
  bind(value: unknown): string {
    const known = this.#bound.indexOf(value);
    return `$${known < 0 ? this.#bound.push(value) - 1 : known}`;
  }

  evaluate<T>(expression: string): T {
    const constants = this.#bound.map((_, i) => `const $${i} = bound[${i}];`).join('');
    // Engines share type feedback between equal texts; the serial number keeps each its own.
    const body = `'use strict'; ${constants} return ${expression}; // ${compiledSoFar++}`;
    return new Function('bound', body)(this.#bound);
  }
}
