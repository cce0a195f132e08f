export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Three significant digits, or all that stand before the point. */
export function figure(value: number): number {
  return value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

function scaled(value: number, step: number, units: string[]): string {
  const power = Math.max(
    0,
    units.findLastIndex((_, i) => value >= step ** i),
  );
  return `${figure(value / step ** power)} ${units[power]}`;
}

export const time = (ns: number): string => scaled(ns, 1000, ['ns', 'µs', 'ms', 's']);
export const bytes = (count: number): string =>
  scaled(count, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
