import type { Fabric } from '@ibkit/fabric';
import type { Adapter } from '@ibkit/hca';
import { InputError } from '../input-error.js';
import { concurrencyFor } from './concurrency.js';
import { Flow, type Host, type Tally } from './flow.js';
import { Histogram } from './histogram.js';
import { type LinkLoad, watchLinks } from './link-loads.js';
import { type TrafficOptions, workloadOf } from './options.js';
import { planFlows } from './patterns.js';
import { Payload } from './payload.js';

/** From posting a request to its completion, in virtual nanoseconds, to within 0.1%. */
export interface Latencies {
  readonly p50: number;
  readonly p90: number;
  readonly p99: number;
  readonly max: number;
}

/** What traffic did. Requests are those of send queues. */
export interface TrafficResult {
  readonly flows: number;
  readonly posted: number;
  /** Requests that ended in success. */
  readonly completed: number;
  /** Requests that ended in an error. */
  readonly failed: number;
  /** Those, counted by their completion status. */
  readonly errors: Readonly<Record<string, number>>;
  /** Bytes that were compared in the receivers' memory, and were right. */
  readonly verifiedBytes: number;
  /** Messages whose bytes there were wrong. */
  readonly corrupted: number;
  /** Request packets that were sent again. */
  readonly retransmits: number;
  /** Packets that ports, switches and adapters threw away. */
  readonly dropped: number;
  readonly packetHops: number;
  /** From the first request to the last completion. */
  readonly durationNs: number;
  /** Of verified bytes, over all flows. */
  readonly throughputGbps: number;
  readonly latencyNs: Latencies;
  readonly busiestLinks: readonly LinkLoad[];
}

export function runTraffic(
  fabric: Fabric,
  adapters: readonly Adapter[],
  options: TrafficOptions,
): TrafficResult {
  const finish = startTraffic(fabric, adapters, options, () => {});
  fabric.clock.run();
  return finish();
}

/**
 * Posts the first requests; the rest follows as the clock runs. `onEnd` hears of the last flow's end.
 * The returned function frees what the traffic held, and gives its result.
 */
export function startTraffic(
  fabric: Fabric,
  adapters: readonly Adapter[],
  options: TrafficOptions,
  onEnd: () => void,
): () => TrafficResult {
  const { clock, random } = fabric;
  const workload = workloadOf(options);
  if (workload.pattern !== 'none' && adapters.length < 2) {
    throw new InputError(
      `traffic needs two active hosts, but this fabric has ${adapters.length}; it can run with none`,
    );
  }
  const plan = planFlows(workload.pattern, adapters.length, random);
  const { flowsAtOnce, window } = concurrencyFor(plan, workload);
  const payload = new Payload(plan.senders.length > 0 ? workload.size : 0, random);
  const hosts = adapters.map((adapter): Host => {
    const domain = adapter.createProtectionDomain();
    return { domain, source: domain.registerMemory(payload.bytes, ['remoteRead']) };
  });
  const startNs = clock.now;
  const before = totals(fabric, adapters);
  const busiestLinks = watchLinks(fabric);
  const tally: Tally = {
    posted: 0,
    completed: 0,
    failed: 0,
    corrupted: 0,
    verifiedBytes: 0,
    lastCompletionNs: startNs,
    errors: {},
    latencies: new Histogram(),
  };

  const context = { clock, workload, window, payload, tally };
  let flowsLeft = plan.senders.length * plan.flowsPerSender;
  if (flowsLeft === 0) clock.after(0, onEnd);
  for (const sender of plan.senders) {
    let started = 0;
    const startNext = (): void => {
      if (started === plan.flowsPerSender) return;
      new Flow(context, hosts[sender]!, hosts[plan.receiver(sender, started++)]!, () =>
        --flowsLeft === 0 ? onEnd() : startNext(),
      ).start();
    };
    for (let flow = 0; flow < flowsAtOnce; flow++) startNext();
  }
  return () => {
    for (const { source } of hosts) source.deregister();

    const after = totals(fabric, adapters);
    const durationNs = tally.lastCompletionNs - startNs;
    const latency = (percent: number): number => Math.round(tally.latencies.percentile(percent));
    return {
      flows: plan.senders.length * plan.flowsPerSender,
      posted: tally.posted,
      completed: tally.completed,
      failed: tally.failed,
      errors: tally.errors,
      verifiedBytes: tally.verifiedBytes,
      corrupted: tally.corrupted,
      retransmits: after.retransmits - before.retransmits,
      dropped: after.dropped - before.dropped,
      packetHops: after.packetHops - before.packetHops,
      durationNs: Math.round(durationNs),
      throughputGbps: durationNs > 0 ? (8 * tally.verifiedBytes) / durationNs : 0,
      latencyNs: { p50: latency(50), p90: latency(90), p99: latency(99), max: latency(100) },
      busiestLinks: busiestLinks(durationNs),
    };
  };
}

function totals(
  fabric: Fabric,
  adapters: readonly Adapter[],
): Pick<TrafficResult, 'retransmits' | 'dropped' | 'packetHops'> {
  let [retransmits, dropped] = [0, 0];
  for (const { counters } of adapters) {
    retransmits += counters.retransmits;
    dropped += counters.droppedPackets;
  }
  for (const { counters } of fabric.links.flat()) {
    dropped += counters.transmitDiscards + counters.relayErrors + counters.bufferOverruns;
    dropped += counters.receiveErrors + counters.remotePhysicalErrors;
  }
  return { retransmits, dropped, packetHops: fabric.packetHops };
}
