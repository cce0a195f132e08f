import { MANAGEMENT_VL } from '@ibkit/packet';
import type { Context } from './context.js';

export const MOST_CREDITS = 2048;

/** Decides how many blocks each lane's sender may have on their way. */
export class CreditControl {
  readonly #capacities: number[] = Array(MANAGEMENT_VL).fill(MOST_CREDITS);
  readonly #granted: number[] = Array(MANAGEMENT_VL).fill(-1);

  /** `room` gives the blocks that the receiver can still take on a lane. */
  constructor(
    private readonly context: Context,
    private readonly room: (vl: number) => number,
  ) {}

  granted(vl: number): number {
    return vl === MANAGEMENT_VL ? Infinity : this.#granted[vl]!;
  }

  setCapacity(vl: number, blocks: number): void {
    this.#capacities[vl] = blocks;
    this.update();
  }

  /** A packet has come in. Letting its frame go will carry the new limit to the sender. */
  arrived(vl: number, blocks: number): void {
    if (vl === MANAGEMENT_VL) return;
    // Lanes share the memory, but one cannot take back what another has granted.
    const promised = Math.min(this.#granted[vl]! - blocks, this.#capacities[vl]!);
    this.#granted[vl] = Math.max(promised, this.#wanted(vl));
    this.context.probe.advertiseNext(vl, this.#granted[vl]);
    this.context.counters.linkPacket('Tx', vl);
  }

  /** Room has been freed, and senders may hear of it. */
  freed(): void {
    for (let vl = 0; vl < this.context.port.dataVls; vl++) {
      if (this.#wanted(vl) > this.#granted[vl]!) this.#grant(vl);
    }
  }

  /** A setting has changed, which may also take credit away. */
  update(): void {
    for (let vl = 0; vl < MANAGEMENT_VL; vl++)
      if (this.#wanted(vl) !== this.#granted[vl]) this.#grant(vl);
  }

  /** Leaves the port's credits to the next exerciser, whatever room is freed from now on. */
  close(): void {
    this.#granted.fill(Infinity);
  }

  /** The link has started afresh. */
  restart(): void {
    this.#granted.fill(-1);
    this.update();
  }

  #wanted(vl: number): number {
    return Math.max(0, Math.min(this.#capacities[vl]!, this.room(vl)));
  }

  #grant(vl: number): void {
    const { port, counters } = this.context;
    this.#granted[vl] = this.#wanted(vl);
    port.overrideCredits(vl, this.#granted[vl]);
    if (port.state !== 'down' && vl < port.dataVls) counters.linkPacket('Tx', vl);
  }
}
