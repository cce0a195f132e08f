import { cleanLine } from '../lines.js';
import { HexError } from './hex-error.js';
import { type HexRow, readHexLine } from './hex-line.js';
import { joinRows, MAX_HEX_SIZE, type Row } from './join-rows.js';

/** Bytes that were written as hex. */
export interface HexDump {
  /** Where they start, counted from 1. */
  readonly line: number;
  /** With any `*` lines filled in. */
  readonly bytes: Uint8Array;
}

const MOST_LINES = 500_000;
/** A longer row with no offset is likely a whole packet. */
const LONGEST_ROW = 32;
const DIGITS = /^[0-9a-f]+$/i;

/**
 * Reads hex as `xxd`, `hexdump`, `od`, Wireshark, tcpdump, gdb and drivers print it, or as a list or
 * a string of digits. A line of other text, or an offset that starts again, begins another dump.
 * Throws a `HexError` if there is no hex or over 16 MiB of text, or if a row is damaged or missing;
 * `source` names the text in it.
 */
export function parseHex(file: { readonly source: string; readonly text: string }): HexDump[] {
  const { source, text } = file;
  const lines = text.length > MAX_HEX_SIZE ? undefined : text.split(/\r\n?|\n/, MOST_LINES + 1);
  if (!lines || lines.length > MOST_LINES) {
    const limit = `${MAX_HEX_SIZE / 2 ** 20} MiB or ${MOST_LINES} lines`;
    throw new HexError(source, undefined, `hex is limited to ${limit}`);
  }
  const budget = { repeats: MAX_HEX_SIZE };
  const dumps = groupRows(source, mendSplitBytes(lines.map(cleanLine)))
    .filter((rows, i, all) => !isRuler(rows, all[i + 1]))
    .map((rows) => ({ line: rows[0]!.line, bytes: joinRows(source, rows, budget) }))
    .filter(({ bytes }) => bytes.length > 0);
  if (dumps.length === 0) throw new HexError(source, undefined, 'found no hex');
  return dumps;
}

/** Unbroken digits that were wrapped at an odd width have a byte's halves on two lines. */
function mendSplitBytes(lines: string[]): string[] {
  let width = 0;
  for (const [i, line] of lines.entries()) {
    const next = lines[i + 1] ?? '';
    const isWrapped = line.length > 2 * LONGEST_ROW && DIGITS.test(line) && DIGITS.test(next);
    width = isWrapped ? width || line.length : 0;
    if (width % 2 === 0 || line.length !== width || next.length > width) continue;
    lines[i] = line.slice(0, -1);
    lines[i + 1] = line.at(-1) + next;
  }
  return lines;
}

/** Hex editors and PowerShell number the columns above the first row. */
function isRuler(rows: readonly Row[], next: readonly Row[] | undefined): boolean {
  const { offset, groups } = rows[0]!;
  if (rows.length > 1 || offset !== undefined || next?.[0]?.offset === undefined) return false;
  return groups.length >= 8 && groups.every((group, i) => Number.parseInt(group, 16) === i);
}

function groupRows(source: string, lines: readonly string[]): Row[][] {
  const dumps: Row[][] = [];
  let rows: Row[] = [];
  let repeatLine: number | undefined;
  let followsText = false;
  for (const [i, text] of lines.entries()) {
    const last = rows.at(-1);
    const read = readHexLine(text, last?.groups.length ? last.offset : undefined);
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
