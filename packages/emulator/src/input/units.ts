const NANOSECONDS: Record<string, number> = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9 };

export const DURATION: RegExp = /^(\d+(?:\.\d+)?) ?(ns|us|µs|μs|ms|s)$/;
export const SIZE: RegExp = /^(\d+) ?(?:([kKmMgG])(?:i[bB])?|B)$/;

/** Of text that matches `DURATION`. */
export function nanosecondsOf(text: string): number {
  const [, number, unit] = DURATION.exec(text)!;
  return Number(number) * NANOSECONDS[unit!]!;
}

/** Of text that matches `SIZE`. */
export function bytesOf(text: string): number {
  const [, digits, unit = ' '] = SIZE.exec(text)!;
  return Number(digits) * 1024 ** ' kmg'.indexOf(unit.toLowerCase());
}
