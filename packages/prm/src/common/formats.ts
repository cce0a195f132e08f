/** For a field that holds an address without its low `shift` bits, which are zero. */
export function shiftedAddress(shift: number): (value: number) => string {
  return (value) => `address 0x${(value * 2 ** shift).toString(16)}`;
}

/** For a mask: the names of the bits that are set, given each name's bit number. */
export function setBits(bits: Readonly<Record<string, number>>): (value: bigint) => string {
  return (value) =>
    Object.entries(bits)
      .filter(([, bit]) => (value >> BigInt(bit)) & 1n)
      .map(([name]) => name)
      .join(', ');
}
