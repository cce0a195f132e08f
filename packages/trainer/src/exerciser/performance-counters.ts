import type { Clock } from '@ibkit/fabric';
import { Lrh, parseFrame } from '@ibkit/packet';
import { integer } from '../conversions.js';
import { fail } from '../error.js';
import { PERFORMANCE, type PerformanceProperties } from '../properties/readings.js';

const ALL_LANES = 0xffff;

interface Counter {
  readonly lanes: { Rx: number; Tx: number };
  amounts: PerformanceProperties | undefined;
  sinceNs: number;
}

/** The two counters, each with its own choice of lanes in each direction. */
export class PerformanceCounters {
  readonly #counters: Counter[] = [0, 1].map(() => ({
    lanes: { Rx: ALL_LANES, Tx: ALL_LANES },
    amounts: undefined,
    sinceNs: 0,
  }));

  constructor(private readonly clock: Clock) {}

  get isStarted(): boolean {
    return this.#counters[0]!.amounts !== undefined;
  }

  select(index: number, rxLanes: number, txLanes: number): void {
    Object.assign(this.#counter(index).lanes, {
      Rx: integer('rxMask', rxLanes, 0, ALL_LANES),
      Tx: integer('txMask', txLanes, 0, ALL_LANES),
    });
  }

  start(): void {
    for (const counter of this.#counters) this.#restart(counter);
  }

  read(index: number): PerformanceProperties {
    const counter = this.#counter(index);
    const amounts =
      counter.amounts ?? fail('E_STATE', 'call PerformanceStart before PerformanceRead');
    amounts.ElapsedNs = Math.round(this.clock.now) - Math.round(counter.sinceNs);
    this.#restart(counter);
    return amounts;
  }

  packet(direction: 'Rx' | 'Tx', bytes: Uint8Array, isBad: boolean): void {
    let payload: number | undefined;
    for (const amounts of this.#counting(
      direction,
      bytes.length < Lrh.size ? 0 : Lrh.get.vl(bytes),
    )) {
      amounts[`${direction}${isBad ? 'Bad' : 'Good'}Packets`]++;
      if (isBad) continue;
      payload ??= parseFrame(bytes, { assumeRd: true })!.payload?.length ?? 0;
      amounts[`${direction}Bytes`] += bytes.length;
      amounts[`${direction}PayloadBytes`] += payload;
    }
  }

  linkPacket(direction: 'Rx' | 'Tx', vl: number): void {
    for (const amounts of this.#counting(direction, vl)) amounts[`${direction}LinkPackets`]++;
  }

  #counting(direction: 'Rx' | 'Tx', vl: number): PerformanceProperties[] {
    return this.#counters.flatMap(({ lanes, amounts }) =>
      amounts && lanes[direction] & (1 << vl) ? amounts : [],
    );
  }

  #counter(index: number): Counter {
    return this.#counters[integer('counter', index, 0, this.#counters.length - 1)]!;
  }

  #restart(counter: Counter): void {
    counter.amounts = PERFORMANCE.defaults();
    counter.sinceNs = this.clock.now;
  }
}
