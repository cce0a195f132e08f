import { IbkitError, printable } from '@ibkit/codec';

/** A header that cannot be read at all. Its message is `source:line: cause`. */
export class HeaderError extends IbkitError<'ERR_HEADER'> {
  /** Tells it from other errors. */
  override readonly name = 'HeaderError';

  constructor(
    /** What the caller named the header. */
    readonly source: string,
    /** Counted from 1. */
    readonly line: number,
    reason: string,
  ) {
    super('ERR_HEADER', locate(source, { line, cause: reason }));
  }
}

/** Something wrong, and where. */
export interface Problem {
  readonly line: number;
  readonly cause: string;
}

function locate(source: string, { line, cause }: Problem): string {
  return printable(`${source}:${line}: ${cause}`);
}

/** Collects the warnings about one header, and raises its errors. */
export class Diagnostics {
  readonly problems: Problem[] = [];

  constructor(private readonly source: string) {}

  warn(line: number, cause: string): void {
    this.problems.push({ line, cause });
  }

  fail(line: number, cause: string): never {
    throw new HeaderError(this.source, line, cause);
  }

  warnings(): string[] {
    const sorted = this.problems.toSorted((a, b) => a.line - b.line);
    return sorted.map((problem) => locate(this.source, problem));
  }
}
