// Tells what one line of a hex dump is: its offset, its groups of digits, and what is only comment.
import { bytesOf } from './digits.js';

export interface HexRow {
  readonly kind: 'row';
  /** As written, since only the next rows show its base. */
  readonly offset: string | undefined;
  /** Digits in the order of their bytes. A group keeps its `0x`, since it may lack leading zeros. */
  readonly groups: readonly string[];
}

export type HexLine =
  | HexRow
  | { readonly kind: 'blank' | 'comment' | 'repeat' | 'text' }
  | { readonly kind: 'bad'; readonly cause: string };

const LOG_PREFIXES = [
  /^(?:\w{3} +\d{1,2} [\d:.]{8,15}|\d{4}-\d\d-\d\dT[\d:.+Z-]{8,24}) [\w.-]{1,64} [\w./[\]-]{1,50}: */,
  /^\[\d+,\d+\]<std(?:err|out)>: */,
  /^(?:<\d>)?\[(?: *\d+\.\d+|[\w -]{0,12}\d\d:\d\d:\d\d[\w .]{0,12})\] */,
];
const LABEL = /^(?![0-9a-f]+:|0x)[a-z_][\w [\]]{0,30}[:=] *(?=[0-9a-f]{2}|0x)/i;
/** Such as the `unsigned int x_len = 64;` of `xxd -i`, whose number is no byte. */
const COUNT = /^[a-z_][\w ]{0,200}[:=] *\d{1,7}(?: bytes)?;?$/i;
const COMMENT = /\/\*.{0,200}?\*\/|(?:^|\s)(?:\/\/|#).*/g;
/** What stands before the values in C, Python or JavaScript. */
const DECLARATION = /^[^={]{0,200}= *(?=[{["']|b["'])|^<Buffer /;
const MARKED_OFFSET =
  /^(?:(?:0x)?([0-9a-f]{1,16})(?: <[^>]{1,200}>)?:(?=\s)|\[ *([0-9a-f]{1,4})\](?=\s))/i;
const BARE_OFFSET = /^(?:0x)?([0-9a-f]{4,16})\s+([0-9a-f]{2,8})(?!\S)/i;
const GROUP = /^(?:0x)?[0-9a-f]+$/i;
/** No tool prints a column of characters beside a longer row. */
const LONGEST_DUMP_ROW = 400;

/** `lastOffset` is that of the row before, if it had one. */
export function readHexLine(line: string, lastOffset: string | undefined): HexLine {
  const unprefixed = LOG_PREFIXES.reduce((rest, prefix) => rest.replace(prefix, ''), line);
  if (COUNT.test(unprefixed) && !MARKED_OFFSET.test(unprefixed)) return { kind: 'text' };
  const text = unprefixed.replace(LABEL, '');
  if (text === '') return { kind: 'blank' };
  if (text === '*') return { kind: 'repeat' };
  if (text.length === lastOffset?.length && GROUP.test(text))
    return { kind: 'row', offset: text, groups: [] };

  const marked = MARKED_OFFSET.exec(text);
  if (marked) return readDumpRow((marked[1] ?? marked[2])!, text.slice(marked[0].length), false);
  const [, offset = '', first = ''] = BARE_OFFSET.exec(text) ?? [];
  const isOd = offset.length === 6 || offset.length === 7;
  const standsOut = offset.length > first.length || (isOd && first.length === 8);
  if (standsOut && (offset.length === lastOffset?.length || /^0.*0$/.test(offset))) {
    return readDumpRow(offset, text.slice(text.search(/\s/)), isOd);
  }
  return readValues(text);
}

function readValues(text: string): HexLine {
  const groups = text
    .replace(COMMENT, ' ')
    .replace(DECLARATION, '')
    .replace(/\b(0x[0-9a-f]{1,16})(?:ul{0,2}|ll?|n)\b/gi, '$1')
    .replace(/\bb(?=["'])|\\x/g, ' ')
    .split(/[\s,;:{}[\]()"'`|>\\-]+/)
    .filter(Boolean);
  if (groups.length === 0) return { kind: 'comment' };
  const wrong = groups.filter((group) => !isWhole(group));
  if (wrong.length === 0) return { kind: 'row', offset: undefined, groups };
  // A slip in a row must not pass for a title, or its bytes would be lost in silence.
  const startsAsRow = groups.length > 2 && groups.slice(0, 3).every(isWhole);
  const isRow = startsAsRow || groups.every(isNearlyHex) || wrong.length * 3 <= groups.length;
  return isRow && !/^\d{4}-\d\d-\d\d/.test(text) && text.length > 3
    ? bad(wrong[0]!)
    : { kind: 'text' };
}

/** `od` and plain `hexdump` print each word as a little-endian number. */
function readDumpRow(offset: string, text: string, isLittleEndian: boolean): HexLine {
  const groups: string[] = [];
  const row = (swaps: boolean): HexRow => ({
    kind: 'row',
    offset,
    groups: swaps ? groups.map(swapped) : groups,
  });
  for (const { 0: spaced, 1: group, index } of text.matchAll(/\s*(\S+)/g)) {
    if (groups.length > 0 && text.length <= LONGEST_DUMP_ROW) {
      const column = text.slice(index);
      const isSetOff = /^(?:\s\s|\t)/.test(spaced);
      if (isSetOff || !isWhole(group!)) {
        if (spells(column, groups)) return row(false);
        if (spells(column, groups.map(swapped))) return row(true);
      }
      const fits = column.replace(/\s/g, '').length <= groups.join('').length / 2;
      const isColumn = /^[|>#;]/.test(group!) || (isSetOff && fits && !isNearlyHex(group!));
      if (isColumn) return row(isLittleEndian);
    }
    const digits = group!.replace(/,$/, '');
    if (!isWhole(digits))
      return groups.length > 0 || isNearlyHex(digits) ? bad(digits) : { kind: 'text' };
    groups.push(digits);
  }
  return row(isLittleEndian);
}

function isWhole(group: string): boolean {
  return GROUP.test(group) && (group.length % 2 === 0 || (/^0x/i.test(group) && group.length < 18));
}

/** Hex but for one character in eight. */
function isNearlyHex(group: string): boolean {
  const slips = group.replace(/^0x|[0-9a-f]/gi, '').length;
  return /^\w+$/.test(group) && /\d/.test(group) && slips <= Math.ceil(group.length / 8);
}

function bad(group: string): HexLine {
  const slip = group.search(/(?!^0x|(?<=^0)x)[^0-9a-f]/i);
  const shown =
    group.length > 40
      ? `...${group.slice(Math.max(0, slip - 8), Math.max(0, slip) + 16)}...`
      : group;
  const cause = slip < 0 ? 'has an odd number of hex digits' : 'is not hex';
  return { kind: 'bad', cause: `"${shown}" ${cause}` };
}

function swapped(group: string): string {
  return /^0x/i.test(group) ? group : group.match(/../g)!.reverse().join('');
}

/** Whether this is the column that shows those bytes as characters. */
function spells(column: string, groups: readonly string[]): boolean {
  const shown = Array.from(bytesOf(groups.join('')), (byte) =>
    byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.',
  );
  const plain = (text: string): string => text.replaceAll(' ', '').toLowerCase();
  return plain(shown.join('')) === plain(column.trim().replaceAll('·', '.'));
}
