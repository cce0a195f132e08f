import { ArgumentError } from '@ibkit/codec';
import {
  CREDIT_BLOCK_SIZE,
  hasValidIcrc,
  Lrh,
  MAX_UNICAST_LID,
  PERMISSIVE_LID,
  Vcrc,
  vcrc,
  writeCrcs,
} from '@ibkit/packet';
import type { Port } from '../port.js';
import { type Lane, UNSET } from './lane.js';
import { admit } from './receive-checks.js';

/**
 * The symbol that ends a packet: "end of good packet", "end of bad packet", a start of a link or
 * data packet where an end belongs, or no valid symbol. A good end can also come with one running
 * disparity error, or with a burst of four, from which the link has to recover.
 */
export type EndDelimiter =
  'egp' | 'ebp' | 'slp' | 'sdp' | 'invalid' | 'disparity' | 'disparityBurst';

const BAD_ENDS: readonly EndDelimiter[] = [
  'ebp',
  'slp',
  'sdp',
  'invalid',
  'disparity',
  'disparityBurst',
];

/**
 * A packet on its way. Frames are pooled: whoever holds one must either send it on or release it,
 * and must not touch it afterwards.
 */
export class Frame {
  /** The packet's size in bytes, from the LRH through the VCRC. */
  length = 0;
  /** How it ends on the wire. `egp`, a good end, unless changed. */
  end: EndDelimiter = 'egp';
  /** Goes out even if the peer has granted no room for it. */
  ignoreCredits = false;

  /** @internal The CRCs count as right, and are written on demand; or they are the sender's own. */
  crcs: 'pending' | 'given' = 'pending';
  /** @internal Links crossed so far. */
  hops = 0;
  /** @internal Those of its LRH, read as it sets out, so that switches need not fetch its bytes. */
  dlid = 0;
  /** @internal */
  sl = 0;
  /** @internal */
  vl = 0;
  /** @internal A sound SMP, which the last node sent on along a directed route. */
  isDirected = false;
  /** @internal The lane that it came by, whose buffer it occupies. */
  lane: Lane | undefined = undefined;
  /** @internal The credits that it took there. */
  blocks = 0;
  /** @internal When its last byte arrives, or arrived. */
  tailNs: number = UNSET;
  /** @internal The port by which it leaves once enough of it has arrived. */
  waitingFor: Port | undefined = undefined;
  /** @internal The next in a queue. */
  next: Frame | undefined = undefined;
  /** @internal */
  released = false;
  /** @internal What a fault did to it on the link that it is crossing. */
  mishap: 'lost' | 'duplicate' | undefined = undefined;
  /** @internal The multicast packet that it is a copy of, which holds the input buffer. */
  original: Frame | undefined = undefined;
  /** @internal Its copies that have yet to leave. */
  copies = 0;

  /** The packet, then spare room. Its CRCs may not be written yet: `packet` has them. */
  readonly buffer: Uint8Array;
  readonly #pool: Frame[];

  /** @internal */
  constructor(size: number, pool: Frame[]) {
    this.buffer = new Uint8Array(size);
    this.#pool = pool;
  }

  /**
   * The exact bytes on the wire, valid until the frame is sent on or released. Unless the frame came
   * from `frameOf`, its CRCs are always right, whatever has been changed in it.
   */
  packet(): Uint8Array {
    // Afresh each time, since a device may have edited the buffer after the last look.
    if (this.crcs === 'pending') writeCrcs(this.buffer, this.length);
    return this.buffer.subarray(0, this.length);
  }

  /** The check that an end node makes. It costs nothing for a frame that nobody tampered with. */
  hasValidIcrc(): boolean {
    return this.crcs !== 'given' || hasValidIcrc(this.buffer, this.length);
  }

  /** Gives the frame back, and with it the credits of the port that sent it here. */
  release(): void {
    if (this.released) throw new Error('this frame has already been released');
    const lane = this.lane ?? this.original?.lane;
    this.vacate(lane ? lane.channel.clock.now : 0);
    this.released = true;
    this.#pool.push(this);
  }

  /** @internal */
  get multicast(): boolean {
    return this.dlid > MAX_UNICAST_LID && this.dlid !== PERMISSIVE_LID;
  }

  /** @internal Throws unless a device may send the frame as it is. */
  checkSendable(): void {
    const { length, buffer, end } = this;
    if (this.released) throw new Error('this frame has already been released');
    if (length >>> 0 !== length || length > buffer.length)
      throw new ArgumentError(`this frame holds 0 to ${buffer.length} bytes, not ${length}`);
    if (end !== 'egp' && !BAD_ENDS.includes(end))
      throw new ArgumentError(`a frame ends in egp, ${BAD_ENDS.join(', ')}; not in ${end}`);
  }

  /** @internal */
  readRoute(): void {
    const { buffer } = this;
    this.isDirected = false;
    this.dlid = Lrh.get.dlid(buffer);
    this.sl = Lrh.get.sl(buffer);
    this.vl = this.length > 0 ? Lrh.get.vl(buffer) : 0;
  }

  /** @internal It is out of the buffer that it arrived in at `timeNs`. */
  vacate(timeNs: number): void {
    const { lane, original } = this;
    this.lane = this.original = undefined;
    lane?.free(this.blocks, timeNs);
    if (original && --original.copies === 0) {
      original.vacate(timeNs);
      original.release();
    }
  }

  /** @internal */
  moveToLane(vl: number): void {
    const { buffer, length } = this;
    Lrh.set.vl(buffer, 0, vl);
    this.vl = vl;
    if (this.crcs === 'given') Vcrc.set.value(buffer, length - Vcrc.size, vcrc(buffer, length));
  }

  /** @internal */
  blocksNeeded(): number {
    return ((this.length + CREDIT_BLOCK_SIZE - 1) / CREDIT_BLOCK_SIZE) | 0;
  }

  /** @internal */
  fire(): void {
    const { waitingFor, lane } = this;
    if (waitingFor) {
      this.waitingFor = undefined;
      waitingFor.enqueue(this);
      return;
    }
    const { to } = lane!;
    lane!.received += this.blocks;
    if (admit(to, lane!, this)) to.node.receive(to, this);
    else this.release();
  }
}

/** An acknowledgement, a MAD, a packet at the largest MTU, and the most that an LRH can claim. */
const SIZES = [64, 384, 4224, 8256];

export class FramePool {
  readonly #free: Frame[][] = SIZES.map(() => []);

  take(length: number): Frame {
    let size = 0;
    while (length > SIZES[size]!) size++;
    const free = this.#free[size];
    if (!free || length < 0 || !Number.isInteger(length)) {
      throw new ArgumentError(`a frame holds 0 to ${SIZES.at(-1)} bytes, not ${length}`);
    }
    const frame = free.pop() ?? new Frame(SIZES[size]!, free);
    frame.length = length;
    frame.end = 'egp';
    frame.ignoreCredits = false;
    frame.crcs = 'pending';
    frame.hops = 0;
    frame.tailNs = 0;
    frame.released = false;
    frame.mishap = undefined;
    return frame;
  }

  copy(frame: Frame): Frame {
    const copy = this.take(frame.length);
    copy.buffer.set(frame.buffer.subarray(0, frame.length));
    copy.end = frame.end;
    copy.crcs = frame.crcs;
    copy.hops = frame.hops;
    copy.readRoute();
    return copy;
  }
}
