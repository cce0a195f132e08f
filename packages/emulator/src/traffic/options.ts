import { MAX_MESSAGE_SIZE } from '@ibkit/hca';
import { InputError } from '../input-error.js';

/**
 * Who sends to whom. `pair`: the first host to the last. `permutation`: each host to one other,
 * drawn from the seed. `incast`: all to the first. `all-to-all`: each to each other.
 */
export type TrafficPattern = 'none' | 'pair' | 'permutation' | 'incast' | 'all-to-all';

/** The flows of a run. In a `read` flow the receiver of the data posts the requests. */
export interface TrafficOptions {
  /** `permutation` unless given. */
  readonly pattern?: TrafficPattern | undefined;
  /** `write` unless given. */
  readonly operation?: 'write' | 'read' | 'send' | undefined;
  /** Bytes in a message; 65536 unless given. */
  readonly size?: number | undefined;
  /** Messages in each flow; 1 unless given. */
  readonly count?: number | undefined;
}

export type Workload = {
  readonly [Name in keyof TrafficOptions]-?: NonNullable<TrafficOptions[Name]>;
};

export const PATTERNS: readonly TrafficPattern[] = [
  'none',
  'pair',
  'permutation',
  'incast',
  'all-to-all',
];
export const OPERATIONS: readonly Workload['operation'][] = ['write', 'read', 'send'];
export const DEFAULT_WORKLOAD: Workload = {
  pattern: 'permutation',
  operation: 'write',
  size: 65536,
  count: 1,
};

const MAX_COUNT = 2 ** 32 - 1;

export function workloadOf(options: TrafficOptions): Workload {
  const defaults = DEFAULT_WORKLOAD;
  const { pattern = defaults.pattern, operation = defaults.operation } = options;
  const { size = defaults.size, count = defaults.count } = options;
  checkChoice('pattern', pattern, PATTERNS);
  checkChoice('operation', operation, OPERATIONS);
  checkRange('size', size, 0, MAX_MESSAGE_SIZE);
  checkRange('count', count, 1, MAX_COUNT);
  return { pattern, operation, size, count };
}

function checkChoice(name: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value))
    throw new InputError(`the ${name} must be one of ${choices.join(', ')}, not ${value}`);
}

function checkRange(name: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new InputError(`the ${name} must be from ${least} to ${most}, not ${value}`);
}
