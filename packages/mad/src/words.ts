import type { IntegerOptions } from '@ibkit/codec';

export function hexText(value: number, digits: number): string {
  return `0x${value.toString(16).padStart(digits, '0')}`;
}

/** Options for a mask of up to 32 bits. `whole` has words for values that are not sets of bits. */
export function mask(
  bits: Readonly<Record<string, number>>,
  whole: Readonly<Record<number, string>> = {},
): IntegerOptions {
  const format = (value: number): string => {
    if (whole[value]) return whole[value];
    const words: string[] = [];
    let unnamed = value;
    for (const name in bits) {
      if (value & bits[name]!) words.push(name);
      unnamed &= ~bits[name]!;
    }
    if (unnamed) words.push(hexText(unnamed >>> 0, 1));
    return words.join(', ') || 'none';
  };
  const parse = (words: string): number | undefined => {
    const [value] = Object.entries(whole).find(([, wholeWords]) => wholeWords === words) ?? [];
    if (value !== undefined) return Number(value);
    if (words === 'none') return 0;
    const values = words.split(/, ?/).map((word) => {
      if (Object.hasOwn(bits, word)) return bits[word];
      return /^0x[\da-f]{1,8}$/.test(word) ? Number(word) : undefined;
    });
    if (values.includes(undefined)) return undefined;
    return values.reduce((all: number, bit) => all | bit!, 0) >>> 0;
  };
  return { hex: true, format, parse };
}

export const hex = { hex: true };

export const mtu = { names: { '256 B': 1, '512 B': 2, '1 KiB': 3, '2 KiB': 4, '4 KiB': 5 } };

// In the order of their codes, which start at 2.
// biome-ignore format: a table of numbers
const GIGABITS = [
  2.5, 10, 30, 5, 20, 40, 60, 80, 120, 14, 56, 112, 168, 25, 100, 200, 300, 28, 50, 400, 600, 800, 1200,
];

/** The Gb/s that the `rate` of a path or a multicast group stands for, if it is a known code. */
export function rateGbps(code: number): number | undefined {
  return GIGABITS[code - 2];
}

export const rate: IntegerOptions = {
  names: Object.fromEntries(GIGABITS.map((gigabits, i) => [`${gigabits} Gb/s`, i + 2])),
};

/** Options for a time of 4.096 µs times 2 to the power of the value. */
export const timeout: IntegerOptions<never> = {
  format(exponent: number): string {
    const microseconds = 4.096 * 2 ** exponent;
    const [amount, unit] =
      microseconds < 1e3
        ? [microseconds, 'µs']
        : microseconds < 1e6
          ? [microseconds / 1e3, 'ms']
          : [microseconds / 1e6, 's'];
    return `${Number(amount.toPrecision(3))} ${unit}`;
  },
};
