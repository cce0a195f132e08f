import type { Extent } from './region.js';

/** Who waits for a transfer. */
export interface DmaClient {
  transferred(ok: boolean): void;
}

/** Moves bytes between a packet and a list of extents. It is used again and again, one job at a time. */
export class Dma {
  #client: DmaClient | undefined = undefined;
  #unfinished = 0;
  #ok = true;

  begin(client: DmaClient): this {
    this.#client = client;
    this.#unfinished = 1;
    this.#ok = true;
    return this;
  }

  /** Gathers or scatters the `length` bytes that are `start` bytes into the list. */
  move(
    direction: 'read' | 'write',
    extents: readonly Extent[],
    start: number,
    length: number,
    packet: Uint8Array,
    at: number,
  ): this {
    let skip = start;
    for (let i = 0, moved = 0; moved < length; i++) {
      const { storage, offset, length: room } = extents[i]!;
      const count = Math.min(room - skip, length - moved);
      if (count > 0) {
        this.#unfinished++;
        if (direction === 'read')
          storage.read(offset + skip, packet, at + moved, count, this.#done);
        else storage.write(offset + skip, packet, at + moved, count, this.#done);
        moved += count;
      }
      skip = Math.max(0, skip - room);
    }
    return this;
  }

  /** The client hears once all moves have ended, which may be now. */
  end(): void {
    this.#done(true);
  }

  readonly #done = (ok: boolean): void => {
    this.#ok &&= ok;
    if (--this.#unfinished > 0) return;
    const client = this.#client!;
    this.#client = undefined;
    client.transferred(this.#ok);
  };
}
