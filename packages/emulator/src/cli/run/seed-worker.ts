import type { TextFile } from '../../files/read-text.js';
import { InputError } from '../../input-error.js';
import { runScenario } from '../../run/run.js';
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
  { problems: readonly string[]; warnings: readonly string[] } | { badInput: string };

/** A worker gets the same scenario each time. */
let scenario: Scenario | undefined;

export default async function runSeed({ file, flags, seed }: SeedTask): Promise<SeedAnswer> {
  try {
    scenario ??= await scenarioOf(file, flags);
    const { problems, warnings } = runScenario({ ...scenario, seed });
    return { problems, warnings };
  } catch (error) {
    if (error instanceof InputError) return { badInput: error.message };
    throw error;
  }
}
