/** Values of `aeth.syndrome` (IBA 9.7.5.2). */
export const Syndrome = {
  /** An ACK from a responder that gives no end-to-end credits. All lower values are ACKs too. */
  ack: 0x1f,
  psnSequenceError: 0x60,
  invalidRequest: 0x61,
  remoteAccessError: 0x62,
  remoteOperationalError: 0x63,
} as const;

const RNR_NAK = 0x20;
const TIMER_MASK = 0x1f;

/** The syndrome of a "receiver not ready" NAK with a timer code from 0 to 31. */
export function rnrNak(timerCode: number): number {
  return RNR_NAK | (timerCode & TIMER_MASK);
}

/** How long an RNR NAK asks the requester to wait; `undefined` for any other syndrome. */
export function rnrDelayNs(syndrome: number): number | undefined {
  if ((syndrome & ~TIMER_MASK) !== RNR_NAK) return undefined;
  // In units of 10 µs the codes run 1, 2, 3, 4, 6, 8, 12, ..., and code 0 comes last.
  const code = syndrome & TIMER_MASK || 32;
  const units = code === 1 ? 1 : (code % 2 ? 3 : 2) * 2 ** ((code >> 1) - 1);
  return units * 10_000;
}
