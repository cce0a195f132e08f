import { struct, uint } from '@ibkit/codec';
import { MadHeader, RESPONSE_BIT } from '@ibkit/mad';

/** As on Linux, the high half says whose request it is, and the low half is that sender's own. */
export const TransactionId = struct({
  name: 'transactionId',
  size: 8,
  fields: { owner: uint(32), own: uint(32) },
});

export const TRANSACTION_ID_AT: number = MadHeader.offsetOf('transactionId');

/** Stands for the requester's LID where the requester is this end. */
export const OURSELVES = -1;

const GOLDEN_RATIO = 0x9e37_79b1;
const FEWEST_BUCKETS = 8;

export function hasResponseBit(mad: Uint8Array): boolean {
  return (MadHeader.get.method(mad) & RESPONSE_BIT) !== 0;
}

/** What tells one transaction from another. Different requesters may pick the same ID. */
export class TransactionKey {
  mgmtClass = 0;
  owner = 0;
  own = 0;
  requester: number = OURSELVES;

  read(mad: Uint8Array, requester: number): this {
    this.mgmtClass = MadHeader.get.mgmtClass(mad);
    this.owner = TransactionId.get.owner(mad, TRANSACTION_ID_AT);
    this.own = TransactionId.get.own(mad, TRANSACTION_ID_AT);
    this.requester = requester;
    return this;
  }

  /** Its high bits are the well mixed ones. */
  get hash(): number {
    const sender = Math.imul(this.owner ^ (this.requester << 8) ^ this.mgmtClass, GOLDEN_RATIO);
    return Math.imul(this.own ^ sender, GOLDEN_RATIO);
  }

  equals({ own, owner, mgmtClass, requester }: TransactionKey): boolean {
    const isSameId = own === this.own && owner === this.owner;
    return isSameId && mgmtClass === this.mgmtClass && requester === this.requester;
  }

  toString(): string {
    return `${this.mgmtClass} ${this.owner} ${this.own} ${this.requester}`;
  }
}

/**
 * The sends that are under way. Only the segments of a user's own RMPP share a key. Unlike a `Map`,
 * it allocates nothing while sends come and go.
 */
export class TransactionTable<Send extends { readonly key: TransactionKey }> {
  /** A power of 2 of them. */
  #buckets: Send[][] = Array.from({ length: FEWEST_BUCKETS }, () => []);
  #size = 0;

  get all(): Send[] {
    return this.#buckets.flat();
  }

  /** The oldest send with that key. */
  find(key: TransactionKey): Send | undefined {
    const bucket = this.#bucketOf(key);
    for (let i = 0; i < bucket.length; i++) if (bucket[i]!.key.equals(key)) return bucket[i];
    return undefined;
  }

  add(send: Send): void {
    if (++this.#size > this.#buckets.length) {
      const { all } = this;
      this.#buckets = Array.from({ length: 4 * this.#buckets.length }, () => []);
      for (const each of all) this.#bucketOf(each.key).push(each);
    }
    this.#bucketOf(send.key).push(send);
  }

  remove(send: Send): void {
    const bucket = this.#bucketOf(send.key);
    for (let i = bucket.indexOf(send) + 1; i < bucket.length; i++) bucket[i - 1] = bucket[i]!;
    bucket.pop();
    this.#size--;
  }

  #bucketOf({ hash }: TransactionKey): Send[] {
    return this.#buckets[hash >>> (Math.clz32(this.#buckets.length) + 1)]!;
  }
}
