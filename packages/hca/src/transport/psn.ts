/** Even an empty message takes a packet. */
export function packetCount(length: number, mtu: number): number {
  return Math.max(1, Math.ceil(length / mtu));
}

/** Half of the 24-bit space lies ahead of a PSN, and half behind it. */
export const PSN_WINDOW: number = 2 ** 23;

/** PSNs and MSNs both wrap at 24 bits. */
export function wrap24(count: number): number {
  return count & 0xffffff;
}

/** How far `psn` is ahead of `reference`; negative if behind. */
export function psnDistance(psn: number, reference: number): number {
  return ((psn - reference) << 8) >> 8;
}
