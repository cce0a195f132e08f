import type { Field } from './field.js';

/** The name of each named value of a field. Of two names for one value, the first wins. */
export function namesByNumber({ names = {} }: Field): Map<number, string> {
  return new Map(
    Object.entries(names)
      .map(([name, value]): [number, string] => [value, name])
      .reverse(),
  );
}

/** The number that a name, a boolean or a number stands for; `undefined` for an unknown name. */
export function numberOf({ kind, names }: Field, value: unknown): unknown {
  if (kind === 'flag') return Number(value);
  if (kind !== 'enum' || typeof value !== 'string') return value;
  return Object.hasOwn(names!, value) ? names![value] : undefined;
}
