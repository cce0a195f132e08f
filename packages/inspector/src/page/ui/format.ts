// Numbers, for people.

/** Three significant digits, but never fewer than the whole part has. */
export function brief(value: number): string {
  return Math.abs(value) >= 1000 ? count(Math.round(value)) : String(Number(value.toPrecision(3)));
}

const GROUPED = new Intl.NumberFormat('en-US');

export function count(value: number): string {
  return GROUPED.format(value);
}

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

function scaled(value: number, base: number, units: readonly string[]): string {
  let unit = 0;
  while (unit < units.length - 1 && Math.abs(value) >= base ** (unit + 1)) unit++;
  return `${brief(value / base ** unit)} ${units[unit]}`;
}

export const duration = (ns: number): string => scaled(ns, 1000, ['ns', 'µs', 'ms', 's']);
export const size = (bytes: number): string =>
  scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
export const bitRate = (gbps: number): string =>
  gbps === 0 ? '0' : scaled(gbps * 1e6, 1000, ['kb/s', 'Mb/s', 'Gb/s', 'Tb/s']);

export function percent(share: number): string {
  if (share > 0 && share < 1e-6) return '<0.0001%';
  return `${share < 0.1 ? Number((100 * share).toPrecision(2)) : Math.round(100 * share)}%`;
}

export function hex(value: number | bigint, digits = 1): string {
  return value.toString(16).padStart(digits, '0');
}

export function hexOf(bytes: Uint8Array, separator = ''): string {
  return Array.from(bytes, (byte) => hex(byte, 2)).join(separator);
}

/** The class names that are not `false`. */
export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}
