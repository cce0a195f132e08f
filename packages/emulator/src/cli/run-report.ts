import type { NodeKind } from '@ibkit/fabric';
import type { Subnet } from '../subnet.js';
import type { Workload } from '../traffic/options.js';
import type { TrafficResult } from '../traffic/run-traffic.js';

/** What `ibkit run --json` prints, and the summary is made from. */
export interface RunReport {
  readonly seed: number;
  readonly topology: { switches: number; hosts: number; routers: number; links: number };
  readonly subnet: { lids: number; activeLinks: number; smps: number; bringUpNs: number };
  readonly traffic: Workload & TrafficResult;
  readonly packetHops: number;
  readonly virtualTimeNs: number;
  readonly warnings: readonly string[];
}

export function reportOf(
  subnet: Subnet,
  seed: number,
  workload: Workload,
  traffic: TrafficResult,
): RunReport {
  const { nodes, links, packetHops, clock } = subnet.fabric;
  const { lids, activeLinks, smps, durationNs } = subnet.sweep;
  const count = (kind: NodeKind): number => nodes.filter(({ spec }) => spec.kind === kind).length;
  return {
    seed,
    topology: {
      switches: count('switch'),
      hosts: count('adapter'),
      routers: count('router'),
      links: links.length,
    },
    subnet: { lids, activeLinks, smps, bringUpNs: Math.round(durationNs) },
    traffic: { ...workload, ...traffic },
    packetHops,
    virtualTimeNs: Math.round(clock.now),
    warnings: subnet.warnings,
  };
}
