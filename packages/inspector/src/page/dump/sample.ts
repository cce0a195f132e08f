import { CompletionSyndrome, mlx5 } from '@ibkit/prm';
import { hexOf } from '../ui/format.js';

/** A made-up kernel log: a write with a bad key, and the requests that were flushed after it. */
export function sampleLog(): string {
  const cqe = mlx5.ErrorCqe.encode({
    syndrome: CompletionSyndrome.remoteAccess,
    vendorSyndrome: 0x88,
    wqeOpcode: mlx5.WqeOpcode.write,
    qpn: 0x1a7,
    wqeCounter: 42,
    opcode: mlx5.CqeOpcode.requesterError,
  });
  const rows = hexOf(cqe).match(/.{32}/g)!;
  return [
    '[ 5021.118204] mlx5_0:dump_cqe:278:(pid 3114): dump error cqe',
    ...rows.map((row, i) => `[ 5021.11821${i}] ${row.match(/.{8}/g)!.join(' ')}`),
    ...[1, 2].map(
      () => 'NCCL WARN NET/IB : Got completion with error 5, opcode 0, len 0, vendor err 249',
    ),
    '',
  ].join('\n');
}
