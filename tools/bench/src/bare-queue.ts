import { timed } from './measure.js';

/**
 * The peer of the emulator: a binary heap of times that does nothing but take the earliest and put
 * it back later. Returns the nanoseconds that one event takes.
 */
export function bareQueue(pending: number, events: number): number {
  const heap = Float64Array.from({ length: pending }, (_, i) => i);
  const elapsed = timed(() => {
    for (let event = 0; event < events; event++) {
      const time = heap[0]! + 1 + ((Math.imul(event, 0x9e3779b1) >>> 8) % (2 * pending));
      let hole = 0;
      for (let child = 1; child < pending; child = 2 * hole + 1) {
        if (child + 1 < pending && heap[child + 1]! < heap[child]!) child++;
        if (time <= heap[child]!) break;
        heap[hole] = heap[child]!;
        hole = child;
      }
      heap[hole] = time;
    }
  });
  return elapsed / events;
}
