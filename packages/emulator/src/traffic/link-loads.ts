import { type Fabric, gigabitsPerSecond, type Port } from '@ibkit/fabric';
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
  const busiest = (): { port: Port; bytes: number; busyNs: number }[] => {
    const found: ReturnType<typeof busiest> = [];
    for (const [i, port] of ports.entries()) {
      const bytes = port.counters.transmittedBytes - before[i]!;
      const busyNs = (8 * bytes) / gigabitsPerSecond(port.rate);
      if (busyNs <= (found[BUSIEST - 1]?.busyNs ?? 0)) continue;
      found.push({ port, bytes, busyNs });
      found.sort((a, b) => b.busyNs - a.busyNs).splice(BUSIEST);
    }
    return found;
  };
  return (durationNs) =>
    busiest().map(({ port, bytes, busyNs }) => ({
      from: nameOf(port),
      to: nameOf(port.peer!),
      rate: `${port.rate.width}x${port.rate.speed}`,
      bytes,
      utilization: busyNs / durationNs,
    }));
}
