import { LIDS_PER_BLOCK, NO_ROUTE } from '@ibkit/mad';
import { ForwardingTable, type SharedBlocks } from '../subnet/forwarding-table.js';
import type { SwitchGraph } from './graph.js';

const WORD = 4;
const WORDS_PER_BLOCK = LIDS_PER_BLOCK / WORD;

/**
 * Routes are found for one LID at all switches, and written for one switch at all LIDs. This takes
 * the first kind, and turns each block of LIDs into the second as soon as it is whole.
 */
export class TableBuilder {
  /** The number of switches, in whole words. */
  readonly #width: number;
  /** For each block: how many of its LIDs are still to come, and the ports of those that have. */
  readonly #awaited: Int32Array;
  readonly #open = new Map<number, Uint8Array>();
  readonly #spare: Uint8Array[] = [];
  readonly #blocks: SharedBlocks[] = [];
  readonly #bySwitch: Int32Array;

  constructor(
    private readonly graph: SwitchGraph,
    topLid: number,
  ) {
    this.#width = Math.ceil(graph.size / WORD) * WORD;
    this.#bySwitch = new Int32Array(this.#width * WORDS_PER_BLOCK);
    this.#awaited = new Int32Array(blockOf(topLid) + 1);
    for (let s = 0; s < graph.size; s++)
      for (const { lid } of graph.exitsOf(s)) this.#awaited[blockOf(lid)]!++;
  }

  /** Takes each switch's port for the LID of one of the graph's exits. */
  add(lid: number, ports: Uint8Array): void {
    const block = blockOf(lid);
    this.#byLid(block).set(ports, (lid % LIDS_PER_BLOCK) * this.#width);
    if (--this.#awaited[block]! === 0) this.#close(block);
  }

  /** The tables, in the graph's order. */
  finish(): ForwardingTable[] {
    const blocks = Array.from(this.#awaited, (_, n) => this.#blocks[n] ?? this.#close(n));
    return this.graph.switches.map((_, s) => new ForwardingTable(blocks, s));
  }

  #byLid(block: number): Uint8Array {
    if (!this.#open.has(block)) {
      const ports = this.#spare.pop() ?? new Uint8Array(LIDS_PER_BLOCK * this.#width);
      this.#open.set(block, ports.fill(NO_ROUTE));
    }
    return this.#open.get(block)!;
  }

  #close(block: number): SharedBlocks {
    const byLid = this.#byLid(block);
    transpose(new DataView(byLid.buffer), new DataView(this.#bySwitch.buffer), this.#width);
    this.#open.delete(block);
    this.#spare.push(byLid);
    this.#blocks[block] = share(this.#bySwitch, this.graph.size);
    return this.#blocks[block];
  }
}

function blockOf(lid: number): number {
  return Math.floor(lid / LIDS_PER_BLOCK);
}

/** From a row for each LID to a row for each switch, in squares of four bytes by four. */
function transpose(from: DataView, to: DataView, width: number): void {
  for (let s = 0; s < width; s += WORD) {
    for (let lid = 0; lid < LIDS_PER_BLOCK; lid += WORD) {
      const source = lid * width + s;
      const a = from.getInt32(source, true);
      const b = from.getInt32(source + width, true);
      const c = from.getInt32(source + 2 * width, true);
      const d = from.getInt32(source + 3 * width, true);
      const evenAb = (a & 0x00ff00ff) | ((b & 0x00ff00ff) << 8);
      const evenCd = (c & 0x00ff00ff) | ((d & 0x00ff00ff) << 8);
      const oddAb = ((a >> 8) & 0x00ff00ff) | (b & ~0x00ff00ff);
      const oddCd = ((c >> 8) & 0x00ff00ff) | (d & ~0x00ff00ff);
      const target = s * LIDS_PER_BLOCK + lid;
      to.setInt32(target, (evenAb & 0xffff) | (evenCd << 16), true);
      to.setInt32(target + LIDS_PER_BLOCK, (oddAb & 0xffff) | (oddCd << 16), true);
      to.setInt32(target + 2 * LIDS_PER_BLOCK, (evenAb >>> 16) | (evenCd & ~0xffff), true);
      to.setInt32(target + 3 * LIDS_PER_BLOCK, (oddAb >>> 16) | (oddCd & ~0xffff), true);
    }
  }
}

/** Copies the different ones out of `count` blocks, which it overwrites. */
function share(words: Int32Array, count: number): SharedBlocks {
  const indexes = new Uint32Array(count);
  const byHash = new Map<number, number>();
  let kept = 0;
  let index = 0;
  for (let s = 0; s < count; s++) {
    // Most often it is the block of the switch before.
    if (s === 0 || !isSame(words, index, s)) {
      const hash = hashOf(words, s);
      index = byHash.get(hash) ?? kept;
      if (index === kept || !isSame(words, index, s)) {
        index = kept++;
        byHash.set(hash, index);
        words.copyWithin(index * WORDS_PER_BLOCK, s * WORDS_PER_BLOCK, (s + 1) * WORDS_PER_BLOCK);
      }
    }
    indexes[s] = index;
  }
  return { ports: new Uint8Array(words.buffer.slice(0, kept * LIDS_PER_BLOCK)), indexes };
}

function isSame(words: Int32Array, a: number, b: number): boolean {
  for (let i = 0; i < WORDS_PER_BLOCK; i++)
    if (words[a * WORDS_PER_BLOCK + i] !== words[b * WORDS_PER_BLOCK + i]) return false;
  return true;
}

function hashOf(words: Int32Array, block: number): number {
  let hash = 0;
  for (let i = 0; i < WORDS_PER_BLOCK; i++)
    hash = Math.imul(hash ^ (hash >>> 15) ^ words[block * WORDS_PER_BLOCK + i]!, 0x9e37_79b1);
  return hash >>> 2;
}
