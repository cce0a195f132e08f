export const PRBS_ALL_ONES = 0x7fff;

/** PRBS-15 (x^15 + x^14 + 1), most significant bit first. `seed` is the 15 bits before the first. */
export function prbs(length: number, seed: number = PRBS_ALL_ONES): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let i = 0, state = seed; i < length; i++) {
    bytes[i] = (state >> 7) ^ (state >> 6);
    state = ((state << 8) | bytes[i]!) & PRBS_ALL_ONES;
  }
  return bytes;
}
