import { IbkitError } from '@ibkit/codec';

/** Text that cannot be read as hex. The message names the source and the line, and is safe to print. */
export class HexError extends IbkitError<'ERR_HEX'> {
  /** Tells it from other errors. */
  override readonly name = 'HexError';
  /** What the caller named the text. */
  readonly source: string;
  /** Counted from 1. There is none if the fault is with the text as a whole. */
  readonly line: number | undefined;

  constructor(source: string, line: number | undefined, reason: string) {
    super('ERR_HEX', `${source}${line === undefined ? '' : `:${line}`}: ${reason}`);
    this.source = source;
    this.line = line;
  }
}
