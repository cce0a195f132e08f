import { printable } from '@ibkit/codec';

/** A file or an option that cannot be used. The message is one line, safe to print. */
export class InputError extends Error {
  /** Tells it from other errors. */
  override readonly name = 'InputError';

  constructor(message: string, options?: ErrorOptions) {
    super(printable(message), options);
  }
}

/** Makes the error for `checkKeys` to throw. */
export const refusal = (message: string): InputError => new InputError(message);

/** Each layer checks its own options, and refuses them in its own way. */
export function checked<Made>(make: () => Made): Made {
  try {
    return make();
  } catch (error) {
    const isRefusal = ['RangeError', 'TopologyError', 'VerbsError'].includes(
      (error as Error)?.name,
    );
    throw isRefusal ? new InputError((error as Error).message, { cause: error }) : error;
  }
}
