// From the words of a command to the plain data of a request.
import type { Fault } from '@ibkit/fabric';
import { InputError } from '../../input-error.js';
import { parsePlace, unquoted } from '../../live/place.js';
import type { TrafficOptions } from '../../traffic/options.js';
import { byteCount, wholeNumber } from '../arguments.js';

/** Splits at spaces that are outside double quotes. A word that starts with # ends the line. */
export function splitWords(line: string): string[] {
  const words = line.match(/(?:[^\s"]+|"[^"]*"?)+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith('#'));
  return comment < 0 ? [...words] : words.slice(0, comment);
}

const isSetting = (word: string): boolean => /^[\w.]+=/.test(word);

function settingsOf(words: string[]): [name: string, value: string][] {
  return words.map((word) => {
    if (!isSetting(word)) throw new InputError(`expected NAME=VALUE, not "${word}"`);
    const at = word.indexOf('=');
    return [word.slice(0, at), unquoted(word.slice(at + 1))];
  });
}

/** These stay text even where they look like numbers. */
const TEXT_FIELDS = ['description', 'guid', 'value', 'node'];

/** The emulator checks the result. */
export function faultOf([kind, ...words]: string[]): Fault {
  if (kind === undefined) throw new InputError('expected fault KIND [PLACE] [NAME=VALUE...]');
  const place = words[0] !== undefined && !isSetting(words[0]) ? parsePlace(words.shift()!) : {};
  const fields = settingsOf(words).map(([name, text]): [string, unknown] => {
    if (name === 'to') return [name, parsePlace(text)];
    if (text === 'Infinity') return [name, Number.MAX_SAFE_INTEGER];
    const isNumber = text !== '' && Number.isFinite(Number(text)) && !TEXT_FIELDS.includes(name);
    return [name, isNumber ? Number(text) : text];
  });
  const isMatch = ([name]: [string, unknown]): boolean => name.startsWith('match.');
  const match = fields.filter(isMatch).map(([name, value]) => [name.slice('match.'.length), value]);
  return {
    kind: kind.replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
    ...place,
    ...Object.fromEntries(fields.filter((field) => !isMatch(field))),
    ...(match.length > 0 && { match: Object.fromEntries(match) }),
  } as Fault;
}

export function trafficOf(words: string[]): TrafficOptions {
  const hasPattern = words[0] !== undefined && !isSetting(words[0]);
  const options: Record<string, unknown> = { pattern: hasPattern ? words[0] : undefined };
  for (const [name, text] of settingsOf(words.slice(hasPattern ? 1 : 0))) {
    if (name === 'op') options.operation = text;
    else if (name === 'size') options.size = numberOf(name, text, byteCount);
    else if (name === 'count') options.count = numberOf(name, text, wholeNumber);
    else throw new InputError(`traffic takes op, size and count, not ${name}`);
  }
  return options;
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
