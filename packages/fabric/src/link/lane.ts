import { MANAGEMENT_VL } from '@ibkit/packet';
import type { Port } from '../port.js';
import type { Channel } from './channel.js';
import type { Frame } from './frame.js';

/** A receiver never grants more than this many blocks ahead. */
export const MAX_CREDITS = 2048;

/** Before any time. It is no integer, so that the engine lays a field out for fractions from the start. */
export const UNSET = -0.5;

const NO_GRANTS: number[] = [UNSET].slice(1);

/**
 * One virtual lane in one direction: the sender's queue, and both ends' credit accounts. The
 * accounts are the specification's FCTBS, ABR and FCCL, but they do not wrap.
 */
export class Lane {
  /** Blocks that the sender has sent. */
  sent = 0;
  /** What `sent` may rise to, as far as the sender has heard. */
  limit: number;
  /** Blocks that have reached the receiver. */
  received = 0;
  /** Those of them whose buffer is free again. */
  freed = 0;
  /** The buffer that the receiver advertises, in blocks. */
  advertised: number;

  readonly to: Port;
  nextLane: Lane | undefined = undefined;
  head: Frame | undefined = undefined;
  /** Since when `head` has been first. Kept only where packets have a lifetime. */
  headSinceNs: number = UNSET;
  /** Packets in a row that outlived it, and until when that has the lane discard everything. */
  expiredInARow = 0;
  stalledUntilNs: number = UNSET;
  #tail: Frame | undefined = undefined;

  // New limits on their way to the sender, as a ring of (time, limit) pairs. A sender looks at
  // them when it next sends, so a credit is an event only for a sender that waits for it.
  #grants: number[] = NO_GRANTS;
  #firstGrant = 0;
  #grantCount = 0;
  #lastGrantNs = UNSET;

  constructor(
    readonly channel: Channel,
    readonly vl: number,
    blocks: number,
  ) {
    this.advertised = blocks;
    this.limit = blocks;
    this.to = channel.to;
  }

  push(frame: Frame): void {
    if (this.#tail) this.#tail.next = frame;
    else this.head = frame;
    this.#tail = frame;
  }

  unshift(frame: Frame): void {
    frame.next = this.head;
    this.head = frame;
    this.#tail ??= frame;
  }

  shift(): Frame {
    const frame = this.head!;
    this.head = frame.next;
    frame.next = undefined;
    if (!this.head) this.#tail = undefined;
    return frame;
  }

  canSend(now: number): boolean {
    if (!this.head) return false;
    this.#hearGrants(now);
    return this.head.ignoreCredits || this.sent + this.head.blocksNeeded() <= this.limit;
  }

  /** The blocks that the sender may send now. */
  credits(now: number): number {
    if (this.vl === MANAGEMENT_VL) return Infinity;
    this.#hearGrants(now);
    return Math.max(0, this.limit - this.sent);
  }

  nextGrantNs(): number {
    return this.#grantCount > 0 ? this.#grants[this.#firstGrant]! : Infinity;
  }

  /** The receiver is done with a packet's buffer at `timeNs`, which may lie ahead. */
  free(blocks: number, timeNs: number): void {
    if (this.vl === MANAGEMENT_VL) return;
    this.freed += blocks;
    if (!this.to.defects.silent) this.grant(this.freed + this.advertised, timeNs);
  }

  /** Sends the sender a new limit at `timeNs`. Grants never overtake each other. */
  grant(limit: number, timeNs: number): void {
    this.#lastGrantNs = Math.max(this.#lastGrantNs, timeNs + this.channel.fabric.linkLatencyNs);
    this.#queueGrant(limit, this.#lastGrantNs);
    this.channel.granted(this, limit, this.#lastGrantNs);
  }

  /** A limit that came as the bytes of a link packet, and so has only 12 bits. */
  acceptWrappedLimit(fccl: number, now: number): void {
    const ahead = (fccl - this.sent) & 0xfff;
    this.#hearGrants(now);
    this.limit = this.sent + (ahead <= MAX_CREDITS ? ahead : 0);
  }

  #hearGrants(now: number): void {
    while (this.nextGrantNs() <= now) {
      this.limit = this.#grants[this.#firstGrant + 1]!;
      this.#firstGrant = (this.#firstGrant + 2) & (this.#grants.length - 1);
      this.#grantCount--;
    }
  }

  #queueGrant(limit: number, arrivalNs: number): void {
    this.#hearGrants(this.channel.clock.now);
    const full = this.#grants;
    if (2 * this.#grantCount === full.length) {
      // Twice over, a full ring holds its pairs in order from the same first one.
      this.#grants = full.length > 0 ? full.concat(full) : [UNSET, 0, UNSET, 0];
    }
    const at = (this.#firstGrant + 2 * this.#grantCount++) & (this.#grants.length - 1);
    this.#grants[at] = arrivalNs;
    this.#grants[at + 1] = limit;
  }
}
