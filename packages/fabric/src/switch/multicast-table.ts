import { MAX_UNICAST_LID } from '@ibkit/packet';

const FIRST_MLID = MAX_UNICAST_LID + 1;
const MLIDS_PER_BLOCK = 32;
const PORTS_PER_MASK = 16;

/** Every multicast LID: the one after them is the permissive LID. */
export const MULTICAST_CAPACITY = 0x3fff;

/** Which ports get a copy of a packet for each multicast LID. A block exists from its first use. */
export class MulticastTable {
  /** The highest LID that is forwarded; 0 for no limit. */
  top = 0;
  readonly #positions: number;
  readonly #blocks = new Map<number, Uint16Array>();

  constructor(portCount: number) {
    this.#positions = Math.floor(portCount / PORTS_PER_MASK) + 1;
  }

  static includes(masks: Uint16Array, mlid: number, port: number): boolean {
    const position = Math.floor(port / PORTS_PER_MASK);
    const mask = masks[position * MLIDS_PER_BLOCK + (mlid % MLIDS_PER_BLOCK)]!;
    return (mask & (1 << (port % PORTS_PER_MASK))) !== 0;
  }

  /** What `includes` reads for a LID; `undefined` if no port is in its group. */
  masksOf(mlid: number): Uint16Array | undefined {
    if (this.top !== 0 && mlid > this.top) return undefined;
    const masks = this.#blocks.get(Math.floor((mlid - FIRST_MLID) / MLIDS_PER_BLOCK));
    for (let at = mlid % MLIDS_PER_BLOCK; masks && at < masks.length; at += MLIDS_PER_BLOCK) {
      if (masks[at]) return masks;
    }
    return undefined;
  }

  /** The masks of 32 LIDs for one group of 16 ports, in place. */
  block(number: number, position: number): Uint16Array | undefined {
    if (position >= this.#positions) return undefined;
    const masks = this.#blocks.get(number) ?? new Uint16Array(this.#positions * MLIDS_PER_BLOCK);
    this.#blocks.set(number, masks);
    return masks.subarray(position * MLIDS_PER_BLOCK, (position + 1) * MLIDS_PER_BLOCK);
  }
}
