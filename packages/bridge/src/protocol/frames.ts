import type { Fields, Layout, StructOf } from '@ibkit/codec';
import { kindOf, MESSAGES } from './kinds.js';
import { Frame } from './message.js';

/** The other end does not speak the protocol. */
export class ProtocolError extends Error {}

const NOTHING = new Uint8Array(0);

export function encodeFrame<F extends Fields>(
  layout: Layout<F>,
  value: StructOf<F, 'input'>,
  tail: Uint8Array = NOTHING,
): Buffer {
  const length = layout.size + tail.length;
  const frame = Buffer.allocUnsafe(Frame.size + length);
  Frame.encode({ length, kind: kindOf(layout) }, frame);
  layout.encode(value, frame, Frame.size);
  frame.set(tail, Frame.size + layout.size);
  return frame;
}

/** Cuts a stream into frames. It holds only what has arrived, whatever length a header claims. */
export class FrameReader {
  #pieces: Buffer[] = [];
  #held = 0;
  #needed = Frame.size;

  constructor(
    public maxLength: number,
    private readonly onFrame: (layout: Layout, body: Buffer) => void,
  ) {}

  /** Throws a `ProtocolError` at the first bad header. */
  push(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#held += piece.length;
    if (this.#held < this.#needed) return;
    const bytes = this.#pieces.length === 1 ? piece : Buffer.concat(this.#pieces);
    let at = 0;
    for (this.#needed = Frame.size; bytes.length - at >= Frame.size; ) {
      const length = Frame.get.length(bytes, at);
      const layout = this.#layoutOf(Frame.get.kind(bytes, at), length);
      const end = at + Frame.size + length;
      if (end > bytes.length) {
        this.#needed = end - at;
        break;
      }
      this.onFrame(layout, bytes.subarray(at + Frame.size, end));
      at = end;
    }
    this.#held = bytes.length - at;
    this.#pieces = this.#held > 0 ? [bytes.subarray(at)] : [];
  }

  #layoutOf(kind: number, length: number): Layout {
    const layout = MESSAGES[kind];
    if (!layout) throw new ProtocolError(`there is no message of kind ${kind}`);
    if (length >= layout.size && length <= this.maxLength) return layout;
    throw new ProtocolError(`${layout.name} cannot have ${length} bytes`);
  }
}
