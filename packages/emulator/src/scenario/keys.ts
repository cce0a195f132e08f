// A program's options, unlike a file's, have met no schema.
import { checkKeys, type KeyTable } from '@ibkit/codec';
import { refusal } from '../input-error.js';
import type { SubnetOptions } from '../subnet.js';
import type { Scenario } from './scenario.js';

export const SUBNET_KEYS: KeyTable<SubnetOptions> = {
  ...{ topology: true, capture: true, adapter: true, sm: true, seed: true },
  ...{ linkLatencyNs: true, switchLatencyNs: true, bufferBlocks: true },
};

export const SCENARIO_KEYS: KeyTable<Scenario> = {
  ...SUBNET_KEYS,
  ...{ loss: true, flows: true, faults: true, expect: true, locations: true },
};

/** Throws an `InputError` for a key that `known` lacks. What `loadScenario` adds to any file passes. */
export function checkOptions(subject: string, options: Scenario, known: object): void {
  checkKeys(subject, options, { ...options }, refusal);
  const says = ([key, value]: [string, unknown]): boolean =>
    !(
      key in SCENARIO_KEYS &&
      (key === 'locations' || (Array.isArray(value) && value.length === 0))
    );
  checkKeys(subject, Object.fromEntries(Object.entries(options).filter(says)), known, refusal);
}
