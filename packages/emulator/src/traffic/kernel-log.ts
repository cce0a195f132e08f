// The lines are those of Linux's mlx5 and mthca drivers, which people know and `ibkit decode` reads.
import type { Adapter } from '@ibkit/hca';

const hex = (bytes: Uint8Array, groups: RegExp): string =>
  Buffer.from(bytes).toString('hex').match(groups)!.join(' ');

const MESSAGES: Record<Adapter['family'], (cqe: Uint8Array) => string[]> = {
  mlx5: (cqe) => [
    'infiniband mlx5_0: dump_cqe:272:(pid 0): dump error cqe',
    ...[0, 16, 32, 48].map(
      (at) => `${at.toString(16).padStart(8, '0')}: ${hex(cqe.subarray(at, at + 16), /../g)}`,
    ),
  ],
  arbel: (cqe) => [`ib_mthca 0000:01:00.0: CQE contents ${hex(cqe, /.{8}/g)}`],
};

/** What `dmesg` would show of an error completion. */
export function kernelLog({ family }: Adapter, cqe: Uint8Array, timeNs: number): string[] {
  const stamp = `[${(timeNs / 1e9).toFixed(6).padStart(12)}]`;
  return MESSAGES[family](cqe).map((message) => `${stamp} ${message}`);
}
