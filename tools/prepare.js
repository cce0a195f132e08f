// npm installs only the root package of a git URL. So build the command, and put all that it
// imports in packages/node_modules, where Node finds it and `files` packs it.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';

const STAGE = 'node_modules/.standalone';

function pnpm(...args) {
  // A global install would pass its flag on to npx.
  const env = { ...process.env, CI: 'true', npm_config_global: 'false' };
  execFileSync('npx', ['-y', 'pnpm@10', ...args], { env, stdio: 'inherit' });
}

// In a checkout, pnpm links the packages itself.
if (!process.env.npm_config_user_agent?.startsWith('pnpm/')) {
  pnpm('install', '--frozen-lockfile');
  pnpm('run', 'build');
  for (const folder of [STAGE, 'packages/node_modules'])
    rmSync(folder, { recursive: true, force: true });
  const flat = ['--config.inject-workspace-packages=true', '--config.node-linker=hoisted'];
  pnpm('--filter=@ibkit/emulator', 'deploy', '--prod', ...flat, STAGE);
  // A copy, since npm fails to pack pnpm's hard links.
  cpSync(`${STAGE}/node_modules`, 'packages/node_modules', { recursive: true });
}
