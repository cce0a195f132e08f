import { PortInfo } from '@ibkit/mad';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import type { KnownPort } from '../subnet/known.js';

/** Hands out LIDs, and remembers them, so that a port that comes back has its old address. */
export class LidBook {
  /** By node GUID and port number. */
  readonly #given = new Map<bigint, number[]>();
  readonly #taken = new Uint8Array(MAX_UNICAST_LID + 1);

  constructor(private readonly lmc: number) {}

  /**
   * A new port keeps the LID it has if that is free, so that a capture of an emulated cluster shows
   * the real cluster's addresses.
   *
   * @returns The highest LID in use. Ports for which none is left keep 0.
   */
  assign(ports: readonly KnownPort[]): number {
    for (const port of ports) {
      port.lmc = port.node.kind === 'switch' ? 0 : this.lmc;
      port.lid = this.#given.get(port.node.guid)?.[port.number] ?? 0;
      if (!port.lid) this.#tryToGive(port, PortInfo.get.lid(port.info!));
    }
    if (!this.#giveFree(ports)) {
      // Absent ports lose their claims.
      this.#given.clear();
      this.#taken.fill(0);
      for (const port of ports) this.#tryToGive(port, port.lid);
      this.#giveFree(ports);
    }
    return Math.max(0, this.#taken.lastIndexOf(1));
  }

  #giveFree(ports: readonly KnownPort[]): boolean {
    // Aligned ranges go first, and single LIDs fill the gaps.
    for (const lmc of new Set([this.lmc, 0])) {
      let lid = 0;
      for (const port of ports) {
        if (port.lmc !== lmc) continue;
        while (!port.lid && lid < MAX_UNICAST_LID) {
          lid += 1 << lmc;
          this.#tryToGive(port, lid);
        }
      }
    }
    return ports.every(({ lid }) => lid);
  }

  #tryToGive(port: KnownPort, lid: number): void {
    const count = 1 << port.lmc;
    if (lid === 0 || lid % count !== 0 || lid > MAX_UNICAST_LID) return;
    if (this.#taken.subarray(lid, lid + count).includes(1)) return;
    this.#taken.fill(1, lid, lid + count);
    port.lid = lid;
    const ofNode = this.#given.get(port.node.guid) ?? new Array(port.number + 1);
    ofNode[port.number] = lid;
    this.#given.set(port.node.guid, ofNode);
  }
}
