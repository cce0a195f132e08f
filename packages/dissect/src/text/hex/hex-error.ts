import { printable } from '@ibkit/codec';

/** Text that cannot be read as hex. The message names the source and the line, and is safe to print. */
export class HexError extends Error {
  override readonly name = 'HexError';
  readonly source: string;
  /** Counted from 1. There is none if the fault is with the text as a whole. */
  readonly line: number | undefined;

  constructor(source: string, line: number | undefined, cause: string) {
    super(printable(`${source}${line === undefined ? '' : `:${line}`}: ${cause}`));
    this.source = source;
    this.line = line;
  }
}
