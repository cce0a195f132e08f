import type { Fabric } from '@ibkit/fabric';
import type { Adapter } from '@ibkit/hca';
import { hostNamed } from '../hosts.js';
import { InputError } from '../input-error.js';
import { concurrencyFor } from './concurrency.js';
import { Flow, type FlowContext, type Host } from './flow.js';
import { type TrafficOptions, type Workload, workloadOf } from './options.js';
import { type FlowPlan, planFlows } from './patterns.js';
import { Payload } from './payload.js';
import type { GroupResult } from './results.js';
import { Tally } from './tally.js';

/** The flows of one `TrafficOptions`. Making one checks it, and sends nothing. */
export class Group {
  readonly #workload: Workload;
  readonly #plan: FlowPlan;
  readonly #concurrency;
  readonly #lids: number[];
  readonly #tally: Tally;

  constructor(
    private readonly fabric: Fabric,
    private readonly adapters: readonly Adapter[],
    private readonly options: TrafficOptions,
    total: Tally,
  ) {
    const workload = workloadOf(options);
    if (workload.pattern !== 'none' && adapters.length < 2) {
      throw new InputError(
        `traffic needs two active hosts, but this fabric has ${adapters.length}; only the pattern "none" needs fewer`,
      );
    }
    const [from, to] = [options.from, options.to].map((name) =>
      name === undefined ? undefined : adapters.indexOf(hostNamed(fabric, adapters, name)),
    );
    // Its packets would cross no link and take no time, so it would have no rate.
    if (from !== undefined && from === to)
      throw new InputError(
        `a flow joins two hosts, but this one goes from "${options.from}" to itself`,
      );
    this.#workload = workload;
    this.#plan = planFlows(workload.pattern, adapters.length, fabric.random, { from, to });
    this.#concurrency = concurrencyFor(this.#plan, workload);
    this.#lids = adapters.map(({ port }) => port.lid);
    this.#tally = new Tally(total);
    this.#tally.plan(this.#flows);
  }

  get messages(): number {
    return this.#flows * this.#workload.count;
  }

  get #flows(): number {
    return this.#plan.senders.length * this.#plan.flowsPerSender;
  }

  /** Posts the first requests, now or when they are due. The rest follows as the clock runs. */
  start(fail: FlowContext['fail'], onEnd: () => void): void {
    const { afterNs = 0 } = this.options;
    if (this.#flows === 0) this.fabric.clock.after(0, onEnd);
    else if (afterNs > 0) this.fabric.clock.after(afterNs, () => this.#begin(fail, onEnd));
    else this.#begin(fail, onEnd);
  }

  result(): GroupResult {
    const { name, from, to } = this.options;
    return { name, from, to, ...this.#workload, ...this.#tally.counts() };
  }

  #begin(fail: FlowContext['fail'], onEnd: () => void): void {
    const { clock, random } = this.fabric;
    const { mistake, sl, mtu, pKeyIndex, timeout, retryCount, rnrRetryCount } = this.options;
    const { flowsAtOnce, window } = this.#concurrency;
    const [plan, workload, tally] = [this.#plan, this.#workload, this.#tally];
    const payload = new Payload(workload.size, random);
    const connection = { sl, mtu, pKeyIndex, timeout, retryCount, rnrRetryCount };
    const context = { clock, workload, connection, mistake, window, payload, tally, fail };

    const hosts = new Map<number, Host>();
    const host = (index: number): Host => {
      if (!hosts.has(index)) {
        const domain = this.adapters[index]!.createProtectionDomain();
        const source = domain.registerMemory(payload.bytes, ['remoteRead']);
        hosts.set(index, { domain, source, lid: this.#lids[index]! });
      }
      return hosts.get(index)!;
    };
    const end = (): void => {
      for (const { source } of hosts.values()) source.deregister();
      onEnd();
    };

    let left = this.#flows;
    for (const sender of plan.senders) {
      let started = 0;
      const startNext = (): void => {
        if (started === plan.flowsPerSender) return;
        const receiver = host(plan.receiver(sender, started++));
        new Flow(context, host(sender), receiver, () =>
          --left === 0 ? end() : startNext(),
        ).start();
      };
      for (let flow = 0; flow < flowsAtOnce; flow++) startNext();
    }
  }
}
