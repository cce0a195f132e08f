import { bytes } from './constructors.js';
import { numberOf } from './names.js';
import { caseNumber, type PlacedField, type Plan, place } from './placement.js';

export function tagOf(variant: PlacedField, plan: Plan): PlacedField {
  return plan.fields.find(({ name }) => name === variant.field.tag)!;
}

/** Prepares something for each case of a variant; the result picks one by the tag's value. */
export function byCase<T>(
  variant: PlacedField,
  plan: Plan,
  prepare: (choice: PlacedField) => T,
): (tagValue: unknown) => T {
  const { name, field, offset } = variant;
  const tag = tagOf(variant, plan).field;
  const raw = prepare(place(name, bytes(field.bits / 8), offset, plan.bitOrder));
  const prepared = new Map<unknown, T>();
  for (const [key, choice] of Object.entries(field.cases!)) {
    prepared.set(caseNumber(tag, key), prepare(place(name, choice, offset, plan.bitOrder)));
  }
  return (tagValue) => prepared.get(numberOf(tag, tagValue ?? 0)) ?? raw;
}
