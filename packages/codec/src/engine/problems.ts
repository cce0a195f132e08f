// Which values fit, and why others do not. Generated code repeats only the tests, for speed, and
// comes here for the words.

import { describeValue, nearestNames } from '../checks.js';
import { CodecError } from '../errors.js';
import { byteMasks } from '../fields/chunks.js';
import { type Field, isScalar } from '../fields/field.js';
import { numberOf } from '../fields/names.js';
import {
  elementCount,
  endByte,
  firstBit,
  firstByte,
  type PlacedField,
  type Plan,
  placeElement,
} from '../fields/placement.js';
import { byCase } from '../fields/variants.js';
import { encodeText } from './utf8.js';
import { IS_VIEW, keysFault, SPREAD_VIEW, VIEW_KEY } from './value-keys.js';

export interface Problem {
  /** From the field on, without the layout's name. */
  readonly path: string;
  readonly bitOffset: number;
  readonly reason: string;
}

export function structProblem(plan: Plan, value: unknown): Problem | undefined {
  if (typeof value !== 'object' || value === null) {
    return { path: '', bitOffset: 0, reason: `expected an object, got ${describeValue(value)}` };
  }
  const reason = keysFault(plan, value);
  if (reason) return { path: '', bitOffset: 0, reason };
  const members = value as Record<string, unknown>;
  for (const placed of plan.fields) {
    const member = members[placed.name];
    if (member === undefined) continue;
    const problem = fieldProblem(placed, plan, member, members[placed.field.tag ?? '']);
    if (problem) return { ...problem, path: `.${problem.path}` };
  }
  return undefined;
}

export function fieldProblem(
  placed: PlacedField,
  plan: Plan,
  value: unknown,
  tagValue?: unknown,
): Problem | undefined {
  const { field, name } = placed;
  if (field.kind === 'variant') {
    return fieldProblem(byCase(placed, plan, (choice) => choice)(tagValue), plan, value);
  }
  if (field.kind === 'struct') {
    const inner = structProblem(field as Field & Plan, value);
    const start = firstBit(placed);
    return inner && { ...inner, path: name + inner.path, bitOffset: start + inner.bitOffset };
  }
  const reason = misfit(placed, value);
  if (reason) return { path: name, bitOffset: firstBit(placed), reason };
  if (field.kind !== 'array') return undefined;
  const elements = value as ArrayLike<unknown>;
  for (let i = 0; i < elements.length; i++) {
    if (elements[i] === undefined) continue;
    const problem = fieldProblem(placeElement(placed, i, plan.bitOrder), plan, elements[i]);
    if (problem) return problem;
  }
  return undefined;
}

/** Why the value itself does not fit, whatever its elements are. */
export function misfit(placed: PlacedField, value: unknown): string | undefined {
  const { field } = placed;
  if (isScalar(field)) return scalarMisfit(field, value);
  if (field.kind === 'array') {
    const length = typeof value === 'object' && (value as ArrayLike<unknown> | null)?.length;
    if (typeof value === 'object' && value && VIEW_KEY in value && !(IS_VIEW in value))
      return SPREAD_VIEW;
    if (typeof length !== 'number') return `expected an array, got ${describeValue(value)}`;
    return tooMany(length, elementCount(field), 'elements');
  }
  if (field.kind === 'text') {
    if (typeof value !== 'string') return `expected a string, got ${describeValue(value)}`;
    if (value.includes('\0')) return 'a zero character would end the text early';
    return tooMany(encodeText(value).length, field.bits / 8, 'bytes of UTF-8');
  }
  if (!(value instanceof Uint8Array)) return `expected a Uint8Array, got ${describeValue(value)}`;
  if (field.exact && value.length < field.bits / 8)
    return `expected ${field.bits / 8} bytes, got ${value.length}`;
  if (field.kind === 'bytes') return tooMany(value.length, field.bits / 8, 'bytes');
  const masks = byteMasks(placed, firstByte(placed), endByte(placed));
  return (
    tooMany(value.length, masks.length, 'bytes') ??
    (value.some((byte, i) => byte & ~masks[i]!) ? 'sets bits outside the gap' : undefined)
  );
}

function tooMany(count: number, room: number, unit: string): string | undefined {
  return count > room ? `${count} ${unit} do not fit ${room}` : undefined;
}

function scalarMisfit(field: Field, given: unknown): string | undefined {
  const { kind, bits } = field;
  if (kind === 'flag') {
    return typeof given === 'boolean'
      ? undefined
      : `expected true or false, got ${describeValue(given)}`;
  }
  const value = numberOf(field, given);
  if (typeof given === 'string' && value === undefined) {
    return unknownName(field, given);
  }
  const wide = bits > 32;
  if (!Number.isInteger(value) && !(wide && typeof value === 'bigint')) {
    return `expected ${wide ? 'a bigint' : 'a whole number'}, got ${describeValue(given)}`;
  }
  const whole = BigInt(value as number | bigint);
  if (whole !== (kind === 'int' ? BigInt.asIntN : BigInt.asUintN)(bits, whole)) {
    const signed = kind === 'int' ? ' signed' : whole < 0 ? ' unsigned' : '';
    return `${whole} does not fit ${bits}${signed} bit${bits === 1 ? '' : 's'}`;
  }
  if (typeof value === 'number' && !Number.isSafeInteger(value)) {
    return `${whole} is too large to be exact as a number; pass a bigint`;
  }
  return undefined;
}

/** Past this many names, a list hides the one that was meant. */
const MOST_LISTED = 12;

function unknownName({ names = {} }: Field, given: string): string {
  const known = Object.keys(names);
  if (known.length === 0) return `${describeValue(given)} is not how a dump shows any value of it`;
  if (known.length <= MOST_LISTED)
    return `${describeValue(given)} is not one of ${known.join(', ')}`;
  return `${describeValue(given)} names no value; the nearest is "${nearestNames(given, known)[0]}"`;
}

export function rejectStruct(plan: Plan, value: unknown): never {
  const { path, bitOffset, reason } = structProblem(plan, value)!;
  throw new CodecError(plan.name + path, bitOffset, reason);
}

export function rejectField(
  placed: PlacedField,
  plan: Plan,
  value: unknown,
  tagValue?: unknown,
): never {
  const { path, bitOffset, reason } = fieldProblem(placed, plan, value, tagValue)!;
  throw new CodecError(`${plan.name}.${path}`, bitOffset, reason);
}

/** Throws unless `bytes` holds the first `needed` bytes of the layout at `at`. */
export function checkBounds(plan: Plan, bytes: Uint8Array, at: number, needed: number): void {
  if (!(bytes instanceof Uint8Array)) {
    throw new CodecError(plan.name, 0, `expected a Uint8Array, got ${describeValue(bytes)}`);
  }
  if (!Number.isInteger(at) || at < 0) {
    throw new CodecError(plan.name, 0, `${describeValue(at)} is not a byte offset`);
  }
  if (at + needed <= bytes.length) return;
  const left = Math.max(0, bytes.length - at);
  const reason = `needs ${needed} bytes at offset ${at}, but the buffer has ${left} left`;
  throw new CodecError(plan.name, left * 8, reason);
}
