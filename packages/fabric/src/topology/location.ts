import { TopologyError } from './topology.js';

/** A line of a topology file. */
export class Location {
  constructor(
    readonly source: string,
    readonly line: number,
    /** It is the last line and has no line end, as where a transfer broke off. */
    readonly unterminated: boolean,
  ) {}

  say(message: string): string {
    return `${this.source}:${this.line}: ${message}`;
  }

  error(message: string): TopologyError {
    return new TopologyError(this.say(message));
  }

  /** For a line that cannot be read, which may be only the start of one. */
  syntaxError(message: string): TopologyError {
    return this.error(this.unterminated ? `${message}; the file looks cut off` : message);
  }

  /** How a message about `other` refers to this line. */
  seenFrom(other: Location): string {
    return other.source === this.source ? `line ${this.line}` : `${this.source}:${this.line}`;
  }

  checkRange(what: string, value: number, least: number, most: number): number {
    if (value >= least && value <= most) return value;
    throw this.error(`${what} must be from ${least} to ${most}, not ${value}`);
  }
}
