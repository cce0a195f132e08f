import { Fifo } from '@ibkit/fabric';
import type { IGCPacket } from '../packets/packets.js';

/** The receive buffer or the receive memory. A packet takes room from its arrival until it is read. */
export class Store {
  readonly #kept = new Fifo<{ packet: IGCPacket; blocks: number }>();
  used = 0;
  /** Packets that were overwritten or found no room. */
  lost = 0;

  constructor(private readonly capacity: () => number) {}

  get room(): number {
    return this.capacity() - this.used;
  }

  get size(): number {
    return this.#kept.size;
  }

  keep(packet: IGCPacket, blocks: number): void {
    this.#kept.push({ packet, blocks });
  }

  take(): IGCPacket | undefined {
    const oldest = this.#kept.shift();
    this.used -= oldest?.blocks ?? 0;
    return oldest?.packet;
  }

  /** Drops the oldest packets until the rest fit. */
  overwrite(): void {
    while (this.room < 0 && this.take()) this.lost++;
  }
}
