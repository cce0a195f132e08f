import {
  accessSync,
  closeSync,
  constants,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { MAX_BUFFER_BYTES, IGCBuffer as MemoryBuffer } from '../buffer.js';
import { fail } from '../error.js';
import { naming } from './file-errors.js';

const CHUNK_SIZE = 1 << 16;
const WRITE_BITS = 0o222;

/** A buffer that can also read and write files. */
export class IGCBuffer extends MemoryBuffer {
  /** Saves its bytes, with zeros to fill the last, but not over a read-only file. In TypeScript, import the class from `/node`. */
  WriteFile(path: string): void {
    naming(path, () => {
      // A failure must leave the old file whole. A pipe or a device is not to be replaced.
      const old = statSync(path, { throwIfNoEntry: false });
      if (old && !old.isFile()) return writeFileSync(path, this.PeekData());
      // Renaming asks only the folder for leave, and the system lets root write any file.
      if (old) accessSync(path, constants.W_OK);
      if (old && !(old.mode & WRITE_BITS)) fail('E_FILE', `${path}: permission denied`);
      replaceFile(old ? realpathSync(path) : path, this.PeekData(), old?.mode);
    });
  }

  /** Replaces its contents with a file's. In TypeScript, import the class from `/node`. */
  ReadFile(path: string): void {
    const pieces = naming(path, () => readPieces(path));
    this.Clear();
    for (const piece of pieces) this.PushData(piece);
  }
}

/** The libraries for this listen for signals, which a thread that a script blocks then never obeys. */
function replaceFile(path: string, bytes: Uint8Array, mode: number | undefined): void {
  const partial = `${path}.${process.pid}.partial`;
  try {
    writeFileSync(partial, bytes, { mode });
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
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
