import { createReadStream } from 'node:fs';
import { CaptureError } from '@ibkit/capture';
import { gunzipped } from '@ibkit/capture/node';
import { named } from '../../files/file-errors.js';
import { InputError } from '../../input-error.js';
import { warn } from '../output.js';

/** Enough to tell a capture from text, and text from other bytes. */
const START_SIZE = 512;

/** A file or standard input, unpacked, whose start can be looked at before it is read. */
export class Input {
  private constructor(
    readonly source: string,
    readonly start: Uint8Array,
    private readonly rest: AsyncGenerator<Uint8Array>,
  ) {}

  static async open(file: string): Promise<Input> {
    const source = file === '-' ? 'standard input' : file;
    if (file === '-' && process.stdin.isTTY)
      process.stderr.write('Paste the text, then press Ctrl-D.\n');
    const pieces = piecesOf(file === '-' ? process.stdin : createReadStream(file), source);
    let start = Buffer.alloc(0);
    while (start.length < START_SIZE) {
      const piece = await pieces.next();
      if (piece.done) break;
      start = Buffer.concat([start, piece.value]);
    }
    if (start.length === 0) throw new InputError(`${source}: it is empty`);
    return new Input(source, start, pieces);
  }

  get isText(): boolean {
    return !this.start.subarray(0, START_SIZE).includes(0);
  }

  async *pieces(): AsyncGenerator<Uint8Array> {
    yield this.start;
    yield* this.rest;
  }

  /** Lets go of what has not been read, which would keep the process waiting. */
  async close(): Promise<void> {
    await this.rest.return(undefined);
  }
}

/** A file that ends early is a warning, since all that it holds is sound. Other damage is an error. */
export function reportDamage(source: string, error: unknown): void {
  if (!(error instanceof CaptureError)) throw named(source, error);
  if (!error.truncated) throw new InputError(`${source}: ${error.message}`, { cause: error });
  warn(`${source}: ${error.message}`);
}

async function* piecesOf(
  stream: AsyncIterable<Uint8Array>,
  source: string,
): AsyncGenerator<Uint8Array> {
  try {
    yield* gunzipped(stream);
  } catch (error) {
    reportDamage(source, error);
  }
}
