import { struct, uint } from '@ibkit/codec';
import { AtomicEth } from '@ibkit/packet';
import { ATOMIC_SIZE } from '../../common/work.js';
import type { Done, Extent } from '../../memory/region.js';
import type { Arrival } from '../../wire/arrival.js';

/** An atomic's value is big-endian on the wire, and in the host's order in memory. */
export const HostWord = struct({
  name: 'hostWord',
  size: ATOMIC_SIZE,
  fields: { value: uint(64, { littleEndian: true }) },
});

/** Carries out an atomic request, and leaves what memory held at the start of `scratch`. */
export function executeAtomic(
  { info, bytes, headersAt }: Arrival,
  { storage, offset }: Extent,
  scratch: Uint8Array,
  done: Done,
): void {
  const { swapOrAdd, compare } = AtomicEth.decode(bytes, headersAt);
  storage.read(offset, scratch, 0, ATOMIC_SIZE, (ok) => {
    const original = HostWord.get.value(scratch);
    const adds = info!.operation === 'fetchAdd';
    if (!ok || (!adds && original !== compare)) return done(ok);
    const value = adds ? BigInt.asUintN(64, original + swapOrAdd) : swapOrAdd;
    HostWord.set.value(scratch, ATOMIC_SIZE, value);
    storage.write(offset, scratch, ATOMIC_SIZE, ATOMIC_SIZE, done);
  });
}

/** The results of the latest atomics, so that a duplicate gets its answer and does nothing. */
export class AtomicResults {
  readonly #results: { readonly psn: number; readonly original: bigint }[] = [];

  add(psn: number, original: bigint, keep: number): void {
    this.#results.unshift({ psn, original });
    if (this.#results.length > keep) this.#results.length = keep;
  }

  find(psn: number): bigint | undefined {
    return this.#results.find((result) => result.psn === psn)?.original;
  }
}
