import { LayoutError } from '../errors.js';
import { checkCount } from './constructors.js';
import { type Field, type Fields, isScalar, MAX_SIZE } from './field.js';

/**
 * Where a declaration starts. `msb`: at the most significant bit of the first byte, as RFCs draw
 * headers. `dword-lsb`: at the least significant bit of each big-endian 32-bit word, as many
 * hardware manuals list registers.
 */
export type BitOrder = 'msb' | 'dword-lsb';

/** A run of bits, counted from the most significant bit of a layout's first byte. */
export interface Span {
  /** Its first bit. */
  readonly start: number;
  /** Its length. */
  readonly bits: number;
}

/** A field, and where its layout puts it. */
export interface PlacedField {
  /** Its key in the declaration, and in values. */
  readonly name: string;
  /** What was declared under that name. */
  readonly field: Field;
  /** The sum of the widths before it: its offset as the layout's own bit order counts. */
  readonly offset: number;
  /** The bits that it occupies, the most significant first. */
  readonly spans: readonly Span[];
}

/** A layout with its fields placed: all that the rest of the codec works from. */
export interface Plan {
  readonly name: string;
  readonly label?: string;
  readonly size: number;
  readonly bitOrder: BitOrder;
  readonly fields: readonly PlacedField[];
}

export function place(name: string, field: Field, offset: number, order: BitOrder): PlacedField {
  let spans = spansOf(offset, field.bits, order);
  if (field.littleEndian) {
    const last = spans[0]!.start + field.bits - 8;
    spans = Array.from({ length: field.bits / 8 }, (_, i) => ({ start: last - 8 * i, bits: 8 }));
  }
  return { name, field, offset, spans };
}

function spansOf(offset: number, bits: number, order: BitOrder): Span[] {
  if (order === 'msb' || bits === 0) return [{ start: offset, bits }];
  const spans: Span[] = [];
  for (let done = 0; done < bits; ) {
    const low = (offset + done) % 32;
    const left = bits - done;
    const wholeWords = low === 0 && left >= 32;
    const taken = wholeWords ? left - (left % 32) : Math.min(left, 32 - low);
    const start = offset + done - low + (wholeWords ? 0 : 32 - low - taken);
    spans.push({ start, bits: taken });
    done += taken;
  }
  return spans;
}

export function firstBit({ spans }: PlacedField): number {
  return Math.min(...spans.map((span) => span.start));
}

export function firstByte(placed: PlacedField): number {
  return firstBit(placed) >> 3;
}

/** The index after the last byte that the field touches. */
export function endByte({ spans }: PlacedField): number {
  return Math.ceil(Math.max(...spans.map((span) => span.start + span.bits)) / 8);
}

export function elementCount({ bits, element }: Field): number {
  return bits / element!.bits;
}

export function placeElement(array: PlacedField, index: number, order: BitOrder): PlacedField {
  const element = array.field.element!;
  return place(`${array.name}[${index}]`, element, array.offset + index * element.bits, order);
}

/** The number that stands for a case's key, which is a name of the tag or a number as text. */
export function caseNumber(tag: Field, key: string): number {
  return tag.kind === 'enum' && Object.hasOwn(tag.names!, key) ? tag.names![key]! : Number(key);
}

/** Places the fields one after another, and refuses a declaration that cannot work. */
export function plan(name: string, size: number, bitOrder: BitOrder, declared: Fields): Plan {
  checkCount(`${name}: the size`, size, 0, MAX_SIZE);
  if (bitOrder !== 'msb' && bitOrder !== 'dword-lsb') {
    throw new LayoutError(`${name}: the bit order is "msb" or "dword-lsb", not "${bitOrder}"`);
  }
  if (bitOrder === 'dword-lsb' && size % 4 !== 0) {
    throw new LayoutError(`${name}: ${size} bytes are not a whole number of 32-bit words`);
  }
  let offset = 0;
  const fields = Object.entries(declared).map(([fieldName, field]) => {
    const fault =
      nameFault(fieldName) ??
      (field?.kind ? undefined : 'is not a field; use uint(), flag(), bytes() and the like') ??
      alignmentFault(field, offset, bitOrder) ??
      tagFault(field, declared);
    if (fault) throw new LayoutError(`${name}.${fieldName}: ${fault}`);
    offset += field.bits;
    return place(fieldName, field, offset - field.bits, bitOrder);
  });
  if (offset !== size * 8) {
    const gap = Math.abs(size * 8 - offset);
    throw new LayoutError(
      `${name}: the fields add up to ${offset} bits, ${gap} ${offset < size * 8 ? 'short of' : 'more than'} the declared ${size} bytes`,
    );
  }
  return { name, size, bitOrder, fields };
}

function nameFault(name: string): string | undefined {
  if (/^\d+$/.test(name)) return 'JavaScript reorders keys that are numbers; choose another name';
  if (name in Object.prototype) return 'every JavaScript object has this name; choose another';
  return undefined;
}

function alignmentFault(field: Field, offset: number, order: BitOrder): string | undefined {
  if (field.kind === 'array') {
    // Positions within a word repeat after 32 elements at the most.
    for (let i = 0; i < Math.min(32, elementCount(field)); i++) {
      const fault = alignmentFault(field.element!, offset + i * field.element!.bits, order);
      if (fault) return fault;
    }
    return undefined;
  }
  if ((isScalar(field) || field.kind === 'reserved') && !field.littleEndian) return undefined;
  if (offset % 8 !== 0 || field.bits % 8 !== 0) {
    return `must fill whole bytes, but has ${field.bits} bits from bit ${offset}`;
  }
  if (spansOf(offset, field.bits, order).length > 1) {
    return `must lie within one 32-bit word or fill whole ones, but has ${field.bits} bits from bit ${offset}`;
  }
  return Object.values(field.cases ?? {})
    .map((choice) => alignmentFault(choice, offset, order))
    .find(Boolean);
}

function tagFault(field: Field, siblings: Fields): string | undefined {
  if (field.kind !== 'variant') return undefined;
  const tag = siblings[field.tag!];
  if (!tag || (tag.kind !== 'enum' && tag.kind !== 'uint') || tag.bits > 32) {
    return `its tag "${field.tag}" must be an enumeration or a uint of up to 32 bits in the same struct`;
  }
  const stray = Object.keys(field.cases!).find((key) => {
    const value = caseNumber(tag, key);
    return !Number.isInteger(value) || value < 0 || value >= 2 ** tag.bits;
  });
  return stray === undefined ? undefined : `"${field.tag}" can never be ${stray}`;
}
