import type { IntegerOptions } from '@ibkit/codec';

/** For a field that holds an address without its low `shift` bits, which are zero. */
export function shiftedAddress(shift: number): (value: number) => string {
  return (value) => `address 0x${(value * 2 ** shift).toString(16)}`;
}

/** Options for a mask whose bits have names, given each name's bit number. */
export function namedBits(bits: Readonly<Record<string, number>>): IntegerOptions {
  return {
    hex: true,
    format(value: bigint) {
      const set = Object.entries(bits).filter(([, bit]) => (value >> BigInt(bit)) & 1n);
      const unnamed = set.reduce((rest, [, bit]) => rest & ~(1n << BigInt(bit)), value);
      return [...set.map(([name]) => name), ...(unnamed ? [`0x${unnamed.toString(16)}`] : [])].join(
        ', ',
      );
    },
    parse(words) {
      let mask = 0n;
      for (const word of words ? words.split(/, ?/) : []) {
        if (Object.hasOwn(bits, word)) mask |= 1n << BigInt(bits[word]!);
        else if (/^0x[\da-f]+$/.test(word)) mask |= BigInt(word);
        else return undefined;
      }
      return mask;
    },
  };
}
