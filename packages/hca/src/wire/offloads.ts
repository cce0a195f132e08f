import { Ethernet, fillChecksums, segmentTcp } from '@ibkit/packet';
import { CompletionSyndrome } from '@ibkit/prm';
import type { Offloads } from '../common/work.js';

/** The most that one WQE may hold, and the longest frame that may leave. */
export const MAX_LSO_SIZE: number = 2 ** 18;
const MAX_FRAME_SIZE = 10_000;

/** The Ethernet frames that leave for one WQE, or the syndrome of why none does. */
export function applyOffloads(
  whole: Uint8Array,
  { mss, ...checksums }: Offloads,
): Uint8Array[] | number {
  const frames: Uint8Array[] = [];
  for (const frame of mss ? segmentTcp(whole, mss) : [whole]) {
    if (frame.length < Ethernet.size || frame.length > MAX_FRAME_SIZE)
      return CompletionSyndrome.localLength;
    fillChecksums(frame, checksums);
    frames.push(frame);
  }
  return frames.length > 0 ? frames : CompletionSyndrome.localQpOperation;
}
