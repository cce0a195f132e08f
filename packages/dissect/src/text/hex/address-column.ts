// Finds columns of addresses that look like data, as those of `mstdump` and `objdump -s` do.
// Only the rows together show one: it counts the bytes that stand beside it.
import { type AddressedRow, readAddressedRow, withoutPrefix } from './hex-line.js';

/** A smaller step is too common in data. */
const SMALLEST_ROW = 4;
/** `mstdump` and `mstmcra` print an address and a dword, and skip what cannot be read. */
const REGISTER_LINE = /^0x[0-9a-f]{7}[048c]\s+0x[0-9a-f]{8}$/i;

/** What the first number of a line is: the address in an unbroken dump, or in one that has gaps. */
export type AddressKind = 'dense' | 'sparse';

interface Candidate extends AddressedRow {
  readonly index: number;
  readonly isRegister: boolean;
}

/** By index, the lines that start with an address which nothing but their neighbours marks as one. */
export function findAddressColumns(lines: readonly string[]): Map<number, AddressKind> {
  const kinds = new Map<number, AddressKind>();
  let run: Candidate[] = [];
  const endRun = (): void => {
    const kind = kindOf(run);
    if (kind) for (const { index } of run) kinds.set(index, kind);
    run = [];
  };
  for (const [index, line] of lines.entries()) {
    const text = withoutPrefix(line);
    if (text === '' || text === '*') continue;
    const row = readAddressedRow(text);
    if (row) run.push({ ...row, index, isRegister: REGISTER_LINE.test(text) });
    else if (run.length > 0) endRun();
  }
  endRun();
  return kinds;
}

function kindOf(run: readonly Candidate[]): AddressKind | undefined {
  const pairs = run.slice(1).map((next, i) => [run[i]!, next] as const);
  const counted = pairs.filter(([row, next]) => counts(row, next)).length;
  if (counted === 0) return undefined;
  const rises = pairs.every(([row, next]) => stepBetween(row, next, 16) > 0);
  const mostlyCounts = 2 * counted > pairs.length;
  if (run.every(({ isRegister }) => isRegister))
    return mostlyCounts || rises ? 'sparse' : undefined;
  return mostlyCounts || (rises && 2 * counted === pairs.length) ? 'dense' : undefined;
}

/** Whether the next row's first number is past this one's by what this row holds. */
function counts(row: Candidate, next: Candidate): boolean {
  const { address, size, groups } = row;
  const isUsual = (size & (size - 1)) === 0 && /...[048c]$/i.test(address);
  const standsOut = address.length !== groups[0]!.replace(/^0x/i, '').length;
  if (size < SMALLEST_ROW || !(isUsual || standsOut)) return false;
  if (stepBetween(row, next, 16) === size) return true;
  // A column that numbers words is no data either, though its offsets will not add up.
  const isIndex = standsOut && stepBetween(row, next, 16) === groups.length;
  return isIndex || (standsOut && stepBetween(row, next, 10) === size);
}

function stepBetween(row: Candidate, next: Candidate, radix: 10 | 16): number {
  if (radix === 10 && /\D/.test(row.address + next.address)) return Number.NaN;
  const prefix = radix === 16 ? '0x' : '';
  return Number(BigInt(prefix + next.address) - BigInt(prefix + row.address));
}
