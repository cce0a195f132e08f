import { locating } from '../input/locating.js';
import type { Scenario } from './scenario.js';

/** Acts on each entry of one of a scenario's lists. An entry that is refused is named, by its line if it has one. */
export function forEntries<Key extends 'flows' | 'faults' | 'expect', Result>(
  scenario: Scenario,
  key: Key,
  action: (entry: NonNullable<Scenario[Key]>[number], location: string, index: number) => Result,
): Result[] {
  return (scenario[key] ?? []).map((entry, i) => {
    const place = `${key}[${i}]`;
    const location = scenario.locations?.[place] ?? place;
    return locating(location, () => action(entry, location, i));
  });
}
