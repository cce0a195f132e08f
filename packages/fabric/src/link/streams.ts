import type { Clock } from '../time/clock.js';
import type { Stream } from '../time/event-queue.js';

/** The events that links make, by kind. */
export interface LinkStreams {
  /** A packet's first bytes have crossed a switch. */
  readonly heads: Stream;
  /** A whole packet has reached a node. */
  readonly tails: Stream;
  /** A wire is free again. */
  readonly ends: Stream;
  /** Credit has reached a sender that waits for it. */
  readonly grants: Stream;
}

export function linkStreams(clock: Clock): LinkStreams {
  const [heads, tails, ends, grants] = [
    clock.stream(),
    clock.stream(),
    clock.stream(),
    clock.stream(),
  ];
  return { heads, tails, ends, grants };
}
