import { setCounterValue } from '../management/counter-views.js';
import type { Kind } from './kind.js';
import { counterNamed, countOf } from './table.js';

export const setCounter: Kind<'setCounter'> = {
  final: true,
  prepare(site, { counter, value }) {
    const port = site.port();
    return () => void setCounterValue(port, counterNamed(counter)!, countOf(value)!);
  },
};
