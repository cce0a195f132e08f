import { printable } from '@ibkit/codec';
import { hexOf } from './bytes.js';
import { copyBytes, integer, parseInteger, resolveName, toBigInt } from './conversions.js';
import { Deletable, instance } from './deletable.js';
import { fail, quote } from './error.js';

/** What a property holds. Up to 32 bits is a `number`, and a wider integer a `bigint`. */
export type PropertyValue = number | bigint | string | Uint8Array | readonly (number | bigint)[];

/** A property's value in a box, with conversions. `Set` takes one in place of the plain value. */
export class IGCVal extends Deletable {
  #value: PropertyValue = 0;

  /** Holds a value, or a copy of what another holds. */
  constructor(value: PropertyValue | IGCVal = 0) {
    super();
    this.Assign(value);
  }

  /** The manual's `operator =`. */
  Assign(value: PropertyValue | IGCVal): void {
    const plain = unbox(value);
    if (plain instanceof Uint8Array) this.#value = new Uint8Array(plain);
    else if (Array.isArray(plain)) this.#value = [...plain];
    else if (['number', 'bigint', 'string'].includes(typeof plain)) this.#value = plain as number;
    else fail('E_TYPE', `value: no property holds ${quote(plain)}`);
  }

  /** The manual's `operator int`, which refuses what 32 bits cannot hold. */
  ToInt(): number {
    return integer('IGCVal', resolveName(this.#value), -(2 ** 31), 2 ** 32 - 1);
  }

  /** As an integer of any width. Text may be decimal, start with `0x`, or name a constant. */
  ToBigInt(): bigint {
    return toBigInt('IGCVal', resolveName(this.#value));
  }

  /** As bytes. Text gives one for each character. */
  ToBytes(): Uint8Array {
    return copyBytes('IGCVal', this.#value, Infinity);
  }

  /** The manual's `operator ==`. Integers compare by value, however they are written. */
  Equals(other: PropertyValue | IGCVal): boolean {
    return canonical(this.#value) === canonical(unbox(other) as PropertyValue);
  }

  /** -1, 0 or 1 as this integer is below, at or above the other. */
  Compare(other: PropertyValue | IGCVal): number {
    return Math.sign(Number(this.ToBigInt() - toBigInt('other', resolveName(unbox(other)))));
  }

  /** Bytes and wide integers are in hex. */
  override Print(): string {
    return formatValue(this.#value);
  }

  /** The plain value. */
  override valueOf(): PropertyValue {
    return this.#value;
  }
}

export function unbox(value: unknown): unknown {
  return value instanceof IGCVal ? instance('value', value, IGCVal).valueOf() : value;
}

function canonical(value: PropertyValue): string {
  if (typeof value === 'string') return String(parseInteger(value) ?? resolveName(value));
  if (value instanceof Uint8Array) return Array.from(value, (c) => String.fromCharCode(c)).join('');
  return Array.isArray(value) ? value.join(' ') : String(value);
}

export function formatValue(value: PropertyValue): string {
  if (typeof value === 'bigint') return value < 0n ? String(value) : `0x${value.toString(16)}`;
  if (value instanceof Uint8Array) return hexOf(value);
  return Array.isArray(value) ? value.map(formatValue).join(' ') : printable(String(value));
}
