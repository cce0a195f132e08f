// A fault as a file gives it, made from the fabric's table of faults' fields.
import { FAULT_FIELDS, type Fault, type FaultField, type FaultFieldShape } from '@ibkit/fabric';
import * as z from 'zod';
import { chance, duration, name, whole } from './values.js';

/** A file gives these with a unit, and the library in nanoseconds. */
const KEYS_IN_FILES: Record<string, string> = {
  afterNs: 'at',
  forNs: 'for',
  delayNs: 'delay',
  downNs: 'down',
  upNs: 'up',
};

const KEYS_IN_CODE = new Map(Object.entries(KEYS_IN_FILES).map(([code, file]) => [file, code]));

/** Where a file says more than the library does. */
const OVERRIDES: Record<string, z.ZodType> = {
  afterNs: duration.optional().describe('When it strikes, after bring-up'),
  times: whole(1, 10_000),
};

function schemaOf(shape: FaultFieldShape): z.ZodType {
  switch (shape.type) {
    case 'fraction':
      return chance;
    case 'duration':
      return duration;
    case 'text':
      return z.string();
    case 'node':
      return name;
    case 'port':
      return whole(0, 254);
    case 'guid':
      return z.string('expected a GUID in quotes, such as "0x2c9030001"').min(1);
    case 'opcode':
      return z.union([whole(0, 255), z.string()]);
    case 'uint64':
      return z.union([whole(0), z.string()]);
    case 'whole':
      return whole(shape.least, Math.min(shape.most, Number.MAX_SAFE_INTEGER));
    case 'count':
      return z.union([
        schemaOf({ ...shape, type: 'whole' }),
        z.literal('all').transform(() => Infinity),
      ]);
    case 'choice':
      return shape.values.every((value) => typeof value === 'string')
        ? z.enum(shape.values)
        : z.literal(shape.values);
    case 'record':
      return z.strictObject(keysOf(shape.fields));
  }
}

/** Kinds share fields. With one schema for each, the JSON Schema defines it once. */
const schemas = new Map<FaultField, z.ZodType>();

function fieldSchema(field: FaultField): z.ZodType {
  if (!schemas.has(field)) {
    const value = field.optional ? schemaOf(field.shape).optional() : schemaOf(field.shape);
    schemas.set(field, field.doc ? value.describe(field.doc) : value);
  }
  return schemas.get(field)!;
}

function keysOf(fields: Readonly<Record<string, FaultField>>): Record<string, z.ZodType> {
  return Object.fromEntries(
    Object.entries(fields).map(([key, field]) => [
      KEYS_IN_FILES[key] ?? key,
      OVERRIDES[key] ?? fieldSchema(field),
    ]),
  );
}

const [first, ...others] = Object.entries(FAULT_FIELDS).map(([kind, fields]) =>
  z.strictObject({ kind: z.literal(kind), ...keysOf(fields) }),
);

export const fault: z.ZodType<Fault> = z
  .discriminatedUnion(
    'kind',
    [first!, ...others],
    `expected one of ${Object.keys(FAULT_FIELDS).join(', ')}`,
  )
  .transform(
    (fields) =>
      Object.fromEntries(
        Object.entries(fields).map(([key, value]) => [KEYS_IN_CODE.get(key) ?? key, value]),
      ) as unknown as Fault,
  );
