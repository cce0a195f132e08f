// The filter box: terms that must all hold, such as `qp:0x41 is:nak -write`.
import type { Row } from './model.js';

type Test = (row: Row) => boolean;

export const MARKS = {
  nak: (row) => row.isNak,
  resent: (row) => row.isResent,
  damaged: (row) => row.isDamaged,
  mad: (row) => row.isMad,
} satisfies Record<string, Test>;

const BY_NUMBER: Record<string, (wanted: number) => Test> = {
  lid(wanted) {
    const address = `LID ${wanted}`;
    return (row) => row.source === address || row.destination === address;
  },
  qp:
    (wanted) =>
    ({ flow }) =>
      flow?.destQp === wanted || flow?.reverse?.destQp === wanted,
  psn: (wanted) => (row) => row.psn === wanted,
  frame: (wanted) => (row) => row.index === wanted,
};

/** Throws an error that names a term that makes no sense. */
export function parseFilter(query: string): Test {
  const tests = (query.toLowerCase().match(/-?"[^"]*"?|\S+/g) ?? []).map((term): Test => {
    if (!/^-./.test(term)) return testOf(term);
    const test = testOf(term.slice(1));
    return (row) => !test(row);
  });
  return (row) => tests.every((test) => test(row));
}

function testOf(term: string): Test {
  const [, key = '', value = ''] = /^([a-z]+):(.*)$/.exec(term) ?? [];
  if (key === 'is') {
    if (Object.hasOwn(MARKS, value)) return MARKS[value as keyof typeof MARKS];
    throw new Error(`${term}: expected one of ${Object.keys(MARKS).join(', ')}`);
  }
  if (Object.hasOwn(BY_NUMBER, key)) {
    if (/^(\d+|0x[0-9a-f]+)$/.test(value)) return BY_NUMBER[key]!(Number(value));
    throw new Error(`${term}: expected a number`);
  }
  const text = new RegExp(term.replaceAll('"', '').replace(/[^\w ]/g, '\\$&'), 'i');
  return (row) =>
    text.test(row.title) ||
    text.test(row.detail) ||
    text.test(row.source) ||
    text.test(row.destination);
}
