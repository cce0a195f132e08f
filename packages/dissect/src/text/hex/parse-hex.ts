import { cleanLine } from '../lines.js';
import { bytesOf } from './digits.js';
import { HexError } from './hex-error.js';
import { type HexRow, readHexLine } from './hex-line.js';

/** Bytes that were written as hex. */
export interface HexDump {
  /** Where they start, counted from 1. */
  readonly line: number;
  readonly bytes: Uint8Array;
}

interface Row extends HexRow {
  readonly line: number;
  /** In bytes, as written. */
  readonly size: number;
  /** A `*` stands before it. */
  readonly followsRepeat: boolean;
}

const LONGEST_TEXT = 16 * 2 ** 20;
const MOST_LINES = 500_000;
/** What all the `*` lines of one text may stand for. */
const MOST_REPEATED = 16 * 2 ** 20;
/** A longer row with no offset is likely a whole packet. */
const LONGEST_ROW = 32;

/**
 * Reads hex as `xxd`, `hexdump`, `od`, Wireshark, tcpdump, gdb and drivers print it, or as a list or
 * a string of digits. A line of other text, or an offset that starts again, begins another dump.
 * Throws a `HexError` if there is no hex or over 16 MiB of text, or if a row is damaged or missing.
 */
export function parseHex({
  source,
  text,
}: {
  readonly source: string;
  readonly text: string;
}): HexDump[] {
  const lines = text.length > LONGEST_TEXT ? undefined : text.split(/\r\n?|\n/, MOST_LINES + 1);
  if (!lines || lines.length > MOST_LINES) {
    const limit = `${LONGEST_TEXT / 2 ** 20} MiB or ${MOST_LINES} lines`;
    throw new HexError(source, undefined, `hex is limited to ${limit}`);
  }
  const budget = { repeats: MOST_REPEATED };
  const dumps = groupRows(source, lines)
    .map((rows) => ({ line: rows[0]!.line, bytes: joinRows(source, rows, budget) }))
    .filter(({ bytes }) => bytes.length > 0);
  if (dumps.length === 0) throw new HexError(source, undefined, 'found no hex');
  return dumps;
}

function groupRows(source: string, lines: readonly string[]): Row[][] {
  const dumps: Row[][] = [];
  let rows: Row[] = [];
  let repeatLine: number | undefined;
  let followsText = false;
  for (const [i, raw] of lines.entries()) {
    const last = rows.at(-1);
    const read = readHexLine(cleanLine(raw), last?.groups.length ? last.offset : undefined);
    if (read.kind === 'bad') throw new HexError(source, i + 1, read.cause);
    if (read.kind === 'repeat' && last && !followsText) repeatLine = i + 1;
    if (read.kind === 'text' || (read.kind === 'blank' && looksFinished(rows))) followsText = true;
    if (read.kind !== 'row') continue;
    if (repeatLine && read.offset === undefined) break;
    if (!last || !continues(last, read, followsText)) {
      if (repeatLine) break;
      rows = [];
      dumps.push(rows);
    }
    const { kind, offset, groups } = read;
    const size = groups.join('').replace(/0x/gi, '').length / 2;
    rows.push({ kind, offset, groups, line: i + 1, size, followsRepeat: repeatLine !== undefined });
    repeatLine = undefined;
    followsText = false;
  }
  if (repeatLine)
    throw new HexError(source, repeatLine, 'no offset follows this *, so its length is not known');
  return dumps;
}

/** A blank line ends a dump only then, since some pastes have one after every line. */
function looksFinished(rows: readonly Row[]): boolean {
  return rows.length > 0 && (rows.at(-1)!.size < rows[0]!.size || rows[0]!.size > LONGEST_ROW);
}

function continues(last: Row, next: HexRow, followsText: boolean): boolean {
  // A row with no offset after one that has it was wrapped.
  if (next.offset === undefined) return !followsText && last.groups.length > 0;
  if (last.offset === undefined) return !followsText && /[1-9a-f]/i.test(next.offset);
  return last.groups.length > 0 && BigInt(`0x${next.offset}`) > BigInt(`0x${last.offset}`);
}

function joinRows(source: string, rows: readonly Row[], budget: { repeats: number }): Uint8Array {
  const parts = bytesOfRows(rows);
  // `od` counts in octal, with seven digits, unless it is told otherwise.
  const radixes = rows[0]!.offset?.length === 7 ? [8, 16, 10] : [16, 8, 10];
  const layouts = radixes.map((radix) => placeRows(rows, parts, radix));
  const { starts, size } = layouts.reduce((best, next) =>
    next.starts.length > best.starts.length ? next : best,
  );
  if (starts.length < rows.length) {
    const { line, offset } = rows[starts.length]!;
    const cause = `offset ${offset} does not follow from the ${size} bytes before it; a row is missing or damaged`;
    throw new HexError(source, line, cause);
  }
  budget.repeats -= size - parts.reduce((sum, { length }) => sum + length, 0);
  if (budget.repeats < 0) {
    const { line } = rows.findLast(({ followsRepeat }) => followsRepeat)!;
    throw new HexError(
      source,
      line,
      `the * lines stand for more than ${MOST_REPEATED / 2 ** 20} MiB`,
    );
  }
  const bytes = new Uint8Array(size);
  for (const [i, part] of parts.entries()) {
    const end = starts[i + 1] ?? size;
    for (let at = starts[i]!; at < end && part.length > 0; at += part.length) {
      bytes.set(end - at < part.length ? part.subarray(0, end - at) : part, at);
    }
  }
  return bytes;
}

/** Numbers written with `0x` all have the size of the widest: `0x1, 0x93005204` is two dwords. */
function bytesOfRows(rows: readonly Row[]): Uint8Array[] {
  const isNumber = (group: string): boolean => /^0x/i.test(group) && group.length <= 18;
  let width = 2;
  for (const group of rows.flatMap(({ groups }) => groups.filter(isNumber))) {
    while (width < group.length - 2) width *= 2;
  }
  const isLone = rows.length === 1 && rows[0]!.groups.length === 1;
  const digitsOf = (group: string): string => {
    const digits = group.replace(/^0x/i, '');
    return digits.padStart(
      isNumber(group) && !isLone ? width : digits.length + (digits.length % 2),
      '0',
    );
  };
  return rows.map(({ groups }) => bytesOf(groups.map(digitsOf).join('')));
}

/** Where each row starts if offsets are in this base, as far as they then add up. */
function placeRows(
  rows: readonly Row[],
  parts: readonly Uint8Array[],
  radix: number,
): { starts: number[]; size: number } {
  const starts: number[] = [];
  let size = 0;
  let origin: bigint | undefined;
  for (const [i, { offset, followsRepeat, groups }] of rows.entries()) {
    if (offset !== undefined) {
      if ([...offset].some((digit) => Number.parseInt(digit, 16) >= radix)) break;
      const value = BigInt(`${{ 8: '0o', 16: '0x' }[radix] ?? ''}${offset}`);
      origin ??= value - BigInt(size);
      const gap = Number(value - origin) - size;
      // Tools that print words fill up the last, and then give the true length.
      const padding = groups.length === 0 ? (rows[i - 1]?.groups.at(-1)?.length ?? 2) / 2 - 1 : 0;
      const repeats = followsRepeat && gap > 0 && gap % parts[i - 1]!.length === 0;
      if (!repeats && (gap > 0 || gap < -padding)) break;
      size += gap;
    }
    starts.push(size);
    size += parts[i]!.length;
  }
  return { starts, size };
}
