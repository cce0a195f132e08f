import type { IntegerOptions } from '@ibkit/codec';

/** For a field that holds an address without its low `shift` bits, which are zero. */
export function shiftedAddress(shift: number): (value: number) => string {
  return (value) => `address 0x${(value * 2 ** shift).toString(16)}`;
}

/** Options for a mask whose bits have names, given each name's bit number. */
export function namedBits(bits: Readonly<Record<string, number>>): IntegerOptions {
  return {
    hex: true,
    format: (value: bigint) =>
      Object.entries(bits)
        .filter(([, bit]) => (value >> BigInt(bit)) & 1n)
        .map(([name]) => name)
        .join(', '),
    parse(words) {
      const names = words.split(/, ?/);
      if (!names.every((name) => Object.hasOwn(bits, name))) return undefined;
      return names.reduce((mask, name) => mask | (1n << BigInt(bits[name]!)), 0n);
    },
  };
}
