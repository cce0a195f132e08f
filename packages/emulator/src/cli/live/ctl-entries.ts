// The words of a command as an entry of a scenario file, which that file's schema then reads.
import type { Fault } from '@ibkit/fabric';
import { InputError } from '../../input-error.js';
import { parsePlace, unquoted } from '../../live/place.js';
import { parseEntry } from '../../scenario/explain.js';
import { fault } from '../../scenario/fault-schema.js';
import { loadScenario } from '../../scenario/load.js';
import { flow } from '../../scenario/schema.js';
import type { TrafficOptions } from '../../traffic/options.js';

/** These stay text even where they look like numbers. */
const TEXT_KEYS = ['node', 'from', 'to', 'name', 'description', 'guid', 'value', 'scenario'];
const MATCH_PREFIX = 'match.';

const isSetting = (word: string): boolean => /^[\w.]+=/.test(word);

/** The first word, unless it is a setting, and the settings. */
function fieldsOf(words: string[]): [bare: string | undefined, fields: Record<string, unknown>] {
  const bare = words[0] === undefined || isSetting(words[0]) ? undefined : words[0];
  const settings = words.slice(bare === undefined ? 0 : 1).map((word) => {
    if (!isSetting(word)) throw new InputError(`expected NAME=VALUE, not "${word}"`);
    const key = word.slice(0, word.indexOf('='));
    const text = unquoted(word.slice(key.length + 1));
    const isNumber = text !== '' && Number.isFinite(Number(text)) && !TEXT_KEYS.includes(key);
    return [key, isNumber ? Number(text) : text];
  });
  return [bare, Object.fromEntries(settings)];
}

export function faultOf([kind, ...words]: string[]): Fault {
  if (kind === undefined) throw new InputError('expected fault KIND [PLACE] [NAME=VALUE...]');
  const [place, { to, ...fields }] = fieldsOf(words);
  const isMatch = ([key]: [string, unknown]): boolean => key.startsWith(MATCH_PREFIX);
  const match = Object.entries(fields)
    .filter(isMatch)
    .map(([key, value]) => [key.slice(MATCH_PREFIX.length), value]);
  const entry = parseEntry(fault, {
    kind,
    ...(place !== undefined && parsePlace(place)),
    ...Object.fromEntries(Object.entries(fields).filter((field) => !isMatch(field))),
    ...(to !== undefined && { to: parsePlace(String(to)) }),
    ...(match.length > 0 && { match: Object.fromEntries(match) }),
  });
  // JSON has no Infinity.
  return fields.count === 'all' ? ({ ...entry, count: Number.MAX_SAFE_INTEGER } as Fault) : entry;
}

export function flowsOf(words: string[]): readonly TrafficOptions[] {
  const [pattern, fields] = fieldsOf(words);
  if (words.length === 1 && fields.scenario) return loadScenario(String(fields.scenario)).flows!;
  return [parseEntry(flow, { pattern, ...fields })];
}
