// Measures whole programs by their processor time, which other work on the machine disturbs least.
import { strictEqual } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Row } from './measure.js';

export const IBKIT = join(import.meta.dirname, '../../../packages/emulator/bin/ibkit.js');

const PRINT_PEAK = `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

export interface Cost {
  /** Of its output. */
  readonly lines: number;
  /** User and system time of all its threads. */
  readonly cpuSeconds: number;
  /** Known only of ibkit. */
  readonly peakMegabytes: number | undefined;
}

export function costOf(...command: string[]): Cost {
  const script = `set -o pipefail; TIMEFORMAT='cpu %U %S'; { time "$@"; } | wc -l`;
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script, 'bash', ...command], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
  });
  strictEqual(status, 0, stderr);
  const [, user, system] = /^cpu (\S+) (\S+)$/m.exec(stderr)!;
  const peakKibibytes = /^peak (\d+)$/m.exec(stderr)?.[1];
  return {
    lines: Number(stdout),
    cpuSeconds: Number(user) + Number(system),
    peakMegabytes: peakKibibytes ? (Number(peakKibibytes) * 1024) / 1e6 : undefined,
  };
}

export function costOfIbkit(...args: string[]): Cost {
  return costOf(process.execPath, '--import', `data:text/javascript,${PRINT_PEAK}`, IBKIT, ...args);
}

export function spent({ cpuSeconds, peakMegabytes }: Cost): string {
  return `${cpuSeconds.toFixed(1)} s of CPU${peakMegabytes ? `, ${peakMegabytes.toFixed(0)} MB` : ''}`;
}

export function growthRow(work: string, whole: Cost, tenth: Cost): Row {
  const time = whole.cpuSeconds / tenth.cpuSeconds;
  const memory = whole.peakMegabytes! / tenth.peakMegabytes!;
  return {
    work,
    ours: spent(whole),
    peer: `a tenth as many: ${spent(tenth)}`,
    ratio: `${time.toFixed(1)}× the time, ${memory.toFixed(1)}× the memory`,
  };
}

/** Lends a path in a folder that is removed afterwards. */
export function withFile<T>(name: string, use: (path: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'ibkit-bench-'));
  try {
    return use(join(folder, name));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
