// Where things lie in the memory of mlx5 rings, as driver and adapter agree when they make them.
import { mlx5 } from '@ibkit/prm';

/** Every WQE segment has this size. */
export const SEGMENT_SIZE: number = mlx5.DataSegment.size;

/** WQE counters have 16 bits. */
export const COUNTER_MASK = 0xffff;

/** The receive ring, the send ring, then the doorbell record. Counts are powers of two. */
export interface QpGeometry {
  readonly receiveEntries: number;
  readonly receiveStride: number;
  readonly sendAt: number;
  readonly sendBlocks: number;
  readonly doorbellAt: number;
  readonly size: number;
}

/** The ring, then the doorbell record. */
export interface CqGeometry {
  readonly entries: number;
  readonly doorbellAt: number;
  readonly size: number;
}

function powerOfTwoFrom(least: number): number {
  return 2 ** (32 - Math.clz32(Math.max(least, 1) - 1));
}

export function blocksOf(segments: number): number {
  return Math.ceil((segments * SEGMENT_SIZE) / mlx5.BLOCK_SIZE);
}

export function qpGeometry(
  sendDepth: number,
  receiveDepth: number,
  maxSegments: number,
): QpGeometry {
  const receiveEntries = powerOfTwoFrom(receiveDepth);
  const receiveStride = powerOfTwoFrom(maxSegments) * SEGMENT_SIZE;
  const sendAt = Math.max(receiveEntries * receiveStride, mlx5.BLOCK_SIZE);
  const controlAndAddress = 2;
  const sendBlocks = powerOfTwoFrom(sendDepth * blocksOf(controlAndAddress + maxSegments));
  const doorbellAt = sendAt + sendBlocks * mlx5.BLOCK_SIZE;
  const size = doorbellAt + mlx5.QpDoorbellRecord.size;
  return { receiveEntries, receiveStride, sendAt, sendBlocks, doorbellAt, size };
}

export function cqGeometry(depth: number): CqGeometry {
  const entries = powerOfTwoFrom(depth);
  const doorbellAt = entries * mlx5.Cqe.size;
  return { entries, doorbellAt, size: doorbellAt + mlx5.CqDoorbellRecord.size };
}

/** The offset of the segment that is `segment` segments into the WQE at block `index`. */
export function sendOffset({ sendAt, sendBlocks }: QpGeometry, index: number, segment = 0): number {
  return (
    sendAt + ((index * mlx5.BLOCK_SIZE + segment * SEGMENT_SIZE) % (sendBlocks * mlx5.BLOCK_SIZE))
  );
}

export function receiveOffset(
  { receiveEntries, receiveStride }: QpGeometry,
  index: number,
): number {
  return (index % receiveEntries) * receiveStride;
}

export function cqeOffset({ entries }: CqGeometry, count: number): number {
  return (count % entries) * mlx5.Cqe.size;
}

/** The owner bit that marks the `count`th CQE as written: it flips with each lap. */
export function ownerBit({ entries }: CqGeometry, count: number): number {
  return Math.floor(count / entries) % 2;
}
