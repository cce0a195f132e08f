import { checkKeys, checkRange, type KeyTable } from './checks.js';
import { LayoutError } from './errors.js';
import type { ArrayView, ByWidth, Input, Value, View } from './inference.js';

/** What a field holds. A layout used as a field is a `struct`. */
export type FieldKind =
  'uint' | 'int' | 'flag' | 'enum' | 'bytes' | 'text' | 'array' | 'struct' | 'reserved' | 'variant';

/** Options that every field takes. */
export interface FieldOptions {
  /** What the field means, for dumps and generated documentation. */
  readonly doc?: string;
  /** What a manual or a C header calls the field. Dumps show it beside the name. */
  readonly label?: string;
  /** Puts a decoded value into words, which dumps show beside it: an address, or a mask's bits. */
  format?(value: unknown): string;
}

/** Options of `flag`. */
export interface FlagOptions extends FieldOptions {
  /** What `encode` writes where the flag is left out; `false` unless given. */
  readonly default?: boolean;
}

/** Options of `bytes`. */
export interface BytesOptions extends FieldOptions {
  /** A shorter value is refused, where it would be padded with zeros. */
  readonly exact?: boolean;
}

/** Options of `uint` and `int`. `Name` is what a value may be given as, besides a number. */
export interface IntegerOptions<Name extends string = string> extends FieldOptions {
  /** Dumps show the value in hexadecimal. */
  readonly hex?: boolean;
  /**
   * Names that dumps show beside the number, and that `encode` takes in its place. Unlike that of an
   * `enumeration`, the decoded value stays a number.
   */
  readonly names?: Readonly<Record<Name, number>>;
  /** The inverse of `format`, so that `encode` takes a dump's words. `undefined` refuses them. */
  parse?(words: Name): number | bigint | undefined;
  /** The least significant byte comes first. The field must fill whole bytes. */
  readonly littleEndian?: boolean;
}

/** One entry of a declaration. The type parameters are its decoded, accepted and viewed types. */
export interface Field<Decoded = unknown, Accepted = Decoded, Viewed = Decoded>
  extends IntegerOptions,
    FlagOptions,
    BytesOptions {
  /** Which function declared it. */
  readonly kind: FieldKind;
  /** Its whole width, all elements or members included. */
  readonly bits: number;
  /** Of an array: what it repeats. */
  readonly element?: Field;
  /** Of a variant: the name of the field that chooses the case. */
  readonly tag?: string;
  /** Of a variant: the field that each value of the tag chooses. */
  readonly cases?: Fields;
  /** Carries the types for inference; never present at run time. */
  readonly types?: { value: Decoded; input: Accepted; view: Viewed };
}

/** Fields by name, in the order in which they are laid out. */
export type Fields = Readonly<Record<string, Field>>;

/** A `number` up to 32 bits and a `bigint` beyond, where a safe integer is accepted too. */
export type IntegerField<Bits extends number, Name extends string = never> = Field<
  ByWidth<Bits, number, bigint>,
  ByWidth<Bits, number, bigint | number> | Name
>;

/** A gap, which is in a decoded value only if some bit of it is set. */
export interface ReservedField<Decoded> extends Field<Decoded> {
  /** Tells a gap from other fields. */
  readonly kind: 'reserved';
}

/** A field whose layout another field chooses. */
export interface VariantField<Tag extends string, Cases extends Fields>
  extends Field<
    Value<Cases[keyof Cases]> | Uint8Array,
    Input<Cases[keyof Cases]> | Uint8Array,
    View<Cases[keyof Cases]> | Uint8Array
  > {
  /** Tells a variant from other fields. */
  readonly kind: 'variant';
  /** The name of the field that chooses the case. */
  readonly tag: Tag;
  /** The field that each value of the tag chooses. */
  readonly cases: Cases;
}

/** The largest layout, in bytes. */
export const MAX_SIZE = 1 << 24;

const badLayout = (message: string): Error => new LayoutError(message);

/** A width, a length or a value in a declaration. */
export const checkCount = (what: string, count: number, least: number, most: number): number =>
  checkRange(what, count, least, most, badLayout);

// Each option with its `typeof`.
const FIELD_OPTIONS = {
  doc: 'string',
  label: 'string',
  format: 'function',
} satisfies KeyTable<FieldOptions>;
const FLAG_OPTIONS = { ...FIELD_OPTIONS, default: 'boolean' } satisfies KeyTable<FlagOptions>;
const BYTES_OPTIONS = { ...FIELD_OPTIONS, exact: 'boolean' } satisfies KeyTable<BytesOptions>;
const ENUMERATION_OPTIONS = { ...FIELD_OPTIONS, hex: 'boolean', littleEndian: 'boolean' };
const INTEGER_OPTIONS = {
  ...ENUMERATION_OPTIONS,
  names: 'object',
  parse: 'function',
} satisfies KeyTable<IntegerOptions>;

/** Returns `options`, unless one of them is not in `types` or is not of the type named there. */
export function checkOptions<Options extends object>(
  subject: string,
  options: Options | undefined,
  types: Readonly<Record<string, string>>,
): Options | undefined {
  if (options === undefined) return undefined;
  checkKeys(subject, options, types, badLayout);
  for (const key in options) {
    const type = options[key] === null ? 'null' : typeof options[key];
    if (type !== 'undefined' && type !== types[key]) {
      throw new LayoutError(`${subject}: "${key}" must be of type ${types[key]}, not ${type}`);
    }
  }
  return options;
}

/** An unsigned integer of 1 to 64 bits. */
export function uint<Bits extends number, Name extends string = never>(
  bits: Bits,
  options?: IntegerOptions<Name>,
): IntegerField<Bits, NoInfer<Name>> {
  checkCount('the width of a uint', bits, 1, 64);
  return { ...checkOptions('uint', options, INTEGER_OPTIONS), kind: 'uint', bits };
}

/** A two's-complement integer of 1 to 64 bits. */
export function int<Bits extends number, Name extends string = never>(
  bits: Bits,
  options?: IntegerOptions<Name>,
): IntegerField<Bits, NoInfer<Name>> {
  checkCount('the width of an int', bits, 1, 64);
  return { ...checkOptions('int', options, INTEGER_OPTIONS), kind: 'int', bits };
}

/** One bit, as a boolean. */
export function flag(options?: FlagOptions): Field<boolean> {
  return { ...checkOptions('flag', options, FLAG_OPTIONS), kind: 'flag', bits: 1 };
}

/** Up to 32 bits that decode as a name or, where the value has none, as its number. */
export function enumeration<Names extends Readonly<Record<string, number>>>(
  bits: number,
  names: Names,
  options?: Omit<IntegerOptions, 'names' | 'parse'>,
): Field<(keyof Names & string) | number> {
  checkCount('the width of an enumeration', bits, 1, 32);
  for (const [name, value] of Object.entries(names)) {
    checkCount(`the value of "${name}"`, value, 0, 2 ** bits - 1);
  }
  return {
    ...checkOptions('enumeration', options, ENUMERATION_OPTIONS),
    kind: 'enum',
    bits,
    names,
  };
}

/** `length` raw bytes. A shorter value is padded with zeros, unless `exact` is set. */
export function bytes(length: number, options?: BytesOptions): Field<Uint8Array> {
  const bits = 8 * checkCount('the length of bytes', length, 0, MAX_SIZE);
  return { ...checkOptions('bytes', options, BYTES_OPTIONS), kind: 'bytes', bits };
}

/** UTF-8 text in `length` bytes. It ends at the first zero byte, if there is one. */
export function text(length: number, options?: FieldOptions): Field<string> {
  const bits = 8 * checkCount('the length of text', length, 0, MAX_SIZE);
  return { ...checkOptions('text', options, FIELD_OPTIONS), kind: 'text', bits };
}

/** `count` elements with no space between them. A shorter value is padded with zeros. */
export function array<Element extends Field>(
  element: Element,
  count: number,
  options?: FieldOptions,
): Field<Value<Element>[], ArrayLike<Input<Element>>, ArrayView<View<Element>>> {
  checkRepeatable(element, 'the element of an array');
  if (element.bits === 0) throw new LayoutError('the element of an array cannot be empty');
  const most = Math.floor((8 * MAX_SIZE) / element.bits);
  const bits = element.bits * checkCount('the length of an array', count, 0, most);
  return { ...checkOptions('array', options, FIELD_OPTIONS), kind: 'array', bits, element };
}

/** A gap of any number of bits. One of over 64 bits has the bytes that it touches as its value. */
export function reserved<Bits extends number>(
  bits: Bits,
  options?: Record<string, never>,
): ReservedField<ByWidth<Bits, number, bigint, Uint8Array>> {
  checkOptions('reserved', options, {});
  return { kind: 'reserved', bits: checkCount('the width of a gap', bits, 1, 8 * MAX_SIZE) };
}

/**
 * A field that is laid out as one of `cases`, all of one size. The value of the `enumeration` or
 * `uint` named `tag`, in the same struct, chooses; a value with no case gives the raw bytes.
 */
export function variant<Tag extends string, Cases extends Fields>(
  tag: Tag,
  cases: Cases,
  options?: FieldOptions,
): VariantField<Tag, Cases> {
  const bits = Object.values(cases)[0]?.bits;
  if (bits === undefined) throw new LayoutError(`the variant on "${tag}" has no cases`);
  for (const [key, field] of Object.entries(cases)) {
    const what = `case ${key} of the variant on "${tag}"`;
    checkRepeatable(field, what);
    if (field.bits !== bits) {
      throw new LayoutError(`${what} has ${field.bits} bits, but the first has ${bits}`);
    }
  }
  return { ...checkOptions('variant', options, FIELD_OPTIONS), kind: 'variant', bits, tag, cases };
}

function checkRepeatable(field: Field | undefined, what: string): void {
  const kind = field?.kind;
  if (!kind)
    throw new LayoutError(`${what} is not a field; use uint(), flag(), bytes() and the like`);
  if (kind === 'reserved' || kind === 'variant') {
    throw new LayoutError(`${what} cannot be a ${kind} field; wrap it in a struct`);
  }
}

/** Whether the field is one number, which generated code handles inline. */
export function isScalar({ kind, bits }: Field): boolean {
  if (kind === 'reserved') return bits <= 64;
  return kind === 'uint' || kind === 'int' || kind === 'flag' || kind === 'enum';
}
