import { checkFault, type Fault } from '@ibkit/fabric';
import { InputError } from '../input-error.js';
import { checksOf } from '../scenario/expectations.js';
import { forEntries } from '../scenario/located.js';
import type { Scenario } from '../scenario/scenario.js';
import { Subnet, type SubnetOptions } from '../subnet.js';
import { Traffic } from '../traffic/traffic.js';
import { watchHealth } from './health.js';
import { describeSubnet, judge, type RunReport } from './report.js';

/** How far a run has come. */
export interface Progress {
  readonly subnet: Subnet;
  /** From the end of bring-up on. */
  readonly traffic?: Traffic;
}

/** Some tens of milliseconds of work. */
const EVENTS_PER_STEP = 20_000;

/** Brings the scenario's subnet up and runs it to the end. Throws an `InputError` if it cannot start. */
export function runScenario(scenario: Scenario): RunReport {
  const steps = stepsOf(scenario);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** The same in short steps, the first before any traffic. A run that is given up keeps its capture. */
export function* stepsOf(scenario: Scenario): Generator<Progress, RunReport> {
  const subnet = new Subnet(scenario);
  try {
    return yield* run(subnet, scenario);
  } catch (error) {
    // A scenario that is refused has not run.
    if (error instanceof InputError) subnet.close({ discardCapture: true });
    throw error;
  } finally {
    subnet.close();
  }
}

/** `bringUp` in the same short steps. If it is given up, it too keeps its capture. */
export function* bringUpSteps(options: SubnetOptions): Generator<Progress, Subnet> {
  const subnet = new Subnet(options);
  let isUp = false;
  try {
    // The last step does no work, so that no signal goes unheard during it.
    for (let isIdle = false; !isIdle; yield { subnet })
      isIdle = subnet.fabric.clock.run({ maxEvents: EVENTS_PER_STEP });
    isUp = true;
    return subnet;
  } finally {
    if (!isUp) subnet.close();
  }
}

/** Sets the scenario's loss and faults going, with their times counted from now. */
export function applyFaults(subnet: Subnet, scenario: Scenario): void {
  const { loss = 0 } = scenario;
  if (!(loss >= 0 && loss <= 1)) throw new InputError(`the loss must be from 0 to 1, not ${loss}`);
  if (loss) subnet.applyFault({ kind: 'loss', chance: loss });
  forEntries(scenario, 'faults', (fault) => subnet.applyFault(fault));
}

function* run(subnet: Subnet, scenario: Scenario): Generator<Progress, RunReport> {
  const { fabric } = subnet;
  const { clock } = fabric;
  forEntries(scenario, 'faults', (fault) => checkFault(fabric, fault));
  const checks = forEntries(scenario, 'expect', (expectation, location) =>
    checksOf(expectation, scenario, fabric).map((check) => ({ ...check, location })),
  ).flat();
  while (!clock.run({ maxEvents: EVENTS_PER_STEP })) yield { subnet };

  const startNs = clock.now;
  const sizes = describeSubnet(subnet);
  const health = watchHealth(subnet);
  const traffic = new Traffic(fabric, subnet.hosts);
  forEntries(scenario, 'flows', (flows) => traffic.add(flows));
  yield { subnet, traffic };
  applyFaults(subnet, scenario);
  traffic.start();
  while (!clock.run({ maxEvents: EVENTS_PER_STEP })) yield { subnet, traffic };

  const outcome = { traffic: traffic.result(), ...health() };
  const [only, another] = outcome.traffic.groups;
  const workload = only &&
    !another && {
      pattern: only.pattern,
      operation: only.operation,
      size: only.size,
      count: only.count,
    };
  const { expectations, ...verdict } = judge(outcome, checks);
  return {
    ...verdict,
    seed: scenario.seed ?? 1,
    ...sizes,
    ...outcome,
    traffic: { ...workload, ...outcome.traffic },
    faults: (scenario.faults ?? []).map((fault) => faultEntry(fault, startNs)),
    expectations,
    packetHops: fabric.packetHops,
    virtualTimeNs: Math.round(clock.now),
    warnings: subnet.warnings,
  };
}

function faultEntry(
  { kind, node, port, afterNs = 0 }: Fault,
  startNs: number,
): RunReport['faults'][number] {
  return {
    timeNs: Math.round(startNs + afterNs),
    kind,
    node: typeof node === 'object' ? node.description : node,
    port: typeof port === 'object' ? port.number : port,
  };
}
