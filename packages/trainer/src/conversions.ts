// Turns what a script passes into what the trainer works with, or says why it cannot.
import { Opcode } from '@ibkit/packet';
import * as constants from './constants.js';
import { fail, quote } from './error.js';

const FAMILIES = { ...constants, Opcode };

/** A group of constants. Where one is expected, the names of the others are refused. */
export type Family = keyof typeof FAMILIES;

/** Every constant that a script can give by name. */
export const CONSTANTS: ReadonlyMap<string, { family: string; value: number }> = new Map(
  Object.entries(FAMILIES).flatMap(([family, members]) =>
    Object.entries<number>(members).map(([name, value]) => [name, { family, value }] as const),
  ),
);

// A leading zero means octal in Tcl and nothing in JavaScript, so it is refused.
const INTEGER = /^([+-]?)(0+|[1-9]\d{0,79}|0x[\da-f]{1,80}|0o[0-7]{1,80}|0b[01]{1,256})$/i;

const REAL = /^[+-]?(0|[1-9]\d{0,20}|(?=\.\d))(\.\d{0,30})?(e[+-]?\d{1,3})?$/i;

// A longer run of decimal digits is no number that a script would write, but a fill.
const NUMERAL = /^-?(\d{1,20}|0x[\da-f]+|0b[01]+)$/i;

export function parseReal(text: string): number | undefined {
  return REAL.test(text) ? Number(text) : undefined;
}

export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text.trim()) ?? [];
  if (digits) return sign === '-' ? -BigInt(digits) : BigInt(digits);
  return text === 'true' ? 1n : text === 'false' ? 0n : undefined;
}

/** For a place that holds any number: gives a constant's value for its name, and the rest as it is. */
export function resolveName<T>(value: T): T | number {
  return CONSTANTS.get(value as string)?.value ?? value;
}

export function toBigInt(what: string, value: unknown, family?: Family): bigint {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as number);
  const text = typeof value === 'string' ? value : '';
  const constant = CONSTANTS.get(text);
  if (constant) {
    if (constant.family === family) return BigInt(constant.value);
    const wanted = family ? `a constant of ${family}` : 'a number';
    fail('E_TYPE', `${what}: expected ${wanted}, not ${text}, which is of ${constant.family}`);
  }
  // Tcl's arithmetic gives 5.0, and its scripts say 1e6.
  const parsed = parseInteger(text) ?? parseReal(text);
  if (typeof parsed === 'bigint' || Number.isSafeInteger(parsed)) return BigInt(parsed!);
  if (/^[a-z]\w*$/i.test(text))
    fail('E_TYPE', `${what}: ${quote(text)} is neither a number nor a constant`);
  const hint = /^0\d+$/.test(text) ? '; leave out the leading zero' : '';
  return fail('E_TYPE', `${what}: expected a whole number, not ${quote(value)}${hint}`);
}

export function bigIntIn(
  what: string,
  value: unknown,
  least: number | bigint,
  most: number | bigint,
  family?: Family,
): bigint {
  const whole = toBigInt(what, value, family);
  if (whole >= least && whole <= most) return whole;
  return fail('E_RANGE', `${what}: ${whole} is out of range (${least} to ${most})`);
}

export function integer(
  what: string,
  value: unknown,
  least: number,
  most: number,
  family?: Family,
): number {
  return Number(bigIntIn(what, value, least, most, family));
}

/** Refuses what only happens to be truthy, such as an object of options. */
export function flag(what: string, value: unknown): boolean {
  return integer(what, value, 0, 1) === 1;
}

export function duration(what: string, value: number): number {
  if (Number.isFinite(value) && value >= 0) return value;
  return fail('E_RANGE', `${what}: expected nanoseconds from 0 up, not ${quote(value)}`);
}

/** Whether text is a number or a list of numbers, whose digits are seldom meant as bytes. */
export function isNumerals(text: string): boolean {
  return (
    /^-?\d/.test(text.trimStart()) &&
    text
      .trim()
      .split(/[\s,]+/)
      .every((word) => NUMERAL.test(word))
  );
}

/** Makes a copy. Text stands for bytes as it does in Tcl, one character for each, unless it is numbers. */
export function toBytes(what: string, value: unknown, most: number): Uint8Array {
  if (typeof value === 'string' && isNumerals(value)) {
    const advice = 'in Tcl, use binary format: I for a DWORD, c* for a list of bytes, a* for text';
    fail('E_TYPE', `${what}: expected bytes, not the digits of ${quote(value)}; ${advice}`);
  }
  return copyBytes(what, value, most);
}

/** Makes a copy, with a byte for each character of any text. */
export function copyBytes(what: string, value: unknown, most: number): Uint8Array {
  if (typeof value !== 'string' && !(value instanceof Uint8Array)) {
    fail('E_TYPE', `${what}: expected bytes, not ${quote(value)}`);
  }
  if (value.length > most) fail('E_RANGE', `${what}: ${value.length} bytes, but ${most} fit`);
  if (typeof value !== 'string') return new Uint8Array(value);
  const bytes = new Uint8Array(value.length);
  for (let i = 0; i < value.length; i++) {
    if (value.charCodeAt(i) > 0xff) fail('E_TYPE', `${what}: character ${i} is not a byte`);
    bytes[i] = value.charCodeAt(i);
  }
  return bytes;
}

export function toList(what: string, value: unknown, most: number): readonly unknown[] {
  const list = typeof value === 'string' ? (value.match(/\S+/g) ?? []) : value;
  if (!Array.isArray(list)) fail('E_TYPE', `${what}: expected a list, not ${quote(value)}`);
  if (list.length > most) fail('E_RANGE', `${what}: ${list.length} entries, but ${most} fit`);
  return list;
}
