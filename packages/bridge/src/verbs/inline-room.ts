// libmlx5 rounds a send WQE up to whole blocks, and grants what is left over as inline room. Programs
// rely on that without asking.
import type { Value } from '@ibkit/codec';
import type { QueuePairType } from '@ibkit/hca';
import { type QpCap, WrOpcode } from './abi.js';

/** Sizes in an mlx5 WQE. `window` is the segments of a bind or an invalidation. */
const Bytes = { block: 64, segment: 16, datagram: 48, window: 176, inlineHeader: 4 };

/** The bytes of a WQE that come before its data, for the largest of the operations. */
function headerBytes(type: QueuePairType, operations: number): number {
  const has = (...names: (keyof typeof WrOpcode)[]): boolean =>
    names.some((name) => operations & (1 << WrOpcode[name]));
  const control = Bytes.segment;
  if (type === 'ud') return control + Bytes.datagram;
  if (has('bindWindow', 'localInvalidate')) return control + Bytes.window;
  if (has('compareSwap', 'fetchAdd')) return control + 2 * Bytes.segment;
  return has('write', 'writeWithImmediate', 'read') ? control + Bytes.segment : control;
}

/** The `max_inline_data` that libmlx5 grants. `operations` has a bit for each `WrOpcode` in use. */
export function inlineRoom(
  type: QueuePairType,
  operations: number,
  { maxSendSge, maxInlineData }: Value<typeof QpCap>,
): number {
  const header = headerBytes(type, operations);
  const data = Math.max(maxSendSge * Bytes.segment, Bytes.inlineHeader + maxInlineData);
  return Math.ceil((header + data) / Bytes.block) * Bytes.block - header - Bytes.inlineHeader;
}
