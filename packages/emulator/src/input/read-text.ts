import { closeSync, openSync, readSync } from 'node:fs';
import { decodeText } from './decode-text.js';
import { naming } from './file-errors.js';
import { InputError } from './input-error.js';

const CHUNK_SIZE = 1 << 16;
const MAX_SCENARIO_SIZE = 2 ** 20;
/** For `ctl` or for Tcl. */
export const MAX_SCRIPT_SIZE: number = 16 * 2 ** 20;

export interface TextFile {
  readonly source: string;
  readonly text: string;
}

export function tooLarge(source: string, what: string, limit: number): InputError {
  return new InputError(`${source}: ${what} may have ${limit / 2 ** 20} MiB at most`);
}

/** Reads in pieces, since a pipe or a device does not tell its size and may never end. */
export function readText(path: string, what: string, limit: number): TextFile {
  return naming(path, () => {
    const file = openSync(path, 'r');
    try {
      const chunk = new Uint8Array(CHUNK_SIZE);
      const pieces: Uint8Array[] = [];
      for (let size = 0, count = readSync(file, chunk); count > 0; count = readSync(file, chunk)) {
        size += count;
        if (size > limit) throw tooLarge(path, what, limit);
        pieces.push(chunk.slice(0, count));
      }
      return { source: path, text: decodeText(Buffer.concat(pieces)) };
    } finally {
      closeSync(file);
    }
  });
}

export function readScenario(path: string): TextFile {
  return readText(path, 'a scenario', MAX_SCENARIO_SIZE);
}
