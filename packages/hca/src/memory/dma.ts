import type { Extent } from './keys.js';

/** A part of a message, which lies in a list of extents. */
export interface Slice {
  readonly extents: readonly Extent[];
  /** Where in the message it starts. */
  readonly start: number;
  readonly length: number;
}

/** Gathers a slice into a packet, or scatters it from one. */
export function transfer(
  direction: 'read' | 'write',
  { extents, start, length }: Slice,
  packet: Uint8Array,
  at: number,
  done: (ok: boolean) => void,
): void {
  let unfinished = 1;
  let allOk = true;
  const finish = (ok: boolean): void => {
    allOk &&= ok;
    if (--unfinished === 0) done(allOk);
  };
  let skip = start;
  let moved = 0;
  for (let i = 0; moved < length; i++) {
    const { region, offset, length: room } = extents[i]!;
    const count = Math.min(room - skip, length - moved);
    if (count > 0) {
      unfinished++;
      region[direction](offset + skip, packet, at + moved, count, finish);
      moved += count;
    }
    skip = Math.max(0, skip - room);
  }
  finish(true);
}
