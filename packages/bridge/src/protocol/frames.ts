import type { Fields, Layout, StructOf } from '@ibkit/codec';
import { kindOf, MESSAGES } from './kinds.js';
import { Frame } from './message.js';

/** The other end does not speak the protocol. */
export class ProtocolError extends Error {}

export function frameSize(layout: Pick<Layout, 'size'>, tail: Uint8Array | undefined): number {
  return Frame.size + layout.size + (tail?.length ?? 0);
}

export function encodeFrame<F extends Fields>(
  layout: Layout<F>,
  value: StructOf<F, 'input'>,
  tail?: Uint8Array,
  into: Buffer = Buffer.allocUnsafe(frameSize(layout, tail)),
  at = 0,
): Buffer {
  Frame.set.length(into, at, frameSize(layout, tail) - Frame.size);
  Frame.set.kind(into, at, kindOf(layout));
  layout.encode(value, into, at + Frame.size);
  if (tail) into.set(tail, at + Frame.size + layout.size);
  return into;
}

const NO_TAIL = Buffer.alloc(0);

/** Cuts a stream into frames. It holds only what has arrived, whatever length a header claims. */
export class FrameReader {
  readonly #pieces: Buffer[] = [];
  #held = 0;
  #needed = Frame.size;

  constructor(
    public maxLength: number,
    /** The message starts at `at`. Nothing changes the bytes later. */
    private readonly onFrame: (layout: Layout, bytes: Buffer, at: number, tail: Buffer) => void,
  ) {}

  /** Throws a `ProtocolError` at the first bad header. */
  push(piece: Buffer): void {
    this.#held += piece.length;
    if (this.#held < this.#needed) {
      this.#pieces.push(piece);
      return;
    }
    const bytes =
      this.#pieces.length === 0 ? piece : Buffer.concat([...this.#pieces.splice(0), piece]);
    let at = 0;
    for (this.#needed = Frame.size; bytes.length - at >= Frame.size; ) {
      const length = Frame.get.length(bytes, at);
      const layout = this.#layoutOf(Frame.get.kind(bytes, at), length);
      const end = at + Frame.size + length;
      if (end > bytes.length) {
        this.#needed = end - at;
        break;
      }
      const tailAt = at + Frame.size + layout.size;
      this.onFrame(
        layout,
        bytes,
        at + Frame.size,
        tailAt < end ? bytes.subarray(tailAt, end) : NO_TAIL,
      );
      at = end;
    }
    this.#held = bytes.length - at;
    if (this.#held > 0) this.#pieces.push(bytes.subarray(at));
  }

  #layoutOf(kind: number, length: number): Layout {
    const layout = MESSAGES[kind];
    if (!layout) throw new ProtocolError(`there is no message of kind ${kind}`);
    if (length >= layout.size && length <= this.maxLength) return layout;
    throw new ProtocolError(`${layout.name} cannot have ${length} bytes`);
  }
}
