import { printable } from '@ibkit/codec';

/** The library cannot be built, or the socket cannot be used. The message is one line, safe to print. */
export class BridgeError extends Error {
  /** Tells it from other errors. */
  override readonly name = 'BridgeError';

  constructor(message: string, options?: ErrorOptions) {
    super(printable(message), options);
  }
}
