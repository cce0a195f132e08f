import { FaultError } from '@ibkit/fabric';
import { InputError } from './input-error.js';

/** Puts the location, if there is one, before the message of a refusal. */
export function locating<Result>(location: string | undefined, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof InputError || error instanceof FaultError)) throw error;
    throw new InputError(location ? `${location}: ${error.message}` : error.message, {
      cause: error,
    });
  }
}
