// Undoes what a terminal or a mail program does to hex when it wraps a line.
import {
  endsInCharacters,
  hasMarkedOffset,
  isLoneOffset,
  readHexLine,
  withoutPrefix,
} from './hex-line.js';

/** A longer row with no offset is likely a whole packet. */
export const LONGEST_ROW = 32;
const DIGITS = /^(?:0x)?[0-9a-f]+$/i;
/** No terminal or mailer wraps a shorter line. */
const NARROWEST = 20;
const NUMBER_AT_END = /(?<![0-9a-z])0x[0-9a-f]{0,15}$/i;
/** Digits with no `0x`, after which only numbers that have one follow. */
const REST_OF_NUMBER = /^[0-9a-f]{1,16}(?=(?:u?l{0,2})(?:[\s,;}\])]*$|[\s,]+0x))/i;
const BARE_ADDRESS = /^[0-9a-f]+[\s,|]/i;

/** Moves the parts of what was cut onto one line. Every line keeps its number. */
export function mendWraps(lines: string[]): string[] {
  for (let i = 0; i + 1 < lines.length; i++) {
    mendOffset(lines, i);
    mendNumber(lines, i);
    mendCharacters(lines, i);
  }
  return mendSplitBytes(lines);
}

/** An offset whose row is on the next line. */
function mendOffset(lines: string[], i: number): void {
  // gdb names a symbol between the address and its colon.
  if (/^<[^>]{1,200}>:/.test(lines[i + 1]!) && isLoneOffset(`${lines[i]}:`)) {
    lines[i + 1] = `${lines[i]} ${lines[i + 1]}`;
    lines[i] = '//';
  }
  if (!isLoneOffset(lines[i]!)) return;
  // Some pastes have a blank line after every line.
  const at = lines[i + 1] === '' ? i + 2 : i + 1;
  const next = withoutPrefix(lines[at] ?? '');
  if (!/^(?:0x)?[0-9a-f]/i.test(next) || hasMarkedOffset(next)) return;
  lines[at] = `${lines[i]} ${next}`;
  lines[i] = '//';
}

/** A number with `0x` need not have leading zeros, so each part of it would pass for a whole one. */
function mendNumber(lines: string[], i: number): void {
  const [line, next] = [lines[i]!, lines[i + 1]!];
  const end = line.slice(-NARROWEST);
  if (/(?<![0-9a-z])0$/i.test(end) && /^x[0-9a-f]/i.test(next)) {
    lines[i] = line.slice(0, -1).trimEnd();
    lines[i + 1] = `0${next}`;
  } else if (NUMBER_AT_END.test(end) && !BARE_ADDRESS.test(line)) {
    const rest = REST_OF_NUMBER.exec(next)?.[0];
    // A title may end with a number too.
    if (!rest || readHexLine(line + rest, undefined, false).kind !== 'row') return;
    lines[i] = line + rest;
    lines[i + 1] = next.slice(rest.length).replace(/^u?l{0,2}[\s,]*/i, '');
  }
}

/** The end of a row, with its column of characters, which may look like hex. */
function mendCharacters(lines: string[], i: number): void {
  const [line, next] = [lines[i]!, lines[i + 1]!];
  if (line.length < NARROWEST || next === '' || next.length >= line.length) return;
  const whole = [`${line}${next}`, `${line}  ${next}`].find(endsInCharacters);
  if (whole === undefined) return;
  lines[i] = whole;
  // A blank line could end the dump.
  lines[i + 1] = '//';
}

/** Unbroken digits that were wrapped at an odd width have a byte's halves on two lines. */
function mendSplitBytes(lines: string[]): string[] {
  let width = 0;
  for (const [i, line] of lines.entries()) {
    const next = lines[i + 1] ?? '';
    const isWrapped =
      line.length > 2 * LONGEST_ROW && DIGITS.test(line) && /^[0-9a-f]+$/i.test(next);
    width = isWrapped ? width || line.length : 0;
    if (width % 2 === 0 || line.length !== width || next.length > width) continue;
    lines[i] = line.slice(0, -1);
    lines[i + 1] = line.at(-1) + next;
  }
  return lines;
}
