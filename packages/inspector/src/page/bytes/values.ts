// A field's value as text, and back.
import { printable } from '@ibkit/codec';
import { hex, hexOf } from '../ui/format.js';
import type { Leaf } from './leaves.js';

function numberOf({ field, value }: Leaf): number | bigint {
  if (typeof value === 'string') return field.names![value]!;
  return typeof value === 'boolean' ? Number(value) : (value as number | bigint);
}

export function valueText(leaf: Leaf): string {
  const { field, value } = leaf;
  if (value === undefined) return '';
  if (field.kind === 'text') return printable(value as string);
  if (value instanceof Uint8Array) return hexOf(value);
  const number = numberOf(leaf);
  const inHex = (field.hex ?? (field.kind === 'reserved' || field.bits > 32)) && number >= 0;
  return inHex ? `0x${hex(number, Math.ceil(field.bits / 4))}` : String(number);
}

/** The value's name, and its field's words for it. */
export function meaningOf(leaf: Leaf): string {
  const { field, value } = leaf;
  if (value === undefined) return 'cut off';
  const name =
    field.names && Object.entries(field.names).find(([, n]) => n === numberOf(leaf))?.[0];
  return printable([name, field.format?.(value)].filter(Boolean).join(' · '));
}

export function isZero({ value }: Leaf): boolean {
  return value instanceof Uint8Array ? value.every((byte) => byte === 0) : !value;
}

/** What `write` takes for this text. Throws if it is no value of the field's kind. */
export function parseValue({ field, value: old, path }: Leaf, typed: string): unknown {
  if (field.kind === 'text') return typed;
  const text = typed.trim();
  if (old instanceof Uint8Array) {
    const digits = text.replace(/^0x|[\s:]/gi, '');
    if (digits.length !== 2 * old.length || /[^0-9a-f]/i.test(digits)) {
      throw new Error(`${path}: expected ${2 * old.length} hex digits`);
    }
    return Uint8Array.from(digits.match(/../g)!, (pair) => Number.parseInt(pair, 16));
  }
  if (field.kind === 'flag') {
    if (/^(0|1|true|false)$/i.test(text)) return /^[1t]/i.test(text);
    throw new Error(`${path}: expected 0 or 1`);
  }
  const named = Object.entries(field.names ?? {}).find(
    ([name]) => name.toLowerCase() === text.toLowerCase(),
  );
  if (named) return named[1];
  const [, sign, digits] = /^(-?)(\d+|0x[0-9a-f]+|0b[01]+)$/i.exec(text) ?? [];
  if (!digits) throw new Error(`${path}: expected a number${field.names ? ' or a name' : ''}`);
  const number = sign ? -BigInt(digits) : BigInt(digits);
  return field.bits > 32 ? number : Number(number);
}
