import type { Fault, NodeKind } from '@ibkit/fabric';
import { describePort } from '../port-name.js';
import { type Check, describeBounds, isWithin, type Outcome } from '../scenario/expectations.js';
import type { Subnet } from '../subnet.js';
import type { Workload } from '../traffic/options.js';
import type { FlowFailure, TrafficResult } from '../traffic/results.js';
import type { FabricHealth } from './health.js';

/** How one expected figure turned out. */
export interface ExpectationResult {
  /** `FILE:LINE`, or its place in the scenario. */
  readonly location: string;
  /** The figure, in words. */
  readonly what: string;
  /** Such as `1 or more`. */
  readonly expected: string;
  /** The figure. */
  readonly found: number;
  /** Whether that is what was expected. */
  readonly met: boolean;
}

/** What a run did: what `ibkit run --json` prints. */
export interface RunReport extends FabricHealth {
  /** There are no `problems`. */
  readonly passed: boolean;
  /** Each reason why the run failed, in one line. */
  readonly problems: readonly string[];
  /** The same scenario and seed give the same run. */
  readonly seed: number;
  /** `hosts` counts adapter nodes, and `links` cables. */
  readonly topology: Readonly<Record<'switches' | 'hosts' | 'routers' | 'links', number>>;
  /** At the end of bring-up. */
  readonly subnet: Readonly<Record<'lids' | 'activeLinks' | 'smps' | 'bringUpNs', number>>;
  /** With the workload, if there is only one. */
  readonly traffic: Partial<Workload> & TrafficResult;
  /** The scenario's, each with the time of the fabric's clock at which it struck. */
  readonly faults: readonly {
    readonly timeNs: number;
    readonly kind: Fault['kind'];
    readonly node?: string | undefined;
    readonly port?: number | undefined;
  }[];
  /** One for each figure that the scenario expects. */
  readonly expectations: readonly ExpectationResult[];
  /** Link crossings, bring-up included. */
  readonly packetHops: number;
  /** The time at the end. */
  readonly virtualTimeNs: number;
  /** As in `Subnet`. */
  readonly warnings: readonly string[];
}

export type LocatedCheck = Check & { readonly location: string };

export function describeSubnet({ fabric, sweep }: Subnet): Pick<RunReport, 'topology' | 'subnet'> {
  const { lids, activeLinks, smps, durationNs } = sweep;
  const count = (kind: NodeKind): number =>
    fabric.nodes.filter(({ spec }) => spec.kind === kind).length;
  return {
    topology: {
      switches: count('switch'),
      hosts: count('adapter'),
      routers: count('router'),
      links: fabric.links.length,
    },
    subnet: { lids, activeLinks, smps, bringUpNs: Math.round(durationNs) },
  };
}

export function judge(
  outcome: Outcome,
  checks: readonly LocatedCheck[],
): Pick<RunReport, 'passed' | 'problems' | 'expectations'> {
  const { posted, completed, failed, corrupted, failures } = outcome.traffic;
  const expectations = checks.map(({ location, what, bounds, measure }) => {
    const found = measure(outcome);
    return {
      location,
      what,
      expected: describeBounds(bounds),
      found,
      met: isWithin(found, bounds),
    };
  });
  const unexpected = failures.filter(
    (failure) => !checks.some(({ excuses }) => excuses?.(failure)),
  );
  const isStall = checks.some(({ excusesStall }) => excusesStall);
  const problems = [
    ...describeFailures(unexpected),
    corrupted > 0 && `${corrupted} of the messages arrived with wrong bytes`,
    !isStall && outcome.deadlock !== undefined && 'the fabric deadlocked on credits',
    !isStall &&
      posted > completed + failed &&
      `${posted - completed - failed} of the requests never ended`,
    ...expectations.map(
      ({ location, what, expected, found, met }) =>
        !met && `${location}: ${what}: expected ${expected}, found ${found}`,
    ),
  ].filter((problem) => problem !== false);
  return { passed: problems.length === 0, problems, expectations };
}

/** A line for each status. */
function describeFailures(failures: readonly FlowFailure[]): string[] {
  return [...new Set(failures.map(({ status }) => status))].map((status) => {
    const [{ requester, responder }, ...others] = failures.filter(
      (failure) => failure.status === status,
    ) as [FlowFailure];
    const more = others.length > 0 ? `, and so did ${others.length} more` : '';
    return `the flow of ${describePort(requester)} with ${describePort(responder)} ended with ${status}${more}`;
  });
}
