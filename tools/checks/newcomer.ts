import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

export const ROOT = join(import.meta.dirname, '../..');

/** Ours, without what pnpm and vitest add to it that would help a package find this checkout. */
export const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(NODE_PATH|npm_(?!config_(registry|cache|userconfig)$).*)$/.test(name),
  ),
);

/** An empty project outside the checkout, removed when the current test ends. */
export function emptyProject() {
  const cwd = mkdtempSync(join(tmpdir(), 'ibkit-'));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
  const run = async (program: string, ...args: string[]) =>
    (await promisify(execFile)(program, args, { cwd, env })).stdout;
  write('package.json', '{ "private": true }');
  return {
    cwd,
    write,
    run,
    install: (...specs: string[]) =>
      run('npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...specs),
    ibkit: (...args: string[]) => run(join(cwd, 'node_modules/.bin/ibkit'), ...args),
  };
}
