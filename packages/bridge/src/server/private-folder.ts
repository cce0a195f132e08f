import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { BridgeError } from '../errors.js';

/** Leaves room for the rest of a socket's path, which has 107 bytes at most. */
const LONGEST_PARENT = 80;

/** The dynamic linker splits LD_PRELOAD at spaces and colons, and expands dollar signs. */
export function canPreload(path: string): boolean {
  return !/[\s:$]/.test(path);
}

/** Makes a folder that only this user can enter, with a path fit for a socket and a library. */
export function makePrivateFolder(): string {
  const wanted = resolve(tmpdir());
  const isFit = Buffer.byteLength(wanted) <= LONGEST_PARENT && canPreload(wanted);
  const parent = isFit ? wanted : '/tmp';
  try {
    return mkdtempSync(join(parent, 'ibkit-'));
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new BridgeError(`cannot make a folder in ${parent} (${code}); set TMPDIR`, { cause });
  }
}
