import { closeSync, openSync, readSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import {
  fatTree,
  MAX_TOPOLOGY_SIZE,
  type ParsedTopology,
  parseTopology,
  TopologyError,
  type TopologyText,
} from '@ibkit/fabric';
import { InputError } from '../input-error.js';
import { naming } from './file-errors.js';

const CHUNK_SIZE = 1 << 16;

/** Reads a topology file, or generates `fat-tree:RADIXxLEVELS`. Throws an `InputError`. */
export function loadTopology(name: string): ParsedTopology {
  try {
    if (!/^fat-tree:/i.test(name)) return parseTopology(readText(name), readIncluded);
    const shape = /^fat-tree:(\d+)x(\d+)$/i.exec(name);
    if (!shape)
      throw new InputError(`${name}: expected fat-tree:RADIXxLEVELS, such as fat-tree:36x2`);
    return { ...fatTree(Number(shape[1]), Number(shape[2])), warnings: [] };
  } catch (error) {
    throw error instanceof TopologyError ? new InputError(error.message, { cause: error }) : error;
  }
}

function readIncluded(name: string, source: string): TopologyText {
  return readText(isAbsolute(name) ? name : join(dirname(source), name));
}

/** In pieces, since a pipe or a device does not tell its size and may never end. */
function readText(path: string): TopologyText {
  return naming(path, () => {
    const file = openSync(path, 'r');
    try {
      const decoder = new TextDecoder();
      const chunk = new Uint8Array(CHUNK_SIZE);
      let text = '';
      for (let size = 0, count = readSync(file, chunk); count > 0; count = readSync(file, chunk)) {
        size += count;
        if (size > MAX_TOPOLOGY_SIZE) {
          throw new InputError(
            `${path}: a topology may have ${MAX_TOPOLOGY_SIZE >> 20} MiB at most`,
          );
        }
        text += decoder.decode(chunk.subarray(0, count), { stream: true });
      }
      return { source: path, text: text + decoder.decode() };
    } finally {
      closeSync(file);
    }
  });
}
