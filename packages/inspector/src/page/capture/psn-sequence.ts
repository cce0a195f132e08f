import type { Packet } from '@ibkit/packet';

const MTUS = [256, 512, 1024, 2048, 4096];

/** How far `psn` is ahead of `other`. PSNs have 24 bits, and wrap. */
function ahead(psn: number, other: number): number {
  return ((psn - other) << 8) >> 8;
}

/** Tells new packets of one flow from those that are sent again. */
export class PsnSequence {
  /** The furthest request. A read takes as many PSNs as its response has packets. */
  #last: { psn: number; read: Packet['reth'] } | undefined;
  #lastResponse: number | undefined;

  request({ bth, reth }: Packet, isRead: boolean): { isResent: boolean; gap: number } {
    const last = this.#last;
    const step = last ? ahead(bth!.psn, last.psn) : 1;
    const read = isRead ? reth : undefined;
    if (step <= 0 || (read && last?.read && isRestOf(read, last.read, step))) {
      return { isResent: true, gap: 0 };
    }
    this.#last = { psn: bth!.psn, read };
    return { isResent: false, gap: last?.read ? 0 : step - 1 };
  }

  repeatsResponse(psn: number): boolean {
    if (this.#lastResponse !== undefined && ahead(psn, this.#lastResponse) <= 0) return true;
    this.#lastResponse = psn;
    return false;
  }
}

type Read = NonNullable<Packet['reth']>;

/** A read that lost some of its response is asked for again from there, under a later PSN. */
function isRestOf(read: Read, earlier: Read, step: number): boolean {
  const done = earlier.dmaLength - read.dmaLength;
  return (
    read.rKey === earlier.rKey &&
    read.virtualAddress === earlier.virtualAddress + BigInt(done) &&
    MTUS.includes(done / step)
  );
}
