import { ArgumentError, checkKeys, nearestNames } from '@ibkit/codec';
import { expect, test } from 'vitest';

const NAMES = ['sl', 'to', 'operation', 'destQp', 'retryCount', 'rnrRetryCount', 'size'];

test.for([
  ['destQP', 'destQp'],
  ['dest_qp', 'destQp'],
  ['op', 'operation'],
  ['retry_cnt', 'retryCount'],
  ['rnrRetry', 'rnrRetryCount'],
  ['sise', 'size'],
])('%s is nearest to %s', ([wanted, nearest]) => {
  expect(nearestNames(wanted, NAMES)[0]).toBe(nearest);
});

test('an unknown key is refused with the nearest, in text that is safe to print', () => {
  expect(() => checkKeys('run', { 'siz\x1b': 1 }, { size: true, count: true })).toThrow(
    new ArgumentError('run: there is no key "siz\\x1b"; the nearest is "size"'),
  );
  expect(() => checkKeys('run', { toString: 1 }, {}, (text) => new TypeError(text))).toThrow(
    new TypeError('run: there is no key "toString"'),
  );
  expect(() => checkKeys('run', 'fast', {})).toThrow('run: expected an object, not "fast"');
  expect(() => checkKeys('run', { size: 1, other: undefined }, { size: true })).not.toThrow();
});
