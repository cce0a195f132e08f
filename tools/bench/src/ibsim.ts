import { ok, strictEqual } from 'node:assert';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { machine, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from '@ibkit/emulator';
import { median, type Row, timed } from './measure.js';
import { childrenCpuSeconds, IBKIT } from './processes.js';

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

/** Says so if not. */
export function hasIbsim(): boolean {
  const files = ['/usr/bin/ibsim', UMAD2SIM, '/usr/sbin/opensm', '/usr/sbin/ibnetdiscover'];
  if (files.every(existsSync)) return true;
  console.error(
    "Not measured against ibsim: it needs Debian's ibsim-utils, opensm and infiniband-diags",
  );
  return false;
}

export const ibsim: Simulator = async (file, folder) => {
  const env = { IBSIM_SOCKNAME: basename(folder) };
  const log = join(folder, 'ibsim.log');
  const output = openSync(log, 'w');
  // It sets memory aside by these limits, so they are no higher than the file needs.
  const nodes = [...readFileSync(file, 'utf8').matchAll(/^(Switch|Ca)\s+(\d+)/gm)];
  const switches = nodes.filter(([, kind]) => kind === 'Switch').length;
  const ports = nodes.reduce((sum, [, , count]) => sum + Number(count), switches);
  const args = [
    '-s',
    '-n',
    '-N',
    `${nodes.length + 1}`,
    '-S',
    `${switches + 1}`,
    '-P',
    `${ports + 256}`,
    file,
  ];
  const server = spawn('/usr/bin/ibsim', args, { env, stdio: ['ignore', output, output] });
  while (!readFileSync(log, 'utf8').includes('simulator ready')) {
    strictEqual(server.exitCode, null, readFileSync(log, 'utf8'));
    await sleep(5);
  }
  return [server, { ...env, LD_PRELOAD: UMAD2SIM }];
};

/** In seconds. `cpu` is that of the simulator and both programs together. */
type Times = Record<'opensm' | 'discover' | 'all' | 'cpu', number>;

/** Starts a simulator, runs `opensm -o` and then `ibnetdiscover`, and stops it. */
async function round(simulator: Simulator, topology: string, hosts: number): Promise<Times> {
  const cwd = mkdtempSync(join(tmpdir(), 'ibkit-bench-'));
  writeFileSync(join(cwd, 'fabric.topo'), topology);
  const [cpuBefore, startMs] = [childrenCpuSeconds(), performance.now()];
  const [server, variables] = await simulator(join(cwd, 'fabric.topo'), cwd);
  const ended = once(server, 'exit');
  const env = { ...variables, SIM_HOST: 'host-0', OSM_CACHE_DIR: cwd, OSM_TMP_DIR: cwd };
  const options = { cwd, env, stdio: 'pipe', maxBuffer: 2 ** 28 } as const;
  let printed = '';
  const run = (program: string, ...args: string[]): number =>
    timed(() => {
      printed = String(execFileSync(`/usr/sbin/${program}`, args, options));
    }) / 1e9;
  let times: Omit<Times, 'cpu'>;
  try {
    times = {
      opensm: run('opensm', '-o', '-f', join(cwd, 'opensm.log')),
      discover: run('ibnetdiscover'),
      all: (performance.now() - startMs) / 1e3,
    };
    ok(readFileSync(join(cwd, 'opensm.log'), 'utf8').includes('SUBNET UP'));
    strictEqual(printed.match(/^Ca\t/gm)?.length, hosts);
  } finally {
    server.kill();
    await ended;
    rmSync(cwd, { recursive: true });
  }
  return { ...times, cpu: childrenCpuSeconds() - cpuBefore };
}

const WORK: Record<keyof Times, string> = {
  opensm: '`opensm -o`',
  discover: '`ibnetdiscover`',
  all: 'Load a topology, then both programs',
  cpu: 'The same in processor time',
};

/** The real programs against each simulator in turn. */
export async function benchmarkIbsim(topology: string): Promise<Row[]> {
  if (!hasIbsim()) return [];
  const live = await serve({ topology, sm: 'none' });
  const text = await live.control({ command: 'topology' });
  const { hosts } = await live.control({ command: 'status' });
  live.close();

  const rounds: [ours: Times, peer: Times][] = [];
  while (rounds.length < ROUNDS) {
    rounds.push([await round(ibkit, text, hosts), await round(ibsim, text, hosts)]);
  }
  const seconds = (times: number[]): string => `${median(times).toFixed(2)} s`;
  return (Object.keys(WORK) as (keyof Times)[]).map((key) => ({
    work: `${WORK[key]}, \`${topology}\` (${hosts} hosts)`,
    ours: seconds(rounds.map(([ours]) => ours[key])),
    peer: `ibsim: ${seconds(rounds.map(([, peer]) => peer[key]))}`,
    ratio: `${median(rounds.map(([ours, peer]) => ours[key] / peer[key])).toFixed(2)}× the time`,
  }));
}
