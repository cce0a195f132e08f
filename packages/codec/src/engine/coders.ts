// Coders of the fields that are more than one number. Both engines share them.
import { byteMasks } from '../fields/chunks.js';
import { type Field, isScalar } from '../fields/field.js';
import {
  elementCount,
  endByte,
  firstByte,
  type PlacedField,
  type Plan,
  place,
} from '../fields/placement.js';
import { byCase, tagOf } from '../fields/variants.js';
import type { Coder, Engine, Setter } from './engine.js';
import { checkBounds, misfit, rejectField } from './problems.js';
import { decodeText, encodeText } from './utf8.js';

export function coderOf(placed: PlacedField, plan: Plan, engine: Engine): Coder {
  if (isScalar(placed.field)) return engine.scalarCoder(placed);
  switch (placed.field.kind) {
    case 'bytes':
      return bytesCoder(placed);
    case 'text':
      return textCoder(placed);
    case 'array':
      return arrayCoder(placed, plan, engine);
    case 'variant':
      return variantCoder(placed, plan, engine);
    case 'reserved':
      return wideGapCoder(placed);
    default:
      return nestedCoder(placed, engine);
  }
}

/** Sets one field in place, or throws and leaves the bytes as they were. */
export function checkedSetter(placed: PlacedField, plan: Plan, engine: Engine): Setter {
  const coder = coderOf(placed, plan, engine);
  const tag = placed.field.kind === 'variant' ? engine.scalarCoder(tagOf(placed, plan)) : undefined;
  const needed = bytesNeeded(placed, plan);
  return (bytes, at, value) => {
    checkBounds(plan, bytes, at, needed);
    const tagValue = tag?.read(bytes, at);
    if (!coder.fits(value, tagValue)) rejectField(placed, plan, value, tagValue);
    if (placed.field.kind === 'bytes' || !mayAlias(placed)) coder.write(bytes, at, value);
    else bytes.set(writtenApart(coder, bytes.subarray(at, at + needed), value), at);
  };
}

/** Whether a value of the field can be a window on the bytes that it is written to. */
export function mayAlias({ field }: PlacedField): boolean {
  return !isScalar(field) && field.kind !== 'text' && field.kind !== 'reserved';
}

/** A copy of `bytes` with `value` written, so that no part of a view is overwritten before it is read. */
export function writtenApart(coder: Coder, bytes: Uint8Array, value: unknown): Uint8Array {
  const copy = new Uint8Array(bytes);
  coder.write(copy, 0, value);
  return copy;
}

/** How much of a layout must be there to reach one field. */
export function bytesNeeded(placed: PlacedField, plan: Plan): number {
  const tagEnd = placed.field.kind === 'variant' ? endByte(tagOf(placed, plan)) : 0;
  return Math.max(endByte(placed), tagEnd);
}

function bytesCoder(placed: PlacedField): Coder {
  const [first, end] = [firstByte(placed), endByte(placed)];
  return {
    // Not `bytes.slice`, which does not copy a Node Buffer.
    read: (bytes, at) => new Uint8Array(bytes.subarray(at + first, at + end)),
    fits: (value) => !misfit(placed, value),
    write(bytes, at, value?: Uint8Array) {
      if (value) bytes.set(value, at + first);
      bytes.fill(0, at + first + (value?.length ?? 0), at + end);
    },
  };
}

function textCoder(placed: PlacedField): Coder {
  const [first, end] = [firstByte(placed), endByte(placed)];
  const { fits, write } = bytesCoder(placed);
  return {
    read(bytes, at) {
      const raw = bytes.subarray(at + first, at + end);
      const zero = raw.indexOf(0);
      return decodeText(zero < 0 ? raw : raw.subarray(0, zero));
    },
    fits,
    write: (bytes, at, value?: string) => write(bytes, at, encodeText(value ?? '')),
  };
}

/** Whether any bit of a gap is set, in a value that its coder read. */
export function isSet(gap: unknown): boolean {
  return gap instanceof Uint8Array ? gap.some(Boolean) : Boolean(gap);
}

function wideGapCoder(placed: PlacedField): Coder {
  const first = firstByte(placed);
  const masks = byteMasks(placed, first, endByte(placed));
  return {
    read(bytes, at) {
      const gap = new Uint8Array(masks.length);
      for (let i = 0; i < masks.length; i++) gap[i] = bytes[at + first + i]! & masks[i]!;
      return gap;
    },
    fits: (value) => !misfit(placed, value),
    write(bytes, at, value?: Uint8Array) {
      for (let i = 0, byte = at + first; i < masks.length; i++, byte++) {
        bytes[byte] = (bytes[byte]! & ~masks[i]!) | (value?.[i] ?? 0);
      }
    },
  };
}

function nestedCoder(placed: PlacedField, engine: Engine): Coder {
  const first = firstByte(placed);
  const inner = engine.structCoder(placed.field as Field & Plan);
  return {
    read: (bytes, at) => inner.read(bytes, at + first),
    fits: inner.fits,
    write: (bytes, at, value) => inner.write(bytes, at + first, value ?? {}),
  };
}

/**
 * Prepares something once for each position within a word at which an element of the array
 * starts. Element `i` uses `at(i)`, as if its layout began `skip(i)` bytes later.
 */
export function byPhase<T>(
  array: PlacedField,
  plan: Plan,
  prepare: (element: PlacedField) => T,
): { at(index: number): T; skip(index: number): number } {
  const element = array.field.element!;
  const word = plan.bitOrder === 'msb' ? 8 : 32;
  const prepared: T[] = [];
  return {
    at(index) {
      const phase = (array.offset + index * element.bits) & (word - 1);
      prepared[phase] ??= prepare(place(array.name, element, phase, plan.bitOrder));
      return prepared[phase];
    },
    skip: (index) => ((array.offset + index * element.bits) & -word) >> 3,
  };
}

function arrayCoder(placed: PlacedField, plan: Plan, engine: Engine): Coder {
  const count = elementCount(placed.field);
  const elements = byPhase(placed, plan, (element) => coderOf(element, plan, engine));
  return {
    read(bytes, at) {
      const values: unknown[] = [];
      for (let i = 0; i < count; i++)
        values.push(elements.at(i).read(bytes, at + elements.skip(i)));
      return values;
    },
    fits(values: ArrayLike<unknown>) {
      if (misfit(placed, values)) return false;
      for (let i = 0; i < values.length; i++) {
        if (values[i] !== undefined && !elements.at(i).fits(values[i])) return false;
      }
      return true;
    },
    write(bytes, at, values?: ArrayLike<unknown>) {
      for (let i = 0; i < count; i++)
        elements.at(i).write(bytes, at + elements.skip(i), values?.[i]);
    },
  };
}

/** It finds its case from the tag's bytes, so a struct writes its scalars first. */
function variantCoder(placed: PlacedField, plan: Plan, engine: Engine): Coder {
  const tag = engine.scalarCoder(tagOf(placed, plan));
  const choose = byCase(placed, plan, (choice) => coderOf(choice, plan, engine));
  return {
    read: (bytes, at) => choose(tag.read(bytes, at)).read(bytes, at),
    fits: (value, tagValue) => choose(tagValue).fits(value),
    write: (bytes, at, value) => choose(tag.read(bytes, at)).write(bytes, at, value),
  };
}
