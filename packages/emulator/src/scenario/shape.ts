import { CST, Lexer, Parser } from 'yaml';
import { InputError } from '../input/input-error.js';

const MAX_NESTING = 32;
export const MAX_ENTRIES = 10_000;

/** Refuses YAML that is too deep or too wide as soon as it shows, before it takes the memory and time. */
export function checkShape(source: string, text: string): void {
  const parser = new Parser();
  const refuse = (problem: string): never => {
    const line = text.slice(0, parser.offset - 1).split('\n').length;
    throw new InputError(`${source}:${line}: ${problem}`);
  };
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    const open = parser.stack.filter(CST.isCollection);
    if (open.length > MAX_NESTING) refuse(`lists and mappings nest ${MAX_NESTING} deep at most`);
    // A comment after the last entry has a place of its own, with nothing in it.
    const extra = open.at(-1)?.items[MAX_ENTRIES];
    if (extra?.key || extra?.value || open.at(-2)?.items[MAX_ENTRIES])
      refuse(`a list or mapping may have ${MAX_ENTRIES} entries at most`);
  }
}
