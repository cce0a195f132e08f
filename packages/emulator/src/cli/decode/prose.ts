import { printable } from '@ibkit/codec';
import wrapAnsi from 'wrap-ansi';

const INDENT = '    ';
const WIDTH = 96;

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, INDENT);
}

/** Text from any source as an indented paragraph, safe to print. */
export function paragraph(text: string): string {
  return indent(wrapAnsi(printable(text), WIDTH - INDENT.length));
}
