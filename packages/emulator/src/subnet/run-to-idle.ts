import type { Clock } from '@ibkit/fabric';
import { type Adapter, VerbsError } from '@ibkit/hca';

/** As long as a wait for a completion. */
const LONGEST_RNR_NS = 60e9;
const EVENTS_PER_LOOK = 20_000;

/** With an `rnrRetryCount` of 7 and no receive, the clock would never stop, and no test runner could stop it. */
export function runToIdle(clock: Clock, adapters: readonly Adapter[]): void {
  const total = (name: 'completions' | 'rnrNaks'): number =>
    adapters.reduce((sum, { counters }) => sum + counters[name], 0);
  let [completions, naks, sinceNs] = [total('completions'), total('rnrNaks'), clock.now];
  while (!clock.run({ maxEvents: EVENTS_PER_LOOK })) {
    const isStuck = total('rnrNaks') > naks && total('completions') === completions;
    [completions, naks] = [total('completions'), total('rnrNaks')];
    if (!isStuck) sinceNs = clock.now;
    if (clock.now - sinceNs < LONGEST_RNR_NS) continue;
    const { node } = adapters.reduce((a, b) => (b.counters.rnrNaks > a.counters.rnrNaks ? b : a));
    throw new VerbsError(
      'ETIMEDOUT',
      `after ${LONGEST_RNR_NS / 1e9} s of RNR NAKs, "${node.description}" still retries a message that finds no receive`,
    );
  }
}
