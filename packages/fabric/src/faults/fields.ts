// A fault may come from a file, so nothing about it is taken on trust.
import { IbkitError, nearestNames } from '@ibkit/codec';

/** A fault that is malformed, or names what the fabric does not have. The message is one line, safe to print. */
export class FaultError extends IbkitError<'ERR_FAULT'> {
  /** Tells it from other errors. */
  override readonly name = 'FaultError';

  constructor(message: string) {
    super('ERR_FAULT', message);
  }
}

/** What a field of a fault is as plain data, from which a file's schema can be made. */
export type FaultFieldShape =
  | {
      readonly type:
        | 'fraction'
        | 'duration'
        | 'text'
        | 'node'
        | 'port'
        | 'guid'
        | 'opcode'
        | 'uint64';
    }
  /** A `count` may also be `Infinity`. */
  | { readonly type: 'whole' | 'count'; readonly least: number; readonly most: number }
  | { readonly type: 'choice'; readonly values: readonly (string | number)[] }
  | { readonly type: 'record'; readonly fields: Readonly<Record<string, FaultField>> };

/** One field of a fault, and what it must be. */
export interface FaultField<Value = unknown> {
  /** As plain data. In code, a field may take more, such as a `Port` for a port's number. */
  readonly shape: FaultFieldShape;
  /** In words, to follow "must be". */
  readonly expected: string;
  /** The test. The fields of a record have their own. */
  readonly accepts: (value: unknown) => value is Value;
  /** It may be left out. */
  readonly optional: boolean;
  /** What it means, where its name does not say. */
  readonly doc?: string | undefined;
}

export type Needed<Value> = FaultField<Value> & { readonly optional: false };
export type Optional<Value> = FaultField<Value> & { readonly optional: true };

/** A field for each key of a type, and no other: the compiler's check of one against the other. */
export type FieldsOf<Type> = {
  readonly [Key in keyof Type]-?: undefined extends Type[Key]
    ? Optional<Type[Key]>
    : Needed<Type[Key]>;
};

export function field<Value>(
  shape: FaultFieldShape,
  expected: string,
  test: (value: unknown) => boolean,
): Needed<Value> {
  return { shape, expected, accepts: test as FaultField<Value>['accepts'], optional: false };
}

export function optional<Value>(required: Needed<Value>, doc?: string): Optional<Value> {
  return { ...required, optional: true, doc };
}

export const fraction: Needed<number> = field(
  { type: 'fraction' },
  'a number from 0 to 1',
  (value) => typeof value === 'number' && value >= 0 && value <= 1,
);

export const duration: Needed<number> = field(
  { type: 'duration' },
  'a number of nanoseconds',
  (value) => Number.isFinite(value) && (value as number) >= 0,
);

export const text: Needed<string> = field(
  { type: 'text' },
  'text',
  (value) => typeof value === 'string',
);

export function whole(least: number, most = Infinity): Needed<number> {
  return field(
    { type: 'whole', least, most },
    `a whole number from ${least} ${most === Infinity ? 'up' : `to ${most}`}`,
    (value) => Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
  );
}

export function oneOf<Value extends string | number>(values: readonly Value[]): Needed<Value> {
  return field({ type: 'choice', values }, `one of ${values.join(', ')}`, (value) =>
    values.includes(value as Value),
  );
}

export function record<Value>(fields: FieldsOf<Value>, expected: string): Needed<Value> {
  const isRecord = (value: unknown): boolean => Object(value) === value && !Array.isArray(value);
  return field({ type: 'record', fields }, expected, isRecord);
}

const LONGEST_QUOTE = 80;

export function quote(value: unknown): string {
  if (typeof value === 'string') return `"${value.slice(0, LONGEST_QUOTE)}"`;
  if (Array.isArray(value)) return 'a list';
  return Object(value) === value
    ? `a${typeof value === 'object' ? 'n object' : ' function'}`
    : String(value);
}

export function checkFields(
  given: object,
  fields: Readonly<Record<string, FaultField>>,
  prefix = '',
): void {
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || Object.hasOwn(fields, name)) continue;
    const known = Object.keys(fields);
    throw new FaultError(
      `${quote(prefix + name)} is not one of its fields: ${known.join(', ')}; the nearest is "${nearestNames(name, known)[0]}"`,
    );
  }
  for (const [name, { shape, expected, accepts, optional }] of Object.entries(fields)) {
    const value = (given as Record<string, unknown>)[name];
    if (value === undefined ? optional : accepts(value)) {
      if (shape.type === 'record' && typeof value === 'object')
        checkFields(value!, shape.fields, `${prefix}${name}.`);
      continue;
    }
    const found = value === undefined ? 'but is missing' : `not ${quote(value)}`;
    throw new FaultError(`${prefix}${name} must be ${expected}, ${found}`);
  }
}
