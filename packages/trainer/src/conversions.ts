// Turns what a script passes into what the trainer works with, or says why it cannot.
import { Opcode } from '@ibkit/packet';
import * as constants from './constants.js';
import { fail, quote } from './error.js';

/** Every constant that a script can give by name. */
export const CONSTANTS: readonly [string, number][] = [...Object.values(constants), Opcode].flatMap(
  (group) => Object.entries<number>(group),
);

const NAMED = new Map([...CONSTANTS, ['true', 1], ['false', 0]]);

// A leading zero means octal in Tcl and nothing in JavaScript, so it is refused.
const INTEGER = /^([+-]?)(0+|[1-9]\d{0,79}|0x[\da-f]{1,80}|0o[0-7]{1,80}|0b[01]{1,256})$/i;

const REAL = /^[+-]?(0|[1-9]\d{0,20}|(?=\.\d))(\.\d{0,30})?(e[+-]?\d{1,3})?$/i;

export function parseReal(text: string): number | undefined {
  return REAL.test(text) ? Number(text) : undefined;
}

export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text.trim()) ?? [];
  if (digits) return sign === '-' ? -BigInt(digits) : BigInt(digits);
  return NAMED.has(text) ? BigInt(NAMED.get(text)!) : undefined;
}

export function toBigInt(what: string, value: unknown): bigint {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as number);
  const text = typeof value === 'string' ? value : '';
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
): bigint {
  const whole = toBigInt(what, value);
  if (whole >= least && whole <= most) return whole;
  return fail('E_RANGE', `${what}: ${whole} is out of range (${least} to ${most})`);
}

export function integer(what: string, value: unknown, least: number, most: number): number {
  return Number(bigIntIn(what, value, least, most));
}

/** Refuses what only happens to be truthy, such as an object of options. */
export function flag(what: string, value: unknown): boolean {
  return integer(what, value, 0, 1) === 1;
}

export function duration(what: string, value: number): number {
  if (Number.isFinite(value) && value >= 0) return value;
  return fail('E_RANGE', `${what}: expected nanoseconds from 0 up, not ${quote(value)}`);
}

/** Makes a copy. Text stands for bytes as it does in Tcl: one character for each. */
export function toBytes(what: string, value: unknown, most: number): Uint8Array {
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
