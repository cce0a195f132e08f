import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import wrapAnsi from 'wrap-ansi';
import { indent, paragraph } from '../dist/cli/decode/prose.js';

const PACKAGE = join(import.meta.dirname, '..');
const BIN = join(PACKAGE, 'bin/ibkit.js');
const node = (args, input = '') => spawnSync(process.execPath, args, { input, encoding: 'utf8' });

/** The source of the chunks that a command loads. */
function loadedBy(...args) {
  const spy = `process.on('exit', () => console.error(...require('${PACKAGE}/bin/bundle-loader.js').chunks.keys()));
    process.argv.splice(1, 0, '${BIN}'); delete process._eval; process.execArgv = []; require('${BIN}')`;
  const { stderr, status } = node(['-e', spy, '--', ...args]);
  expect(status).toBe(0);
  const names = stderr.trim().split(' ');
  return names.map((name) => readFileSync(join(PACKAGE, 'dist/bundle', name), 'utf8')).join('');
}

test('decode does not load the fabric, and run does not load the log reader', () => {
  const [fabric, logReader] = [/\bSubnetManager\b/, /\bLogReader\b/];
  const has = (source) => [fabric.test(source), logReader.test(source)];
  expect(has(loadedBy('decode', '--list'))).toEqual([false, true]);
  expect(has(loadedBy('run'))).toEqual([true, false]);
});

test('bytecode for other settings of V8 is passed over, and the modules give the same result', () => {
  const { stdout } = node([BIN, 'run', '--json']);
  expect(JSON.parse(stdout).traffic.failed).toBe(0);
  expect(node(['--no-opt', BIN, 'run', '--json']).stdout).toBe(stdout);
  expect(node([join(PACKAGE, 'dist/cli/main.js'), 'run', '--json']).stdout).toBe(stdout);
});

test('paragraphs break where wrap-ansi breaks them', () => {
  const length = fc.oneof(fc.nat(12), fc.nat(12), fc.integer({ min: 1, max: 100 }));
  const word = fc.tuple(fc.constantFrom(...'abcdefghij.-$漢'), length).map(([c, n]) => c.repeat(n));
  const plain = fc.integer({ min: 1, max: 95 }).map((n) => 'x'.repeat(n));
  const words = fc.oneof(fc.array(word, { maxLength: 30 }), fc.array(plain));
  fc.assert(
    fc.property(words, (list) => {
      const text = list.join(' ');
      expect(paragraph(text)).toBe(indent(wrapAnsi(text, 92)));
    }),
    { numRuns: 300 },
  );
});
