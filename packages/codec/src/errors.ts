import { printable } from './printable.js';

/** A declaration that cannot describe any bytes: a wrong size, width or alignment. */
export class LayoutError extends Error {
  /** Tells it from other errors without `instanceof`. */
  override readonly name = 'LayoutError';

  constructor(message: string) {
    super(printable(message));
  }
}

/** A value that does not fit its field, or a buffer too short for its layout. */
export class CodecError extends Error {
  /** Tells it from other errors without `instanceof`. */
  override readonly name = 'CodecError';

  constructor(
    /** The layout's name and the way down to the field, such as `table.rows[3].port`. */
    readonly path: string,
    /** Where the field starts, in bits from the most significant bit of the layout's first byte. */
    readonly bitOffset: number,
    reason: string,
  ) {
    super(printable(`${path}: ${reason}`));
  }
}
