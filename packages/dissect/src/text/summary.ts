import type { Finding } from './finding.js';

/** Findings that say the same thing. */
export interface FindingGroup {
  /** The earliest, which stands for all. */
  readonly first: Finding;
  /** How many there are. */
  readonly count: number;
  /** Where the first 1,000 are. */
  readonly lines: readonly number[];
  /** Where the last one starts. */
  readonly lastLine: number;
  /** How many name each queue pair. This and the next two keep the first 1,000 keys. */
  readonly qpns: ReadonlyMap<number, number>;
  /** How many come from each `source`, process numbers aside. */
  readonly sources: ReadonlyMap<string, number>;
  /** How many name each peer, by its address, name, rank or `LID n`. */
  readonly peers: ReadonlyMap<string, number>;
}

interface Group extends FindingGroup {
  count: number;
  lastLine: number;
  readonly lines: number[];
  readonly qpns: Map<number, number>;
  readonly sources: Map<string, number>;
  readonly peers: Map<string, number>;
}

const MOST_KEPT = 1000;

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
  readonly #groups = new Map<string, Group>();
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
    const group = this.#groups.get(key) ?? emptyGroup(finding);
    this.#groups.set(key, group);

    const { line, source, fields } = finding;
    group.count++;
    group.lastLine = line;
    if (group.lines.length < MOST_KEPT) group.lines.push(line);
    tally(group.qpns, fields.qpn as number | undefined);
    tally(group.sources, source?.replace(/:\d+(?= |$)/, ''));
    tally(
      group.peers,
      (fields.remoteLid ? `LID ${fields.remoteLid}` : fields.peer) as string | undefined,
    );
  }
}

function emptyGroup(first: Finding): Group {
  return {
    first,
    count: 0,
    lines: [],
    lastLine: first.line,
    qpns: new Map(),
    sources: new Map(),
    peers: new Map(),
  };
}

function tally<Key>(counts: Map<Key, number>, key: Key | undefined): void {
  if (key === undefined || (counts.size === MOST_KEPT && !counts.has(key))) return;
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
