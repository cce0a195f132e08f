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

/** What a field must be, in words and as a test. */
export interface Rule {
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
  readonly optional?: boolean;
}

export type Rules = Readonly<Record<string, Rule>>;

export const optional = (rule: Rule): Rule => ({ ...rule, optional: true });

export const fraction: Rule = {
  expected: 'a number from 0 to 1',
  accepts: (value) => typeof value === 'number' && value >= 0 && value <= 1,
};

export const duration: Rule = {
  expected: 'a number of nanoseconds',
  accepts: (value) => Number.isFinite(value) && (value as number) >= 0,
};

export const text: Rule = { expected: 'text', accepts: (value) => typeof value === 'string' };

export function whole(least: number, most = Infinity): Rule {
  return {
    expected: `a whole number from ${least} ${most === Infinity ? 'up' : `to ${most}`}`,
    accepts: (value) =>
      Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
  };
}

export function oneOf(values: readonly unknown[]): Rule {
  return { expected: `one of ${values.join(', ')}`, accepts: (value) => values.includes(value) };
}

const LONGEST_QUOTE = 80;

export function quote(value: unknown): string {
  if (typeof value === 'string') return `"${value.slice(0, LONGEST_QUOTE)}"`;
  if (Array.isArray(value)) return 'a list';
  return Object(value) === value
    ? `a${typeof value === 'object' ? 'n object' : ' function'}`
    : String(value);
}

export function checkFields(given: object, rules: Rules, prefix = ''): void {
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || Object.hasOwn(rules, name)) continue;
    const known = Object.keys(rules);
    throw new FaultError(
      `${quote(prefix + name)} is not one of its fields: ${known.join(', ')}; the nearest is "${nearestNames(name, known)[0]}"`,
    );
  }
  for (const [name, { expected, accepts, optional }] of Object.entries(rules)) {
    const value = (given as Record<string, unknown>)[name];
    if (value === undefined ? optional : accepts(value)) continue;
    const found = value === undefined ? 'but is missing' : `not ${quote(value)}`;
    throw new FaultError(`${prefix}${name} must be ${expected}, ${found}`);
  }
}
