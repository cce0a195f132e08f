import { readFileSync } from 'node:fs';
import { readLog } from '@ibkit/dissect';
import { describe, expect, test } from 'vitest';
import { sharedFiles, sharedPath } from '#oracle';

const LAYOUTS = {
  'mlx5 error CQE': 'mlx5.errorCqe',
  'mlx5 send WQE': 'mlx5.sendWqe',
  'mlx4 error line': 'hermon.errorCqe',
  'mthca error CQE': 'arbel.errorCqe',
  'OpenSM trap log line': 'opensm.trap',
};

const eachLine = (change) => (text) => text.split('\n').map(change).join('\n');
const prefixed = (prefix) => eachLine((line, i) => prefix(i) + line);
const wrapped = (width) =>
  eachLine((line) => line.replace(new RegExp(`(.{1,${width}})(?: +|$)`, 'g'), '> > $1\n').trim());

const PASTES = {
  'as it is': (text) => text,
  'with CRLF and a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'with upper-case hex': (text) => text.replace(/\b(?:0x)?[0-9a-f]+\b/g, (s) => s.toUpperCase()),
  'all in upper case': (text) => text.toUpperCase(),
  'with no time stamps': (text) => text.replace(/\[ *\d+\.\d+\] /g, ''),
  'in syslog': prefixed((i) => `Mar  3 10:15:${10 + i} node07 kernel: `),
  'in the journal': prefixed((i) => `2031-03-03T10:15:${10 + i}+0100 node07 kernel: `),
  'from dmesg -T': prefixed((i) => `[Mon Mar  3 10:15:${10 + i} 2031] `),
  'from /dev/kmsg': prefixed((i) => `4,${900 + i},${51237590 + i},-;`),
  'from mpirun --tag-output': prefixed(() => '[1,12]<stderr>:'),
  'from srun --label': prefixed(() => ' 12: '),
  'from cat -n': prefixed((i) => `    ${i + 1}\t`),
  'in colour': eachLine((line) => `\x1b[31m${line}\x1b[0m`),
  'in JSON records': eachLine((line) => JSON.stringify({ log: `${line}\n`, stream: 'stderr' })),
  'with no-break spaces': (text) => text.replaceAll(' ', '\u00a0'),
  'double spaced': (text) => text.replaceAll('\n', '\n\n'),
  'among other lines': eachLine((line) => `${line}\nusb 1-1: new device number 4`),
  'wrapped at 72': wrapped(72),
  'wrapped at 40': wrapped(40),
  'as quoted-printable': eachLine((line) => line.replace(/.{75}(?=.)/g, '$&=\n')),
};

describe.for(sharedFiles('dumps', /\.txt$/))('$name', ({ name, path }) => {
  test.skipIf(!path).for(Object.keys(PASTES))('%s', (paste) => {
    const expected = JSON.parse(readFileSync(sharedPath('data/dumps/expected.json'), 'utf8'))[name];
    const findings = readLog(PASTES[paste](readFileSync(path, 'utf8')));

    expect(findings.filter(({ isEcho }) => !isEcho)).toMatchObject(
      expected.map(({ layout, ...fields }) => ({
        layout: LAYOUTS[layout],
        fields: Object.fromEntries(Object.entries(fields).map(([key, is]) => [key, Number(is)])),
        explanation: expect.stringMatching(/\w/),
      })),
    );
    expect(findings.flatMap(({ problem }) => problem ?? [])).toEqual([]);
  });
});
