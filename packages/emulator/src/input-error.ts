import { printable } from '@ibkit/codec';

/** A file or an option that cannot be used. The message is one line, safe to print. */
export class InputError extends Error {
  /** Tells it from other errors. */
  override readonly name = 'InputError';

  constructor(message: string, options?: ErrorOptions) {
    super(printable(message), options);
  }
}
