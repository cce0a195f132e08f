import { ok, strictEqual } from 'node:assert';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { machine, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { serve } from '@ibkit/emulator';
import { median, type Row, timed } from './measure.js';

const IBKIT = fileURLToPath(new URL('../../../packages/emulator/bin/ibkit.js', import.meta.url));
const UMAD2SIM = `/usr/lib/${machine()}-linux-gnu/umad2sim/libumad2sim.so`;
const ROUNDS = 5;

/** Starts a fabric from a file, and gives the variables that its programs need. */
type Simulator = (file: string, folder: string) => Promise<[ChildProcess, NodeJS.ProcessEnv]>;

const ibkit: Simulator = async (file) => {
  const args = [IBKIT, 'serve', '--sm', 'none', '--topology', file];
  const server = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const [printed] = await once(server.stdout, 'data');
  const variables = String(printed).matchAll(/^export (\w+)='(.*)'$/gm);
  return [server, Object.fromEntries(Array.from(variables, (match) => match.slice(1)))];
};

const ibsim: Simulator = async (file, folder) => {
  const env = { IBSIM_SOCKNAME: basename(folder) };
  const log = join(folder, 'ibsim.log');
  const output = openSync(log, 'w');
  const args = ['-s', '-n', '-N', '4000', '-S', '1000', '-P', '20000', file];
  const server = spawn('/usr/bin/ibsim', args, { env, stdio: ['ignore', output, output] });
  while (!readFileSync(log, 'utf8').includes('simulator ready')) {
    strictEqual(server.exitCode, null, readFileSync(log, 'utf8'));
    await sleep(20);
  }
  return [server, { ...env, LD_PRELOAD: UMAD2SIM }];
};

/** Nanoseconds for `opensm -o` on a fabric that has just started, and then for `ibnetdiscover`. */
async function round(simulator: Simulator, topology: string, hosts: number): Promise<number[]> {
  const cwd = mkdtempSync(join(tmpdir(), 'ibkit-bench-'));
  writeFileSync(join(cwd, 'fabric.topo'), topology);
  const [server, variables] = await simulator(join(cwd, 'fabric.topo'), cwd);
  const ended = once(server, 'exit');
  try {
    const env = { ...variables, SIM_HOST: 'host-0', OSM_CACHE_DIR: cwd, OSM_TMP_DIR: cwd };
    const run = (program: string, ...args: string[]): string =>
      String(
        execFileSync(`/usr/sbin/${program}`, args, { cwd, env, stdio: 'pipe', maxBuffer: 2 ** 28 }),
      );
    let discovered = '';
    const times = [
      timed(() => run('opensm', '-o', '-f', join(cwd, 'opensm.log'))),
      timed(() => {
        discovered = run('ibnetdiscover');
      }),
    ];
    ok(readFileSync(join(cwd, 'opensm.log'), 'utf8').includes('SUBNET UP'));
    strictEqual(discovered.match(/^Ca\t/gm)?.length, hosts);
    return times;
  } finally {
    server.kill();
    await ended;
    rmSync(cwd, { recursive: true });
  }
}

/** The real programs against each simulator in turn. The simulators' own start is not counted. */
export async function benchmarkIbsim(topology: string): Promise<Row[]> {
  if (
    !['/usr/bin/ibsim', UMAD2SIM, '/usr/sbin/opensm', '/usr/sbin/ibnetdiscover'].every(existsSync)
  ) {
    console.error(
      "Not measured against ibsim: it needs Debian's ibsim-utils, opensm and infiniband-diags",
    );
    return [];
  }
  const live = await serve({ topology, sm: 'none' });
  const text = await live.control({ command: 'topology' });
  const { hosts } = await live.control({ command: 'status' });
  live.close();

  const rounds: [ours: number[], peer: number[]][] = [];
  while (rounds.length < ROUNDS) {
    rounds.push([await round(ibkit, text, hosts), await round(ibsim, text, hosts)]);
  }
  const seconds = (times: number[]): string => `${(median(times) / 1e9).toFixed(2)} s`;
  return ['opensm -o', 'ibnetdiscover'].map((program, i) => ({
    work: `\`${program}\`, \`${topology}\` (${hosts} hosts)`,
    ours: seconds(rounds.map(([ours]) => ours[i]!)),
    peer: `ibsim: ${seconds(rounds.map(([, peer]) => peer[i]!))}`,
    ratio: `${median(rounds.map(([ours, peer]) => ours[i]! / peer[i]!)).toFixed(2)}× the time`,
  }));
}
