import { type Fabric, gigabitsPerSecond } from '@ibkit/fabric';
import { nameOf, type PortName } from '../port-name.js';

/** What one direction of a link carried. */
export interface LinkLoad {
  /** The port that sent. */
  readonly from: PortName;
  /** The port that received. */
  readonly to: PortName;
  /** Such as `4xEDR`. */
  readonly rate: string;
  /** Headers and CRCs included. */
  readonly bytes: number;
  /** The share of the run for which it was busy with those bytes, from 0 to 1. */
  readonly utilization: number;
}

const BUSIEST = 5;

/** Notes the counters now; the returned function gives the links that have been busiest since. */
export function watchLinks(fabric: Fabric): (durationNs: number) => LinkLoad[] {
  const ports = fabric.links.flat();
  const before = ports.map(({ counters }) => counters.transmittedBytes);
  return (durationNs) =>
    ports
      .map((port, i) => {
        const bytes = port.counters.transmittedBytes - before[i]!;
        return { port, bytes, busyNs: (8 * bytes) / gigabitsPerSecond(port.rate) };
      })
      .filter(({ bytes }) => bytes > 0)
      .sort((a, b) => b.busyNs - a.busyNs)
      .slice(0, BUSIEST)
      .map(({ port, bytes, busyNs }) => ({
        from: nameOf(port),
        to: nameOf(port.peer!),
        rate: `${port.rate.width}x${port.rate.speed}`,
        bytes,
        utilization: busyNs / durationNs,
      }));
}
