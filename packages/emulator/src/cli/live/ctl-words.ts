import { InputError } from '../../input/input-error.js';
import { wholeNumber } from '../arguments.js';

/** Splits at spaces that are outside double quotes. A word that starts with # ends the line. */
export function splitWords(line: string): string[] {
  const words = line.match(/(?:[^\s"]+|"[^"]*"?)+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith('#'));
  return comment < 0 ? [...words] : words.slice(0, comment);
}

export function numberOf(what: string, text: string | undefined, read = wholeNumber): number {
  try {
    return read(text ?? '');
  } catch {
    throw new InputError(`the ${what} must be a number from 0 up, not "${text ?? ''}"`);
  }
}

export function seconds(text: string): number {
  if (!/^\d{1,6}(\.\d+)?$/.test(text)) throw new RangeError();
  return Number(text);
}
