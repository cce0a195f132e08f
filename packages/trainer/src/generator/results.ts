// Reads what a handler or a callback returns. A Tcl procedure gives whatever its last command did,
// so most text means nothing, but text that may have been meant is never passed over in silence.
import { nearestNames } from '@ibkit/codec';
import { EErrtype, HandlerReturn, IGECBReturn } from '../constants.js';
import { BadResult, quote } from '../error.js';

/** The names of the results of handlers and of callbacks. */
export const RESULTS: readonly string[] = Object.keys({ ...HandlerReturn, ...IGECBReturn });

export type Warn = (message: string) => void;

/** How the results of handlers, or of callbacks, are read. */
interface ResultRule {
  readonly subject: string;
  readonly results: Readonly<Record<string, number>>;
  /** The result that asks for something. */
  readonly request: string;
  /** Whether the text -1, which `lsearch` gives too, counts as the request: whichever loses nothing. */
  readonly grantsMinusOne: boolean;
  readonly outcomes: readonly [usual: string, requested: string];
}

export const HANDLER_RULE: ResultRule = {
  subject: 'a handler',
  results: HandlerReturn,
  request: 'HANDLER_PASS',
  grantsMinusOne: true,
  outcomes: ['its packet is used up', 'its packet is passed on'],
};

export const CALLBACK_RULE: ResultRule = {
  subject: 'a callback',
  results: IGECBReturn,
  request: 'CB_UNREGISTER',
  grantsMinusOne: false,
  outcomes: ['it stays registered', 'it is unregistered'],
};

/** Text that can only be an attempt at the name of a result. */
const MISSPELT =
  /^\s*(\$(::)?)?((handler|cb)([-_ ]?(pass|done|continue)|_\w*)|(\w+_)?(pass|unregister))\s*$/i;

const WORD = /^\s*[a-z][\w-]*\s*$/i;

/** Whether a result is the rule's request. A misspelt name throws, and other doubtful text warns. */
export function isRequest(
  { subject, results, request, grantsMinusOne, outcomes }: ResultRule,
  result: unknown,
  warn: Warn,
): boolean {
  if (typeof result !== 'string') return result === results[request];
  if (Object.hasOwn(results, result)) return result === request;
  const names = (): string => nearestNames(result, Object.keys(results)).join(' or ');
  if (MISSPELT.test(result)) {
    const message = `the result of ${subject}: expected ${names()}, not ${quote(result)}`;
    throw new BadResult(EErrtype.E_TYPE, message);
  }
  const isMinusOne = Number(result) === -1;
  const isGranted = isMinusOne && grantsMinusOne;
  if (isMinusOne || WORD.test(result))
    warn(`${subject} gave ${quote(result)}, and ${outcomes[Number(isGranted)]}; return ${names()}`);
  return isGranted;
}
