import { createRequire } from 'node:module';
import { printable } from '@ibkit/codec';
import type wrapAnsi from 'wrap-ansi';

const INDENT = '    ';
const WIDTH = 96 - INDENT.length;

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, INDENT);
}

/** Text from any source as an indented paragraph, safe to print. */
export function paragraph(text: string): string {
  return indent(wrap(printable(text)));
}

function wrap(text: string): string {
  const isPlain = !/[^ -~]|^ | $| {2}/.test(text);
  if (isPlain) return text.replace(new RegExp(`(.{1,${WIDTH}}|[^ ]+)( |$)`, 'g'), '$1\n').trimEnd();
  // Its tables of character widths take longer to load than all the rest of the command.
  const library: typeof wrapAnsi = createRequire(import.meta.url)('wrap-ansi').default;
  return library(text, WIDTH);
}
