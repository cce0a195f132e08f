import { InputError } from '../input-error.js';
import { type Deadlock, deadlockNow } from '../run/health.js';
import type { Subnet } from '../subnet.js';
import type { TrafficOptions } from '../traffic/options.js';
import type { LiveStatus, LiveTrafficResult } from './requests.js';

/** Well within any head-of-queue lifetime that would clear a deadlock away. */
const DEADLOCK_CHECK_NS = 10e6;

/** Traffic that goes on while other things happen. */
export class LiveTraffic {
  state: LiveStatus['traffic'] = 'none';
  #result: Promise<LiveTrafficResult> | undefined;

  constructor(private readonly subnet: Subnet) {}

  start(options: TrafficOptions | readonly TrafficOptions[]): void {
    if ([options].flat().length === 0) throw new InputError('there are no flows to start');
    if (this.state === 'running') throw new InputError('traffic is running already');
    const { fabric } = this.subnet;
    let settle: ((result: LiveTrafficResult) => void) | undefined;
    const end = (deadlock?: Deadlock): void => {
      if (!settle) return;
      check.stop();
      this.state = 'ended';
      settle({ ...resultSoFar(), deadlock });
      settle = undefined;
    };
    // Flows in a credit loop may never end, so it is reported at once.
    const check = fabric.clock.timer(() => {
      const deadlock = deadlockNow(fabric);
      if (deadlock) end(deadlock);
      else check.start(DEADLOCK_CHECK_NS);
    });
    const resultSoFar = this.subnet.startTraffic(options, end);
    check.start(DEADLOCK_CHECK_NS);
    this.state = 'running';
    this.#result = new Promise((resolve) => {
      settle = resolve;
    });
  }

  result(): Promise<LiveTrafficResult> {
    if (!this.#result) throw new InputError('no traffic has been started');
    return this.#result;
  }
}
