import type { Finding } from './finding.js';

/** Findings that say the same thing. */
export interface FindingGroup {
  readonly first: Finding;
  readonly count: number;
}

/** One fault shows on many queue pairs, ranks and WQEs, so those do not tell findings apart. */
const TELLING_FIELDS = [
  'status',
  'syndrome',
  'vendorSyndrome',
  'hardwareSyndrome',
  'opcode',
  'trapNumber',
  'vendorId',
  'lid',
  'port',
];

/** Groups repeats, and finds the error to start from. It keeps one finding of each group. */
export class FindingSummary {
  readonly #groups = new Map<string, { first: Finding; count: number }>();
  #firstError: Finding | undefined;

  /** In the order of their first findings. */
  get groups(): FindingGroup[] {
    return [...this.#groups.values()];
  }

  /** The first error that is not a flush. */
  get firstError(): Finding | undefined {
    return this.#firstError;
  }

  /** Takes findings in the order of the log. */
  add(finding: Finding): void {
    if (finding.isError && !finding.isFlush) this.#firstError ??= finding;
    const key = [finding.layout, ...TELLING_FIELDS.map((name) => finding.fields[name])].join();
    const group = this.#groups.get(key);
    if (group) group.count++;
    else this.#groups.set(key, { first: finding, count: 1 });
  }
}
