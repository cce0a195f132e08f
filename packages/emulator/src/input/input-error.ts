import { ArgumentError, IbkitError } from '@ibkit/codec';

/** A file or an option that cannot be used. The message is one line, safe to print. */
export class InputError extends IbkitError<'ERR_INPUT'> {
  /** Tells it from other errors. */
  override readonly name = 'InputError';

  constructor(message: string, options?: ErrorOptions) {
    super('ERR_INPUT', message, options);
  }
}

/** Makes the error for `checkKeys` to throw. */
export const refusal = (message: string): InputError => new InputError(message);

/** Each layer checks its own options, and refuses them in its own way. */
export function checked<Made>(make: () => Made): Made {
  try {
    return make();
  } catch (error) {
    const isRefusal = error instanceof IbkitError || error instanceof ArgumentError;
    throw isRefusal ? new InputError(error.message, { cause: error }) : error;
  }
}
