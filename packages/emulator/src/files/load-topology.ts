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
import { readText } from './read-text.js';

/** Reads a topology file, or generates `fat-tree:RADIXxLEVELS`. Throws an `InputError`. */
export function loadTopology(name: string): ParsedTopology {
  try {
    if (!/^fat-tree:/i.test(name)) return parseTopology(readTopology(name), readIncluded);
    const shape = /^fat-tree:(\d+)x(\d+)$/i.exec(name);
    if (!shape)
      throw new InputError(`${name}: expected fat-tree:RADIXxLEVELS, such as fat-tree:36x2`);
    return { ...fatTree(Number(shape[1]), Number(shape[2])), warnings: [] };
  } catch (error) {
    throw error instanceof TopologyError ? new InputError(error.message, { cause: error }) : error;
  }
}

function readIncluded(name: string, source: string): TopologyText {
  return readTopology(isAbsolute(name) ? name : join(dirname(source), name));
}

function readTopology(path: string): TopologyText {
  return readText(path, 'a topology', MAX_TOPOLOGY_SIZE);
}
