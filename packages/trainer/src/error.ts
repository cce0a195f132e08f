import { checkKeys, IbkitError } from '@ibkit/codec';
import { EErrtype } from './constants.js';

/** What every call throws when it fails. The message is one line, safe to print. */
export class IGCError extends IbkitError<'ERR_IGC'> {
  /** What a stack trace calls it. */
  override readonly name = 'IGCError';
  #code: number;

  /** An error with an `EErrtype` code, or a copy of another. */
  constructor(code: number | IGCError = EErrtype.E_OK, message = '') {
    super('ERR_IGC', code instanceof IGCError ? code.message : message);
    this.#code = code instanceof IGCError ? code.#code : code;
  }

  /** Its `EErrtype` code. */
  Error(): number {
    return this.#code;
  }

  /** Makes it `E_OK`, with no message. */
  Clear(): void {
    this.#code = EErrtype.E_OK;
    this.message = '';
  }

  /** The code's name and the message. */
  Print(): string {
    return this.message ? `${errorName(this.#code)}: ${this.message}` : errorName(this.#code);
  }

  /** The same as `Print`. */
  override toString(): string {
    return this.Print();
  }
}

/** A handler or a callback has returned what it cannot mean. */
export class BadResult extends IGCError {}

export function errorName(code: number): string {
  return Object.entries(EErrtype).find(([, value]) => value === code)?.[0] ?? `error ${code}`;
}

export function fail(kind: keyof typeof EErrtype, message: string): never {
  throw new IGCError(EErrtype[kind], message);
}

/** Refuses an option that `known` lacks, and names the nearest that it has. */
export function checkOptions(subject: string, options: object, known: object): void {
  checkKeys(subject, options, known, (message) => new IGCError(EErrtype.E_TYPE, message));
}

const LONGEST_QUOTE = 60;

/** A value as a message shows it. */
export function quote(value: unknown): string {
  if (typeof value === 'object' && value) {
    const type = value.constructor?.name ?? 'Object';
    return `${/^[AEIO]/.test(type) ? 'an' : 'a'} ${type}`;
  }
  const text = String(value);
  const short = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
  return typeof value === 'string' ? `"${short}"` : short;
}
