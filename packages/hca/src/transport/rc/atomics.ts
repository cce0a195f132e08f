import { struct, uint } from '@ibkit/codec';
import { AtomicEth } from '@ibkit/packet';
import type { Arrival } from '../../engine/arrival.js';
import type { Extent } from '../../memory/region.js';
import { ATOMIC_SIZE } from '../../work.js';

/** An atomic's value is big-endian on the wire, and in the host's order in memory. */
export const HostWord = struct({
  name: 'hostWord',
  size: ATOMIC_SIZE,
  fields: { value: uint(64, { littleEndian: true }) },
});

/** Carries out an atomic request. `then` gets what memory held, unless it could not be reached. */
export function executeAtomic(
  { info, bytes, headersAt, operand }: Arrival,
  { storage, offset }: Extent,
  then: (original: bigint | undefined) => void,
): void {
  const { swapOrAdd, compare } = AtomicEth.decode(bytes, headersAt);
  storage.read(offset, operand, 0, ATOMIC_SIZE, (ok) => {
    if (!ok) return then(undefined);
    const original = HostWord.get.value(operand);
    const adds = info!.operation === 'fetchAdd';
    if (!adds && original !== compare) return then(original);
    HostWord.set.value(operand, 0, adds ? BigInt.asUintN(64, original + swapOrAdd) : swapOrAdd);
    storage.write(offset, operand, 0, ATOMIC_SIZE, (ok) => then(ok ? original : undefined));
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
