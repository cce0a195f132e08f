import { getSystemErrorMap } from 'node:util';
import { InputError } from '../input-error.js';

/** Runs a file operation, and words its failure as `subject: cause`. */
export function naming<T>(subject: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason ? new InputError(`${subject}: ${reason}`, { cause: error }) : error;
  }
}
