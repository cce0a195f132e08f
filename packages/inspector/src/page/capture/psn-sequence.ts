import type { Packet } from '@ibkit/packet';

const MTUS = [256, 512, 1024, 2048, 4096];
/** What may have been on its way when the capture began. */
const MOST_IN_FLIGHT = 2 ** 16;

/** How far `psn` is ahead of `other`. PSNs have 24 bits, and wrap. */
function ahead(psn: number, other: number): number {
  return ((psn - other) << 8) >> 8;
}

/** Tells new packets of one flow from those that are sent again. */
export class PsnSequence {
  /** The furthest request. A read takes as many PSNs as its response has packets. */
  #last: { psn: number; read: Packet['reth'] } | undefined;
  #lastResponse: number | undefined;
  /** How far each of those two has come since the capture began. */
  readonly #covered = { requests: 0, responses: 0 };

  request({ bth, reth }: Packet, isRead: boolean): { isResent: boolean; gap: number } {
    const last = this.#last;
    const step = this.#stepTo(bth!.psn, last?.psn, 'requests');
    const read = isRead ? reth : undefined;
    if (step <= 0 || (read && last?.read && isRestOf(read, last.read, step))) {
      return { isResent: true, gap: 0 };
    }
    this.#last = { psn: bth!.psn, read };
    return { isResent: false, gap: last?.read ? 0 : step - 1 };
  }

  repeatsResponse(psn: number): boolean {
    if (this.#stepTo(psn, this.#lastResponse, 'responses') <= 0) return true;
    this.#lastResponse = psn;
    return false;
  }

  /** A PSN from long before the first is no repeat: the queue pair has been connected anew. */
  #stepTo(psn: number, last: number | undefined, kind: 'requests' | 'responses'): number {
    const step = last === undefined ? 1 : ahead(psn, last);
    const isAnew = -step > this.#covered[kind] + MOST_IN_FLIGHT;
    this.#covered[kind] = isAnew ? 0 : this.#covered[kind] + Math.max(0, step);
    return isAnew ? 1 : step;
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
