import type { Field } from './field.js';

/** The name of each named value of a field. Of two names for one value, the first wins. */
export function namesByNumber({ names = {} }: Field): Map<number, string> {
  return new Map(
    Object.entries(names)
      .map(([name, value]): [number, string] => [value, name])
      .reverse(),
  );
}

/** Whether a string can stand for a value of the field. */
export function takesNames({ names, parse }: Field): boolean {
  return names !== undefined || parse !== undefined;
}

/** The number that a name, a boolean or a number stands for; `undefined` for an unknown name. */
export function numberOf(field: Field, value: unknown): unknown {
  if (field.kind === 'flag') return Number(value);
  if (typeof value !== 'string' || !takesNames(field)) return value;
  const { names = {} } = field;
  const number = Object.hasOwn(names, value) ? names[value] : field.parse?.(value);
  return typeof number === 'bigint' && field.bits <= 32 ? Number(number) : number;
}
