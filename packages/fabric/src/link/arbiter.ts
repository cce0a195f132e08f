// VL arbitration (IBA 7.6.9).
import { CREDIT_BLOCK_SIZE } from '@ibkit/packet';
import type { Lane } from './lane.js';

/** The entries of each of a port's two tables. */
export const ARBITRATION_CAP = 8;

type Entries = readonly { readonly vl: number; readonly weight: number }[];

export interface ArbitrationTables {
  readonly high: Entries;
  readonly low: Entries;
}

const NO_HIGH_LIMIT = 255;
const HIGH_LIMIT_BLOCKS = 4096 / CREDIT_BLOCK_SIZE;

/** One table. What an entry overspends comes off its next turn, so shares hold at any packet size. */
class WeightedTurns {
  readonly #balances: number[];
  #current = -1;

  constructor(private readonly entries: Entries) {
    this.#balances = entries.map(() => 0);
  }

  choose(lanes: Lane | undefined, now: number): Lane | undefined {
    const { entries } = this;
    const balances = this.#balances;
    for (let unready = 0; unready <= entries.length; ) {
      const at = this.#current;
      const entry = at < 0 ? undefined : entries[at]!;
      const lane = entry?.weight ? readyLane(lanes, entry.vl, now) : undefined;
      if (lane && balances[at]! > 0) {
        balances[at]! -= lane.head!.blocksNeeded();
        return lane;
      }
      unready = lane ? 0 : unready + 1;
      if (entry && !lane) balances[at] = Math.min(balances[at]!, 0);
      this.#current = (at + 1) % entries.length;
      balances[this.#current]! += entries[this.#current]!.weight;
    }
    return undefined;
  }
}

function readyLane(first: Lane | undefined, vl: number, now: number): Lane | undefined {
  for (let lane = first; lane; lane = lane.nextLane)
    if (lane.vl === vl) return lane.canSend(now) ? lane : undefined;
  return undefined;
}

/** High-priority lanes go first, but let one low-priority packet by each time they pass the limit. */
export class Arbiter {
  readonly #high: WeightedTurns;
  readonly #low: WeightedTurns;
  #highBlocks = 0;

  constructor(readonly tables: ArbitrationTables) {
    this.#high = new WeightedTurns(tables.high);
    this.#low = new WeightedTurns(tables.low);
  }

  choose(lanes: Lane | undefined, highLimit: number, now: number): Lane | undefined {
    const lowIsDue =
      highLimit !== NO_HIGH_LIMIT && this.#highBlocks > highLimit * HIGH_LIMIT_BLOCKS;
    if (lowIsDue) {
      this.#highBlocks = 0;
      const low = this.#low.choose(lanes, now);
      if (low) return low;
    }
    const high = this.#high.choose(lanes, now);
    this.#highBlocks = high ? this.#highBlocks + high.head!.blocksNeeded() : 0;
    return high ?? this.#low.choose(lanes, now);
  }
}
