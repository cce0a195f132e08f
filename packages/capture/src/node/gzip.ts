import { once } from 'node:events';
import { createGunzip, gzipSync } from 'node:zlib';
import { CaptureError } from '../packet.js';

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

/** Deflate expands a thousandfold at most, so this bounds the output that is held at one time. */
const STEP = 16384;

/** Wraps a `CaptureWriter`'s sink so that it gets a gzip file, whole after every piece. */
export function gzipping(sink: (piece: Uint8Array) => void): (piece: Uint8Array) => void {
  return (piece) => sink(gzipSync(piece));
}

/**
 * A file's pieces, unpacked if it is gzipped. Of a cut-off or damaged one it gives all that can be
 * had, then throws a `CaptureError`.
 */
export async function* gunzipped(file: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let start: Uint8Array | undefined = new Uint8Array(0);
  let inflater: Inflater | undefined;
  for await (let piece of file) {
    if (start) {
      piece = start = Buffer.concat([start, piece]);
      if (start.length < GZIP_MAGIC.length) continue;
      if (GZIP_MAGIC.equals(start.subarray(0, GZIP_MAGIC.length))) inflater = new Inflater();
      start = undefined;
    }
    if (!inflater) yield piece;
    for (let at = 0; inflater && at < piece.length; at += STEP)
      yield* inflater.feed(piece.subarray(at, at + STEP));
  }
  if (start) yield start;
  if (inflater) yield* inflater.feed(undefined);
}

/** A stream pipeline would throw away the output that it holds when it meets an error. */
class Inflater {
  readonly #output: Uint8Array[] = [];
  readonly #gunzip = createGunzip({ chunkSize: 1 << 16 }).on('data', (piece) =>
    this.#output.push(piece),
  );
  #error: NodeJS.ErrnoException | undefined;
  readonly #ended = once(this.#gunzip, 'end').catch((error) => {
    this.#error = error;
  });

  /** `undefined` is the end of the input. */
  async *feed(input: Uint8Array | undefined): AsyncGenerator<Uint8Array> {
    const gunzip = this.#gunzip;
    if (!input) {
      gunzip.end();
      await this.#ended;
    } else if (!gunzip.closed) {
      await new Promise((resolve) => gunzip.once('close', resolve).write(input, resolve));
      gunzip.removeAllListeners('close');
    }
    yield* this.#output.splice(0);
    if (!this.#error) return;
    const truncated = this.#error.code === 'Z_BUF_ERROR';
    const reason = truncated
      ? 'the gzip file is cut off'
      : `the gzip file is damaged: ${this.#error.message}`;
    throw new CaptureError(gunzip.bytesWritten, reason, truncated);
  }
}
