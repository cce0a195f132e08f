// Finds addresses that look like data, as those of `mstdump` and `objdump -s` do. Only the rows
// together show them: an address counts the bytes between itself and the next.
import { digitsOf, sizeOf } from './digits.js';
import { groupsAfterNumber, leadingNumber, withoutPrefix } from './hex-line.js';

/** A smaller step is too common in data. */
const SMALLEST_ROW = 4;
/** `mstdump` and `mstmcra` print an address and a dword, and skip what cannot be read. */
const REGISTER_LINE = /^0x[0-9a-f]{7}[048c]\s+0x[0-9a-f]{8}$/i;
/** Registers that someone picked lie no further apart than this. */
const REGISTER_BLOCK = 0x10000;
/** The groups of digits that tools print after one address. */
const ROW_LENGTHS = [1, 2, 4, 8, 16, 32];
const ONLY_NUMBERS = /^(?:(?:0x)?[0-9a-f]{2,16}(?:[\s|]+|$)|\|\s*)+$/i;
/** The start of a longer line stands for all of it. */
const LONGEST_TESTED = 4096;

/**
 * What the first number of a line is: the address in an unbroken dump, that in a dump with gaps, or
 * something that may as well be data.
 */
export type AddressKind = 'dense' | 'sparse' | 'doubtful';

export interface Line {
  readonly text: string;
  /** Counted from 1. Rows that stood on one line have its number. */
  readonly number: number;
  /** Set where the lines around it show that it starts with an address. */
  address: AddressKind | undefined;
}

/** A row as it would be if its first number were an address. */
interface Candidate {
  readonly line: Line;
  /** Without what a log puts before it. */
  readonly text: string;
  readonly address: string;
}

/** Marks the lines that start with an address. Rows that were wrapped or joined get a line each. */
export function findAddresses(texts: readonly string[]): Line[] {
  const lines: Line[] = [];
  let block: Line[] = [];
  let bare: string[] = [];
  const endBlock = (): void => {
    for (const line of recut(block, bare) ?? block) lines.push(line);
    block = [];
    bare = [];
  };
  let run: Candidate[] = [];
  const endRun = (): void => {
    const kind = kindOf(run);
    for (const { line } of run) line.address = kind;
    run = [];
  };
  for (const [i, whole] of texts.entries()) {
    const line: Line = { text: whole, number: i + 1, address: undefined };
    const text = withoutPrefix(whole);
    const isGap = text === '' || text === '//';
    const address = leadingNumber(text);
    if (address) run.push({ line, text, address });
    else if (!isGap && text !== '*' && run.length > 0) endRun();

    if (isGap ? block.length > 0 : ONLY_NUMBERS.test(startOf(text)) && !isLength(text, bare[0])) {
      block.push(line);
      if (!isGap) bare.push(text);
    } else {
      if (block.length > 0) endBlock();
      lines.push(line);
    }
  }
  endRun();
  endBlock();
  return lines;
}

/** `od` and `hexdump` end with the length, as wide as their offsets and unlike their data. */
function isLength(text: string, firstRow: string | undefined): boolean {
  if (firstRow?.[text.length] !== ' ' || /[\s|x]/i.test(text)) return false;
  const [offset, data] = numbersIn(startOf(firstRow));
  return offset!.length === text.length && data?.length !== text.length;
}

function startOf(text: string): string {
  if (text.length <= LONGEST_TESTED) return text;
  return text.slice(0, text.lastIndexOf(' ', LONGEST_TESTED) + 1);
}

const numbersIn = (text: string): string[] => text.split(/[\s|]+/).filter(Boolean);

/** Lines of nothing but numbers, cut afresh where every so many are addresses that start no lines. */
function recut(block: readonly Line[], bare: readonly string[]): Line[] | undefined {
  const start: string[] = [];
  const enough = 3 * (ROW_LENGTHS.at(-1)! + 1);
  for (let i = 0; i < bare.length && start.length < enough; i++)
    start.push(...numbersIn(startOf(bare[i]!)));
  const mayBeRows = (length: number): boolean => {
    const [first, second] = [start[0], start[length + 1]];
    if (first === undefined || first.length !== second?.length) return false;
    const step = stepBetween(first, second, 16);
    const isRegister = length === 1 && REGISTER_LINE.test(`${first} ${start[1]}`);
    return isRegister ? step > 0 : step === sizeOf(start.slice(1, length + 1));
  };
  for (const length of ROW_LENGTHS.filter(mayBeRows)) {
    const counts = bare.map((text) => numbersIn(text).length);
    const last = counts.pop()!;
    if (last > 1 && last <= length + 1 && counts.every((count) => count === length + 1)) break;
    const rows = rowsOf(block, length);
    const kind = kindOfRecut(rows);
    if (kind) return rows.map(({ line }) => ({ ...line, address: kind }));
  }
  return undefined;
}

function rowsOf(block: readonly Line[], length: number): Candidate[] {
  const numbers = block.flatMap(({ text, number }) =>
    text === '//' ? [] : numbersIn(withoutPrefix(text)).map((digits) => ({ digits, number })),
  );
  return Array.from({ length: Math.ceil(numbers.length / (length + 1)) }, (_, i) => {
    const row = numbers.slice(i * (length + 1), (i + 1) * (length + 1));
    const text = row.map(({ digits }) => digits).join(' ');
    const { digits, number } = row[0]!;
    return { line: { text, number, address: undefined }, text, address: digitsOf(digits) };
  });
}

/** With no line's start to mark it, an address needs more proof. */
function kindOfRecut(rows: Candidate[]): AddressKind | undefined {
  // A paste may end with an address.
  if (!rows.at(-1)!.text.includes(' ')) rows.pop();
  if (!rows.every(({ text }) => ONLY_NUMBERS.test(text))) return undefined;
  const kind = kindOf(rows);
  if (kind === undefined || kind === 'doubtful') return undefined;
  const { address, text } = rows[0]!;
  const isMarked = kind === 'sparse' || standsOut(address, text.split(' ').slice(1));
  const [counted, pairs] = [countPairs(rows, counts), rows.length - 1];
  if (pairs > 1 && 2 * counted >= pairs && (isMarked || address.length === 2)) return kind;
  if (kind === 'sparse') return 'doubtful';
  // Zero and a small number are common in data.
  return counted === pairs && (pairs > 1 || isMarked || /[1-9a-f]/i.test(address))
    ? 'doubtful'
    : undefined;
}

type PairTest = (row: Candidate, next: Candidate) => boolean;

function countPairs(run: readonly Candidate[], test: PairTest): number {
  let count = 0;
  for (let i = 1; i < run.length; i++) if (test(run[i - 1]!, run[i]!)) count++;
  return count;
}

function kindOf(run: readonly Candidate[]): AddressKind | undefined {
  const pairs = run.length - 1;
  if (pairs < 1) return undefined;
  const all = (test: PairTest): boolean => run.every((next, i) => !i || test(run[i - 1]!, next));
  const step = (row: Candidate, next: Candidate): number =>
    stepBetween(row.address, next.address, 16);
  const counted = countPairs(run, counts);
  const rises = all((row, next) => step(row, next) > 0);
  const mostlyCounts = 2 * counted > pairs;

  if (run.every(({ text }) => REGISTER_LINE.test(text))) {
    const isNear = all(
      (row, next) => step(row, next) !== 0 && Math.abs(step(row, next)) < REGISTER_BLOCK,
    );
    if (mostlyCounts || (rises && (counted > 0 || (isNear && pairs > 1)))) return 'sparse';
    const hasNoZero = run.every(({ address }) => /[1-9a-f]/i.test(address));
    return rises || (isNear && hasNoZero) ? 'doubtful' : undefined;
  }
  if (mostlyCounts || (rises && 2 * counted === pairs)) return 'dense';
  const falls = all((row, next) => counts(next, row));
  return pairs > 1 && (falls || all(isNumbered)) ? 'doubtful' : undefined;
}

/** Whether the next row's first number is past this one's by what this row holds. */
function counts(row: Candidate, next: Candidate): boolean {
  const { address } = row;
  const step = stepBetween(address, next.address, 16);
  if (step < 1) return false;
  const decimalStep = stepBetween(address, next.address, 10);
  // Reading the row is slow, and most steps are too large for any line so short.
  if (!(2 * step < row.text.length || 2 * decimalStep < row.text.length)) return false;
  const groups = groupsAfterNumber(row.text);
  const size = sizeOf(groups);
  if (size < SMALLEST_ROW) return false;
  // A column that numbers words is no data either, though its offsets will not add up.
  if (standsOut(address, groups))
    return [step, decimalStep].includes(size) || step === groups.length;
  return step === size && (size & (size - 1)) === 0 && /[048c]$/i.test(address);
}

/** Whether the first numbers count the lines, as an editor's or a table's do. */
function isNumbered(row: Candidate, next: Candidate): boolean {
  const steps = ([16, 10] as const).map((radix) => stepBetween(row.address, next.address, radix));
  if (!steps.includes(1)) return false;
  const groups = groupsAfterNumber(row.text);
  return sizeOf(groups) >= SMALLEST_ROW && (groups.length === 1 || standsOut(row.address, groups));
}

const standsOut = (address: string, groups: readonly string[]): boolean =>
  address.length !== digitsOf(groups[0]!).length;

function stepBetween(from: string, to: string, radix: 10 | 16): number {
  if (radix === 10 && /\D/.test(from + to)) return Number.NaN;
  // A number holds 13 hex digits exactly.
  if (from.length <= 13 && to.length <= 13)
    return Number.parseInt(to, radix) - Number.parseInt(from, radix);
  const prefix = radix === 16 ? '0x' : '';
  return Number(BigInt(prefix + digitsOf(to)) - BigInt(prefix + digitsOf(from)));
}
