import { type AnyCounter, EVERY_COUNTER, setCounterValue } from '../management/counter-views.js';
import type { Kind } from './kind.js';

/** perfquery and ibsim write the same names with a capital. */
function counterNamed(name: unknown): AnyCounter | undefined {
  return EVERY_COUNTER.find((known) => known.toLowerCase() === String(name).toLowerCase());
}

function countOf(value: unknown): bigint | undefined {
  const isWhole =
    typeof value === 'string'
      ? /^(\d{1,20}|0x[\da-f]{1,16})$/i.test(value)
      : typeof value === 'bigint' || Number.isSafeInteger(value);
  const count = isWhole ? BigInt(value as number) : undefined;
  return count !== undefined && BigInt.asUintN(64, count) === count ? count : undefined;
}

export const setCounter: Kind<'setCounter'> = {
  final: true,
  fields: {
    counter: {
      expected: `one of ${EVERY_COUNTER.join(', ')}`,
      accepts: (name) => typeof name === 'string' && counterNamed(name) !== undefined,
    },
    value: {
      expected: 'a whole number of up to 64 bits, as text if it has more than 53',
      accepts: (value) => countOf(value) !== undefined,
    },
  },
  prepare(site, { counter, value }) {
    const port = site.port();
    return () => void setCounterValue(port, counterNamed(counter)!, countOf(value)!);
  },
};
