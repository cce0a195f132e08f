import type { Fabric } from '@ibkit/fabric';
import { nameOf, type PortName, rateOf } from './port-name.js';

/** What one direction of a link carried. */
export interface LinkLoad {
  /** The port that sent. */
  readonly from: PortName;
  /** The port that received. */
  readonly to: PortName;
  /** Such as `4xEDR`: the link's rate when the traffic ended. */
  readonly rate: string;
  /** Headers and CRCs included. */
  readonly bytes: number;
  /** The share of the traffic's time for which the link was busy with those bytes, from 0 to 1. */
  readonly utilization: number;
}

const BUSIEST = 5;

/** Notes the ports' counts now; the returned function gives the links that have been busiest since. */
export function watchLinks({ nodes, links, clock }: Fabric): () => LinkLoad[] {
  const startNs = clock.now;
  // A fault may add or move a cable meanwhile.
  const spare = nodes.flatMap(({ ports }) => ports.filter(({ peer }) => !peer));
  const ports = [...links.flat(), ...spare];
  const peersBefore = ports.map(({ peer }) => peer);
  const bytesBefore = Float64Array.from(ports, ({ counters }) => counters.transmittedBytes);
  const busyBefore = Float64Array.from(ports, ({ busyNs }) => busyNs);
  return () => {
    const busiest: LinkLoad[] = [];
    for (const [i, port] of ports.entries()) {
      const peer = port.peer ?? peersBefore[i];
      const utilization = Math.min(1, (port.busyNs - busyBefore[i]!) / (clock.now - startNs));
      // Links that carried the same must stay in the topology's order, whatever the rounding.
      const isBusier = (other = 0): boolean => utilization > other + 1e-9;
      if (!peer || !isBusier(busiest[BUSIEST - 1]?.utilization)) continue;
      const place = busiest.findIndex((other) => isBusier(other.utilization));
      busiest.splice(place < 0 ? busiest.length : place, 0, {
        from: nameOf(port),
        to: nameOf(peer),
        rate: rateOf(port),
        bytes: port.counters.transmittedBytes - bytesBefore[i]!,
        utilization,
      });
      busiest.splice(BUSIEST);
    }
    return busiest;
  };
}
