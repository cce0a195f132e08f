import type { CapturedPacket } from '@ibkit/capture';
import { isTooShortToTell } from '@ibkit/packet';
import { type Dissection, dissect } from './dissect.js';

/** Dissects the frames of one capture, and keeps count of what it leaves out. */
export class CaptureTally {
  #frames = 0;
  #packets = 0;
  #tooShort = 0;
  #cut = 0;
  #leastKept = Number.POSITIVE_INFINITY;
  #mostKept = 0;

  /** The InfiniBand and RoCE packets so far. */
  get packets(): number {
    return this.#packets;
  }

  /** Counts a frame, and takes it apart; `undefined` if it is passed over. */
  dissect({ bytes, linkType, wireLength }: CapturedPacket): Dissection | undefined {
    this.#frames++;
    const dissection = dissect(bytes, linkType, wireLength);
    if (!dissection) {
      const isNative = linkType === 'infiniband' || linkType === 'infinibandLink';
      if (!isNative && bytes.length < wireLength && isTooShortToTell(bytes, linkType))
        this.#tooShort++;
      return undefined;
    }
    this.#packets++;
    const { cutAt } = dissection.packet;
    if (cutAt !== undefined) {
      this.#cut++;
      this.#leastKept = Math.min(this.#leastKept, cutAt);
      this.#mostKept = Math.max(this.#mostKept, cutAt);
    }
    return dissection;
  }

  /** A line each on the frames passed over and the packets cut short. `frames` is the reader's count. */
  notes(frames: number): string[] {
    const others = this.#frames - this.#packets - this.#tooShort;
    const passedOver = (some: number): string => `passed over ${some} of its ${frames} frames`;
    const notes: string[] = [];
    if (others === frames) notes.push(`none of its ${frames} frames is InfiniBand or RoCE`);
    else if (others > 0) notes.push(`${passedOver(others)}: not InfiniBand or RoCE`);
    if (frames > this.#frames)
      notes.push(`${passedOver(frames - this.#frames)}: ibkit does not read their link type`);
    if (this.#tooShort > 0)
      notes.push(
        `${passedOver(this.#tooShort)}: the capture kept too few bytes to tell what they are`,
      );
    if (this.#cut > 0) {
      const [least, most] = [this.#leastKept, this.#mostKept];
      const kept = least === most ? least : `${least} to ${most}`;
      notes.push(
        `the capture kept only the first ${kept} bytes of ${this.#cut} of its ${this.#packets} packets, whose CRCs cannot be checked`,
      );
    }
    return notes;
  }
}
