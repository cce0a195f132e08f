import { closeSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { writeFileSync as replaceFile } from 'atomically';
import { MAX_BUFFER_BYTES, IGCBuffer as MemoryBuffer } from '../buffer.js';
import { fail } from '../error.js';
import { naming } from './file-errors.js';

const CHUNK_SIZE = 1 << 16;

/** A buffer that can also read and write files. */
export class IGCBuffer extends MemoryBuffer {
  /** Saves its bytes, with zeros to fill the last. In TypeScript, import the class from `/node`. */
  WriteFile(path: string): void {
    naming(path, () => {
      // A failure must leave the old file whole. A pipe or a device is not to be replaced.
      const isFile = statSync(path, { throwIfNoEntry: false })?.isFile() === true;
      (isFile ? replaceFile : writeFileSync)(path, this.PeekData());
    });
  }

  /** Replaces its contents with a file's. In TypeScript, import the class from `/node`. */
  ReadFile(path: string): void {
    const pieces = naming(path, () => readPieces(path));
    this.Clear();
    for (const piece of pieces) this.PushData(piece);
  }
}

/** A pipe or a device does not tell its size, and may never end. */
function readPieces(path: string): Uint8Array[] {
  const file = openSync(path, 'r');
  try {
    const pieces: Uint8Array[] = [];
    const chunk = new Uint8Array(CHUNK_SIZE);
    for (let size = 0, count = readSync(file, chunk); count > 0; count = readSync(file, chunk)) {
      size += count;
      if (size > MAX_BUFFER_BYTES) fail('E_OVERFLOW', `${path}: a buffer holds 32 MiB at most`);
      pieces.push(chunk.slice(0, count));
    }
    return pieces;
  } finally {
    closeSync(file);
  }
}
