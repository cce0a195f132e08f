import { getSystemErrorMap } from 'node:util';
import { InputError } from './input-error.js';

/** An error of the operating system, worded as `subject: cause`. Any other comes back as it is. */
export function named(subject: string, error: unknown): unknown {
  const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  return reason ? new InputError(`${subject}: ${reason}`, { cause: error }) : error;
}

export function naming<T>(subject: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw named(subject, error);
  }
}
