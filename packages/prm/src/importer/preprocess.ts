import type { Diagnostics } from './diagnostics.js';
import { evaluate } from './expressions.js';
import { Macros } from './macros.js';
import { quote, type Token, tokenLines } from './tokens.js';

/** What headers use, but get from others that they include. */
const PRELUDE = `
#define DECLARE_FLEX_ARRAY(type, name) type name[]
#define __DECLARE_FLEX_ARRAY(type, name) type name[]
#define __attribute(list) __attribute__(list)
#define __counted_by(name)
#define __extension__
#define __packed
#define const
#define volatile
`;

/** An `#if` whose `#endif` is still to come. */
interface Conditional {
  readonly line: number;
  state: 'seeking' | 'reading' | 'done';
  /** A false condition that other headers or a compiler's flags could have made true. */
  doubtful?: readonly Token[] | undefined;
}

/** The tokens that a compiler would see, were no macro predefined and no `#include` followed. */
export function preprocess(text: string, diagnostics: Diagnostics): Token[] {
  const macros = new Macros(diagnostics);
  for (const tokens of tokenLines(PRELUDE, diagnostics)) macros.define(tokens.slice(2));
  const open: Conditional[] = [];
  const output: Token[] = [];
  let pending: Token[] = [];
  const isReading = (): boolean => (open.at(-1)?.state ?? 'reading') === 'reading';

  function enterBranch(conditional: Conditional, directive: readonly Token[]): void {
    conditional.doubtful = undefined;
    if (conditional.state !== 'seeking') {
      conditional.state = 'done';
      return;
    }
    const { holds, certain } = test(directive, macros);
    if (holds) conditional.state = 'reading';
    else if (!certain) conditional.doubtful = directive;
  }

  function obey(directive: readonly Token[]): void {
    const { line } = directive[0]!;
    const keyword = directive[1]?.text ?? '';
    if (/^if(n?def)?$/.test(keyword)) {
      open.push({ line, state: isReading() ? 'seeking' : 'done' });
      enterBranch(open.at(-1)!, directive);
    } else if (/^(elif(n?def)?|else|endif)$/.test(keyword)) {
      if (open.length === 0) diagnostics.fail(line, `this #${keyword} has no #if`);
      if (keyword === 'endif') open.pop();
      else enterBranch(open.at(-1)!, directive);
    } else if (isReading()) {
      if (keyword === 'define') macros.define(directive.slice(2));
      if (keyword === 'undef') macros.undefine(directive[2]?.text ?? '');
    }
  }

  function skip(tokens: readonly Token[], conditional: Conditional): void {
    const { doubtful } = conditional;
    if (!doubtful || !tokens.some(({ text }) => text === '[' || text === 'define')) return;
    diagnostics.warn(doubtful[0]!.line, `${quote(doubtful)} is taken to be false`);
    conditional.doubtful = undefined;
  }

  for (const tokens of tokenLines(text, diagnostics)) {
    if (!isReading()) skip(tokens, open.at(-1)!);
    if (tokens[0]!.text === '#') {
      macros.expand(pending, output);
      pending = [];
      obey(tokens);
    } else if (isReading()) {
      for (const token of tokens) pending.push(token);
    }
  }
  // The top of a header, pasted with its include guard, is still worth reading.
  if (open.length > 0) diagnostics.warn(open.at(-1)!.line, 'this #if has no #endif');
  return macros.expand(pending, output);
}

function test(directive: readonly Token[], macros: Macros): { holds: boolean; certain: boolean } {
  const keyword = directive[1]!.text;
  if (keyword === 'else') return { holds: true, certain: true };
  let certain = true;
  const isDefined = (name = ''): boolean => {
    certain &&= macros.has(name);
    return macros.has(name);
  };
  if (keyword.endsWith('def')) {
    const holds = isDefined(directive[2]?.text) !== keyword.endsWith('ndef');
    return { holds, certain };
  }
  const condition: Token[] = [];
  for (let at = 2; at < directive.length; at++) {
    const token = directive[at]!;
    if (token.text !== 'defined') {
      condition.push(token);
      continue;
    }
    const wrapped = directive[at + 1]?.text === '(';
    const name = directive[at + (wrapped ? 2 : 1)]?.text;
    condition.push({ ...token, text: isDefined(name) ? '1' : '0' });
    at += wrapped ? 3 : 1;
  }
  const value = evaluate(macros.expand(condition), () => {
    certain = false;
    return 0n;
  });
  return { holds: Boolean(value), certain: certain && value !== undefined };
}
