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

  /** Small enough to be an immediate integer in any engine. */
  get hash(): number {
    const sender = Math.imul(this.owner ^ (this.requester << 8) ^ this.mgmtClass, 0x9e37_79b1);
    return (this.own ^ sender) & 0x3fff_ffff;
  }

  equals({ own, owner, mgmtClass, requester }: TransactionKey): boolean {
    const isSameId = own === this.own && owner === this.owner;
    return isSameId && mgmtClass === this.mgmtClass && requester === this.requester;
  }

  toString(): string {
    return `${this.mgmtClass} ${this.owner} ${this.own} ${this.requester}`;
  }
}

/** The sends that are under way. Only the segments of a user's own RMPP share a key. */
export class TransactionTable<Send extends { readonly key: TransactionKey }> {
  readonly #buckets = new Map<number, Send[]>();

  get all(): Send[] {
    return [...this.#buckets.values()].flat();
  }

  /** The oldest send with that key. */
  find(key: TransactionKey): Send | undefined {
    const bucket = this.#buckets.get(key.hash);
    if (bucket) for (const send of bucket) if (send.key.equals(key)) return send;
    return undefined;
  }

  add(send: Send): void {
    const { hash } = send.key;
    const bucket = this.#buckets.get(hash);
    if (bucket) bucket.push(send);
    else this.#buckets.set(hash, [send]);
  }

  remove(send: Send): void {
    const { hash } = send.key;
    const bucket = this.#buckets.get(hash)!;
    if (bucket.length === 1) this.#buckets.delete(hash);
    else bucket.splice(bucket.indexOf(send), 1);
  }
}
