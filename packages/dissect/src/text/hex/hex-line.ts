// Tells what one line of a hex dump is: its offset, its groups of digits, and what is only comment.
import { bytesOf, digitsOf, has0x, sizeOfGroup } from './digits.js';

export interface HexRow {
  readonly kind: 'row';
  /** As written, since only the next rows show its base. */
  readonly offset: string | undefined;
  /** Digits in the order of their bytes. A group keeps its `0x`, since it may lack leading zeros. */
  readonly groups: readonly string[];
  /** A column of characters beside the row confirms its bytes. */
  readonly isSpelled?: boolean;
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
  /^(?:(?:0x)?([0-9a-f]{1,16})(?: <[^>]{1,200}>)?:(?=\s)|\[ *(?:0x)?([0-9a-f]{1,8})\]:?(?=\s+[^[\s]))/i;
/** An address and its dword, as `mlxreg` and `mstmread` print them. */
const REGISTER = /^(?:Read )?0x([0-9a-f]{7}[048c])(?: +\| +|:)(0x[0-9a-f]{8})$/i;
const BARE_OFFSET = /^(?:0x)?([0-9a-f]{4,16})\s+([0-9a-f]{2,16})(?!\S)/i;
/** A number that may be an address, and what parts it from the rest of its row. */
const FIRST_NUMBER =
  /^(?:\| *)?(?:0x)?([0-9a-f]{1,16})(?:\s*[|,=]\s*|\s+:\s*|:(?=0x)|\s+)(?=(?:0x)?[0-9a-f]+(?![^\s,|]))/i;
/** An IPv6 address or a GID that leaves its zeros out. */
const SHORTENED = /[0-9a-f:]{0,40}::[0-9a-f:]{0,40}/i;
/** Bytes, or a list in a program. */
const ONLY_VALUES = /^[0-9a-f]{2}(?: [0-9a-f]{2})+$|^0x[0-9a-f]+(?:, 0x[0-9a-f]+){2,},?$/i;
/** Fewer bytes than this could spell the next group by chance. */
const SURELY_SPELLED = 8;
const PLAIN_ROW = /^[0-9a-f]+(?: [0-9a-f]+)*$/i;
/** No prefix or label lacks all of these. */
const PREFIX_MARK = /[:=[`-]/;
const GROUP = /^(?:0x)?[0-9a-f]+$/i;
/** No tool prints a column of characters beside a longer row. */
const LONGEST_DUMP_ROW = 400;
/** A lone number that is further past the last offset is more likely data than a sign of lost rows. */
const LONGEST_STEP = 0x1000;

/** Takes off what a log puts before a row. */
export function withoutPrefix(line: string): string {
  return PREFIX_MARK.test(line) ? fromWinDbg(withoutLogPrefix(line).replace(LABEL, '')) : line;
}

/** WinDbg parts the halves of a 64-bit number by a backquote, and those of a row of bytes by a hyphen. */
function fromWinDbg(text: string): string {
  if (!text.includes('`') && !text.includes('-')) return text;
  return text
    .replace(/^((?:\S+ +)?(?:[0-9a-f]{2} ){7}[0-9a-f]{2})-(?=[0-9a-f]{2}(?!\S))/i, '$1 ')
    .replace(/^([0-9a-f]{8}`[0-9a-f]{8})(?=\s\s|\s(?![0-9a-f]{8}`))/i, '$1:')
    .replace(/(?<![^\s])([0-9a-f]{8})`(?=[0-9a-f]{8}(?![^\s:]))/gi, '$1');
}

function withoutLogPrefix(line: string): string {
  return LOG_PREFIXES.reduce((rest, prefix) => rest.replace(prefix, ''), line);
}

/**
 * `lastOffset` is the latest of the dump so far. `hasAddress` says that the rows around
 * show this one's first number to be an address.
 */
export function readHexLine(
  line: string,
  lastOffset: string | undefined,
  hasAddress: boolean,
  isAfterRepeat = false,
): HexLine {
  const mayBeOffset = hasAddress || line.length === lastOffset?.length;
  const plain = mayBeOffset ? undefined : plainGroups(line);
  if (plain) return { kind: 'row', offset: undefined, groups: plain };
  const unprefixed = withoutLogPrefix(line);
  const register = REGISTER.exec(unprefixed);
  if (register) return { kind: 'row', offset: register[1], groups: [register[2]!] };
  if (COUNT.test(unprefixed) && !MARKED_OFFSET.test(unprefixed)) return { kind: 'text' };
  const text = fromWinDbg(unprefixed.replace(LABEL, ''));
  if (text === '') return { kind: 'blank' };
  if (text === '*') return { kind: 'repeat' };
  if (lastOffset !== undefined && isEndOffset(text, lastOffset, isAfterRepeat))
    return { kind: 'row', offset: text, groups: [] };

  const marked = MARKED_OFFSET.exec(isLoneOffset(text) ? `${text} ` : text);
  if (marked) return readDumpRow((marked[1] ?? marked[2])!, text.slice(marked[0].length), false);
  const [, offset = '', first = ''] = BARE_OFFSET.exec(text) ?? [];
  const isOd = (offset.length === 6 || offset.length === 7) && !/^0x/i.test(text);
  const standsOut = offset.length > first.length || (isOd && first.length % 8 === 0);
  if (standsOut && (offset.length === lastOffset?.length || /^0.*0$/.test(offset))) {
    return readDumpRow(offset, text.slice(text.search(/\s/)), isOd);
  }
  if (!hasAddress && ONLY_VALUES.test(text)) return readValues(text);
  const addressed = readAfterNumber(text, isOd);
  if (hasAddress && addressed) return addressed;
  if (addressed?.kind === 'row' && (addressed.isSpelled || isSetOffAddress(text))) return addressed;
  const bare = mayHaveCharacters(text) ? readDumpRow(undefined, text, false) : undefined;
  if (bare?.kind === 'row' && bare.isSpelled) return bare;
  const values = readValues(text);
  // A wrap may leave a row's last group with some of its characters, and that is no title.
  const isRest = lastOffset !== undefined && values.kind === 'text' && bare?.kind === 'row';
  return isRest && /\d/.test(bare.groups[0] ?? '') ? bare : values;
}

/** The groups of a row that is only groups of one width, so that none stands out as an offset. */
function plainGroups(line: string): string[] | undefined {
  if (line.length > LONGEST_DUMP_ROW || !PLAIN_ROW.test(line)) return undefined;
  const groups = line.split(' ');
  const { length } = groups[0]!;
  if (length % 2 === 1 || groups.some((group) => group.length !== length)) return undefined;
  // A column of characters that are all hex digits is as wide as the two groups that it spells.
  const maySpell = length >= SURELY_SPELLED && /^(?:[2346].)+$/.test(groups.at(-2) ?? '');
  return maySpell ? undefined : groups;
}

/** Whether a line is the offset with which a dump ends, and no word that a wrap has left alone. */
function isEndOffset(text: string, lastOffset: string, isAfterRepeat: boolean): boolean {
  if (text.length !== lastOffset.length || !/^[0-9a-f]+$/i.test(text)) return false;
  const step = BigInt(`0x${text}`) - BigInt(`0x${lastOffset}`);
  return text.length % 2 === 1 || (step > 0 && (isAfterRepeat || step <= LONGEST_STEP));
}

/** The digits of the number with which a row starts, if more follow it. */
export function leadingNumber(text: string): string | undefined {
  // The rows of a list in a program end with a comma.
  if (text.length > LONGEST_DUMP_ROW || (text.endsWith(',') && /^\w+,/.test(text)))
    return undefined;
  return FIRST_NUMBER.exec(text)?.[1];
}

/** The data that a row would have if its first number were an address. */
export function groupsAfterNumber(text: string): readonly string[] {
  const row = readAfterNumber(text, false);
  return row?.kind === 'row' ? row.groups : [];
}

/** Whether a line has an offset that a colon marks, and nothing else. */
export function isLoneOffset(line: string): boolean {
  return (
    line.endsWith(':') &&
    /^(?:0x)?[0-9a-f]{2,16}(?: <[^>]{1,200}>)?:$/i.test(withoutLogPrefix(line))
  );
}

export function hasMarkedOffset(text: string): boolean {
  return MARKED_OFFSET.test(`${text} `);
}

/** Whether a line is a row of a dump, with the characters of all its bytes beside them. */
export function endsInCharacters(line: string): boolean {
  const read = mayHaveCharacters(line) && readHexLine(line, undefined, false);
  return read && read.kind === 'row' && read.isSpelled === true;
}

function mayHaveCharacters(text: string): boolean {
  return text.length <= LONGEST_DUMP_ROW && /\s/.test(text) && !ONLY_VALUES.test(text);
}

function readAfterNumber(text: string, isLittleEndian: boolean): HexLine | undefined {
  const number = text.length <= LONGEST_DUMP_ROW ? FIRST_NUMBER.exec(text) : null;
  if (!number) return undefined;
  return readDumpRow(number[1]!, text.slice(number[0].length), isLittleEndian);
}

/** A long number that stands well apart from a row of bytes is no part of it. */
function isSetOffAddress(text: string): boolean {
  return /^(?:0x)?[0-9a-f]{4,16}(?:\s\s+|\t)[0-9a-f]{2}(?: {1,2}[0-9a-f]{2}){3}(?!\S)/i.test(text);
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
  if (wrong.length === 0) {
    const shortened = text.includes('::') && SHORTENED.exec(text.replace(COMMENT, ' '));
    if (!shortened) return { kind: 'row', offset: undefined, groups };
    return { kind: 'bad', cause: `"${shortened[0]}" leaves zeros out; write all its digits` };
  }
  // A slip in a row must not pass for a title, or its bytes would be lost in silence.
  const startsAsRow = groups.length > 2 && groups.slice(0, 3).every(isWhole);
  const isRow = startsAsRow || groups.every(isNearlyHex) || wrong.length * 3 <= groups.length;
  return isRow && !/^\d{4}-\d\d-\d\d/.test(text) && text.length > 3
    ? bad(wrong[0]!)
    : { kind: 'text' };
}

/** `od` and plain `hexdump` print each word as a little-endian number. */
function readDumpRow(offset: string | undefined, text: string, isLittleEndian: boolean): HexLine {
  const groups: string[] = [];
  const row = (swaps: boolean, isSpelled = false): HexRow => ({
    kind: 'row',
    offset,
    groups: swaps ? groups.map(swapped) : groups,
    isSpelled,
  });
  let size = 0;
  for (const { 0: spaced, 1: group, index } of text.matchAll(/\s*(\S+)/g)) {
    const isSetOff = spaced.length > group!.length + 1 || spaced[0] === '\t';
    const isLong = size >= SURELY_SPELLED && text.length - index === size + 1;
    const mayBeColumn = isSetOff || isLong || !isWhole(group!.replace(/,$/, ''));
    if (mayBeColumn && groups.length > 0 && text.length <= LONGEST_DUMP_ROW) {
      const column = text.slice(index);
      if (spells(column, groups)) return row(false, true);
      if (spells(column, groups.map(swapped))) return row(true, true);
      const fits = column.replace(/\s/g, '').length <= size;
      const isColumn = /^[|>#;]/.test(group!) || (isSetOff && fits && !isNearlyHex(group!));
      if (isColumn) return row(isLittleEndian);
    }
    const digits = group!.replace(/,$/, '');
    if (!isWhole(digits))
      return groups.length > 0 || isNearlyHex(digits) ? bad(digits) : { kind: 'text' };
    groups.push(digits);
    size += sizeOfGroup(digits);
  }
  return row(isLittleEndian);
}

function isWhole(group: string): boolean {
  return GROUP.test(group) && (group.length % 2 === 0 || (has0x(group) && group.length < 18));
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
  return has0x(group) ? group : group.match(/../g)!.reverse().join('');
}

/** Whether this is the column that shows those bytes as characters. */
function spells(column: string, groups: readonly string[]): boolean {
  const digits = groups.map(digitsOf).join('');
  if (digits.length % 2 !== 0) return false;
  let shown = '';
  for (const byte of bytesOf(digits))
    if (byte !== 0x20) shown += byte > 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.';
  shown = shown.toLowerCase();
  const characters = column.trim().replaceAll('·', '.').replaceAll(' ', '').toLowerCase();
  // `hexdump -C` and `od` frame the column.
  return characters === shown || characters.replace(/^[|>](.*)[|<]$/, '$1') === shown;
}
