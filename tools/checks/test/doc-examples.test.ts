// Runs each `js` block, whose output is the `text` block that follows it, and each `$ ` line of a
// `console` block, whose output follows it. A block with `file=NAME` in its info string is saved
// under that name first. `pnpm generate` writes the outputs into the pages.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasManagementTools, hasTcl, hasVerbsPrograms, scratchPath } from '#oracle';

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

const FENCED = /^```(\w*)(?: file=(\S+))?\n(.*?)^```$/gms;
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');
const blocksOf = (page) =>
  Array.from(textOf(page).matchAll(FENCED), ([, language, file, body]) => ({
    language,
    file,
    body,
  }));

const runs = ({ language }) => language === 'js' || language === 'console';
const runsRealPrograms = ({ body }) => /^\$ ibkit exec|await (serve|Bridge\.open)\(/m.test(body);

test.for(packageReadmes)('%s has an example', (page) => {
  expect(blocksOf(page).some(runs)).toBe(true);
});

/** A folder from which the packages can be imported, and the `ibkit` command and docs/ are found. */
function workplace() {
  const cwd = scratchPath();
  symlinkSync(join(import.meta.dirname, '../node_modules'), join(cwd, 'node_modules'));
  symlinkSync(join(ROOT, 'docs'), join(cwd, 'docs'));
  mkdirSync(join(cwd, 'bin'));
  symlinkSync(join(ROOT, bin.ibkit), join(cwd, 'bin/ibkit'));
  const env = { ...process.env, FORCE_COLOR: '0', PATH: `${cwd}/bin:${process.env.PATH}` };
  return { cwd, env, encoding: 'utf8' };
}

function transcript(command, options) {
  const { stdout, status } = spawnSync('sh', ['-c', `exec 2>&1; ${command}`], options);
  return `$ ${command}\n${stdout}${status === 0 ? '' : `[exit status ${status}]\n`}`;
}

test.for(pages.filter((page) => blocksOf(page).some(runs)))(
  'the examples in %s print what it says',
  async (page, { skip }) => {
    skip(blocksOf(page).some(runsRealPrograms) && !hasManagementTools());
    skip(page.includes('verbs-programs') && !hasVerbsPrograms());
    skip(blocksOf(page).some(({ language }) => language === 'tcl') && !hasTcl());
    const options = workplace();
    let printed: string | undefined;
    const rerun = textOf(page).replace(FENCED, (block, language, file, body) => {
      let shown = printed ?? body;
      if (printed !== undefined) expect(language, 'the block after a js block').toBe('text');
      if (file) writeFileSync(join(options.cwd, file), body);
      printed =
        language === 'js'
          ? execFileSync(process.execPath, ['--input-type=module', '-e', body], options)
          : undefined;
      if (language === 'console') {
        const commands = body.match(/(?<=^\$ ).*/gm);
        shown = commands.map((command) => transcript(command, options)).join('');
      }
      return `${block.slice(0, block.indexOf('\n'))}\n${shown}\`\`\``;
    });
    expect(printed, 'output that the page does not show').toBeUndefined();
    await expect(rerun).toMatchFileSnapshot(join(ROOT, page));
  },
);
