let compiledSoFar = 0;

/** The text of generated functions, and the values that the text refers to. */
export class Source {
  readonly #names = new Map<unknown, string>();

  /** Returns a name for `value`, so that no user's value is ever pasted into the text. */
  bind(value: unknown): string {
    if (!this.#names.has(value)) this.#names.set(value, `$${this.#names.size}`);
    return this.#names.get(value)!;
  }

  evaluate<T>(expression: string): T {
    const bound = [...this.#names.keys()];
    // Each use of a `const` would test that it is set, and use up more of the budget for inlining.
    const constants = bound.map((_, i) => `var $${i} = bound[${i}];`).join('');
    // Engines share type feedback between equal texts; the serial number keeps each its own.
    const body = `'use strict'; ${constants} return ${expression}; // ${compiledSoFar++}`;
    return new Function('bound', body)(bound);
  }
}
