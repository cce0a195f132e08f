/** One line of the table. */
export interface Row {
  readonly work: string;
  readonly ours: string;
  readonly peer: string;
  readonly ratio: string;
}

/** A contestant does its work once, and returns the time of one unit of it in nanoseconds. */
export type Contestant = () => number;

export function timed(action: () => void): number {
  const start = process.hrtime.bigint();
  action();
  return Number(process.hrtime.bigint() - start);
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

/** Alternates the two, after a round to warm up, so that a noisy machine troubles both alike. */
export function race(
  rounds: number,
  ours: Contestant,
  peer: Contestant,
): { ours: number; peer: number; ratio: number } {
  const times = Array.from({ length: rounds + 1 }, () => [ours(), peer()] as const).slice(1);
  return {
    ours: median(times.map(([time]) => time)),
    peer: median(times.map(([, time]) => time)),
    ratio: median(times.map(([a, b]) => a / b)),
  };
}
