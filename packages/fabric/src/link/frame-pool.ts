import { ArgumentError } from '@ibkit/codec';
import { Lrh, MAX_UNICAST_LID, PERMISSIVE_LID, Vcrc, vcrc } from '@ibkit/packet';
import { FRAME, TRAIT } from './columns.js';
import { Frame, type FrameOwner } from './frame.js';
import { NONE, type Row, Table } from './table.js';

const { SIZE, TAIL_NS, LENGTH, TRAITS, DLID, SL, FRAME_VL, HOPS, NEXT, SIZE_CLASS, MARK } = FRAME;
const { GIVEN_CRCS, BAD_END, IGNORES_CREDITS, MULTICAST, RELEASED } = TRAIT;

/** An acknowledgement, a MAD, a packet at the largest MTU, and the most that an LRH can claim. */
const SIZES = [64, 384, 4224, 8256];

/** Slabs double up to this many frames, so that a small fabric stays small. */
const MOST_IN_A_SLAB = 1024;

/** The buffers of one size. */
class Slabs {
  /** The first of the frames that were released. */
  free: Row = NONE;
  #slab = new ArrayBuffer(0);
  #used = 0;

  constructor(private readonly size: number) {}

  cut(): Uint8Array {
    const { size } = this;
    if (this.#used === this.#slab.byteLength) {
      this.#slab = new ArrayBuffer(Math.min(2 * this.#used || 4 * size, MOST_IN_A_SLAB * size));
      this.#used = 0;
    }
    this.#used += size;
    return new Uint8Array(this.#slab, this.#used - size, size);
  }
}

/** The rows of frames, and for each the `Frame` that devices see. */
export class FramePool extends Table implements FrameOwner {
  readonly #frames: Frame[] = [];
  readonly #slabs = SIZES.map((size) => new Slabs(size));
  readonly #vacate: (frame: Row) => void;

  /** `vacate` takes a frame that is being released out of the buffer that it arrived in. */
  constructor(vacate: (frame: Row) => void) {
    super(SIZE, 15);
    this.#vacate = vacate;
  }

  at(frame: Row): Frame {
    return this.#frames[(frame / SIZE - 1) | 0]!;
  }

  take(length: number): Frame {
    let sizeClass = 0;
    while (length > SIZES[sizeClass]!) sizeClass++;
    const slabs = this.#slabs[sizeClass];
    if (!slabs || length >>> 0 !== length) {
      throw new ArgumentError(`a frame holds 0 to ${SIZES.at(-1)} bytes, not ${length}`);
    }
    const row = slabs.free || this.#create(sizeClass);
    const { ints, floats } = this;
    slabs.free = ints[row + NEXT]!;
    ints[row + NEXT] = NONE;
    ints[row + TRAITS] = ints[row + HOPS] = ints[row + MARK] = 0;
    floats[(row >> 1) + TAIL_NS] = 0;
    const frame = this.at(row);
    frame.length = length;
    frame.end = 'egp';
    frame.ignoreCredits = false;
    return frame;
  }

  /** A frame with the same packet, as far on its way. */
  copy(row: Row): Row {
    const copy = this.#copyPacket(this.at(row));
    this.ints[copy.row + HOPS] = this.ints[row + HOPS]!;
    return this.load(copy);
  }

  release(frame: Row): void {
    this.#checkHeld(frame);
    this.#vacate(frame);
    const { ints } = this;
    const slabs = this.#slabs[ints[frame + SIZE_CLASS]!]!;
    ints[frame + TRAITS]! |= RELEASED;
    ints[frame + NEXT] = slabs.free;
    slabs.free = frame;
  }

  /** The frame itself; or, for one that a device has brought from another fabric, a copy in its place. */
  adopt(frame: Frame): Frame {
    if (frame.owner === this) return frame;
    const copy = this.#copyPacket(frame);
    copy.ignoreCredits = frame.ignoreCredits;
    frame.release();
    return copy;
  }

  /** Takes a frame over from a device, and throws if it cannot be sent. */
  accept(given: Frame): Row {
    given.checkSendable();
    const frame = this.adopt(given);
    const { row } = frame;
    this.#checkHeld(row);
    const dlid = this.ints[row + DLID];
    this.load(frame);
    // A frame that a device has readdressed, as for a reply, is a new packet to taps and faults.
    if (this.ints[row + DLID] !== dlid) this.ints[row + HOPS] = 0;
    return row;
  }

  /** Brings a frame's row up to date with its fields and its LRH. */
  load(frame: Frame): Row {
    const { row, buffer, length, end, ignoreCredits } = frame;
    const { ints } = this;
    const dlid = Lrh.get.dlid(buffer);
    ints[row + LENGTH] = length;
    ints[row + DLID] = dlid;
    ints[row + SL] = Lrh.get.sl(buffer);
    ints[row + FRAME_VL] = length > 0 ? Lrh.get.vl(buffer) : 0;
    ints[row + TRAITS] =
      (ints[row + TRAITS]! & GIVEN_CRCS) |
      (end === 'egp' ? 0 : BAD_END) |
      (ignoreCredits ? IGNORES_CREDITS : 0) |
      (dlid > MAX_UNICAST_LID && dlid !== PERMISSIVE_LID ? MULTICAST : 0);
    return row;
  }

  hasGivenCrcs(frame: Row): boolean {
    return (this.ints[frame + TRAITS]! & GIVEN_CRCS) !== 0;
  }

  setGivenCrcs(frame: Row, areGiven: boolean): void {
    if (areGiven) this.ints[frame + TRAITS]! |= GIVEN_CRCS;
    else this.ints[frame + TRAITS]! &= ~GIVEN_CRCS;
  }

  /** Makes it a new packet, which has crossed no link and gets the right CRCs. */
  renew(frame: Row): void {
    this.setGivenCrcs(frame, false);
    this.ints[frame + HOPS] = 0;
  }

  moveToLane(frame: Row, vl: number): void {
    const { buffer, length } = this.at(frame);
    Lrh.set.vl(buffer, 0, vl);
    this.ints[frame + FRAME_VL] = vl;
    if (this.hasGivenCrcs(frame)) Vcrc.set.value(buffer, length - Vcrc.size, vcrc(buffer, length));
  }

  /** Whether the frame has yet to cross a link. */
  isAtSource(frame: Row): boolean {
    return this.ints[frame + HOPS] === 0;
  }

  #copyPacket(frame: Frame): Frame {
    const copy = this.take(frame.length);
    copy.buffer.set(frame.buffer.subarray(0, frame.length));
    copy.end = frame.end;
    this.setGivenCrcs(copy.row, frame.owner.hasGivenCrcs(frame.row));
    return copy;
  }

  #checkHeld(frame: Row): void {
    if (this.ints[frame + TRAITS]! & RELEASED)
      throw new Error('this frame has already been released');
  }

  #create(sizeClass: number): Row {
    const row = this.add();
    this.ints[row + SIZE_CLASS] = sizeClass;
    this.#frames.push(new Frame(this.#slabs[sizeClass]!.cut(), row, this));
    return row;
  }
}
