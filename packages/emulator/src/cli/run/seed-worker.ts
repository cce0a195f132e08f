import { InputError } from '../../input/input-error.js';
import type { TextFile } from '../../input/read-text.js';
import { describeMiss } from '../../scenario/faults.js';
import { forEntries } from '../../scenario/located.js';
import { runScenario } from '../../scenario/run.js';
import type { Scenario } from '../../scenario/scenario.js';
import type { ScenarioFlags } from './flags.js';
import { scenarioOf } from './scenario-of.js';

export interface SeedTask {
  readonly file: TextFile | undefined;
  readonly flags: ScenarioFlags;
  readonly seed: number;
}

/** An error would lose its class on the way between threads. */
export type SeedAnswer =
  Readonly<Record<'problems' | 'warnings' | 'misses', readonly string[]>> | { badInput: string };

/** A worker gets the same scenario each time. */
let scenario: Scenario | undefined;

export default async function runSeed({ file, flags, seed }: SeedTask): Promise<SeedAnswer> {
  try {
    scenario ??= await scenarioOf(file, flags);
    const { problems, warnings, faults } = runScenario({ ...scenario, seed });
    // Which packets a fault meets may depend on the seed, so one seed does not fail for a miss.
    const misses = forEntries(
      scenario,
      'faults',
      (fault, location, i) => describeMiss(fault, faults[i]!, location) ?? [],
    ).flat();
    return { problems: problems.filter((problem) => !misses.includes(problem)), warnings, misses };
  } catch (error) {
    if (error instanceof InputError) return { badInput: error.message };
    throw error;
  }
}
