import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { hasProgram } from '#oracle';
import { emptyProject, ROOT } from '../newcomer.ts';

const NOT_COMMITTED = ['.git', '.turbo', 'node_modules', 'dist'];

test('npm installs the command from a git URL', { timeout: 480_000 }, async ({ skip }) => {
  skip(!hasProgram('git', 'git'));
  // A repository of its own, so that this tests the files as they are now.
  const origin = emptyProject();
  const filter = (path) => !NOT_COMMITTED.includes(basename(path));
  cpSync(ROOT, origin.cwd, { recursive: true, filter });
  await origin.run('git', 'init', '--quiet');
  await origin.run('git', 'add', '--all');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  await origin.run('git', ...author, 'commit', '--quiet', '--no-gpg-sign', '--message=ibkit');

  const { install, ibkit } = emptyProject();
  await install(`git+file://${origin.cwd}`);
  expect(JSON.parse(await ibkit('run', '--json')).traffic).toMatchObject({ completed: 32 });
  // Worker threads load the packages themselves, not the bundle.
  expect(await ibkit('run', '--seeds', '1..2')).toBe('2 of 2 seeds passed\n');
});
