// Reads what a handler or a callback returns.
import { nearestNames } from '@ibkit/codec';
import { EErrtype, HandlerReturn, IGECBReturn } from '../constants.js';
import { BadResult, quote } from '../error.js';

/** The names of the results of handlers and of callbacks. */
export const RESULTS: readonly string[] = Object.keys({ ...HandlerReturn, ...IGECBReturn });

/** Text that can only be an attempt at a result. */
const ATTEMPT =
  /^\s*(\$(::)?)?((handler|cb)[-_ ]?(pass|done|continue)|(handler|cb)_\w*|(\w+_)?unregister)\s*$/i;

export function refuseResult(what: string, result: string, results: object): never {
  const names = nearestNames(result, Object.keys(results)).join(' or ');
  throw new BadResult(
    EErrtype.E_TYPE,
    `the result of ${what}: expected ${names}, not ${quote(result)}`,
  );
}

/** Whether a result is the constant `name`, as its number or by name. Refuses a misspelt name. */
export function isResult<Name extends string>(
  what: string,
  result: unknown,
  results: Readonly<Record<Name, number>>,
  name: NoInfer<Name>,
): boolean {
  if (typeof result === 'string' && !Object.hasOwn(results, result) && ATTEMPT.test(result))
    refuseResult(what, result, results);
  return result === results[name] || result === name;
}
