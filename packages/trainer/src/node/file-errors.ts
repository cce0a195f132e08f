import { getSystemErrorMap } from 'node:util';
import { fail, quote } from '../error.js';

/** Runs a file operation, and words its failure as `path: cause`. */
export function naming<T>(path: string, operation: () => T): T {
  if (typeof path !== 'string') fail('E_TYPE', `path: expected text, not ${quote(path)}`);
  try {
    return operation();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    if (reason) fail('E_FILE', `${path}: ${reason}`);
    throw error;
  }
}
