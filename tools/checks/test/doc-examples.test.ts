// Runs each `js` block and compares what it prints with the `text` block that follows it. In a
// `console` block, lines after `$ ibkit ...` are what that command prints. A block whose info
// string has `file=NAME` is saved under that name first.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasManagementTools, scratchPath } from '#oracle';

const ROOT = join(import.meta.dirname, '../../..');
const { bin } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

const packageReadmes = readdirSync(join(ROOT, 'packages')).map(
  (name) => `packages/${name}/README.md`,
);
const pages = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
  ...packageReadmes,
];

function blocksOf(page) {
  const fenced = readFileSync(join(ROOT, page), 'utf8').matchAll(
    /^```(\w*)(?: file=(\S+))?\n(.*?)^```$/gms,
  );
  return Array.from(fenced, ([, language, file, body]) => ({ language, file, body }));
}

const runs = ({ language }) => language === 'js' || language === 'console';
const runsRealPrograms = ({ body }) => /^\$ ibkit exec|await (serve|Bridge\.open)\(/m.test(body);

test.for(packageReadmes)('%s has an example', (page) => {
  expect(blocksOf(page).some(runs)).toBe(true);
});

test.for(pages.filter((page) => blocksOf(page).some(runs)))(
  'the examples in %s print what it says',
  (page, { skip }) => {
    skip(blocksOf(page).some(runsRealPrograms) && !hasManagementTools());
    const cwd = scratchPath();
    symlinkSync(join(import.meta.dirname, '../node_modules'), join(cwd, 'node_modules'));
    const env = { ...process.env, FORCE_COLOR: '0' };
    const node = (...args) => execFileSync(process.execPath, args, { cwd, env, encoding: 'utf8' });
    const blocks = blocksOf(page);
    for (const [i, { language, file, body }] of blocks.entries()) {
      if (file) writeFileSync(join(cwd, file), body);
      if (language === 'js')
        expect(node('--input-type=module', '-e', body)).toBe(blocks[i + 1].body);
      if (language !== 'console') continue;
      for (const session of body.split(/^\$ ibkit /m).slice(1)) {
        const [command, ...output] = session.split('\n');
        expect(node(join(ROOT, bin.ibkit), ...command.split(' '))).toBe(output.join('\n'));
      }
    }
  },
);
