import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { hasCompiler } from './gcc.ts';
import { available } from './programs.ts';
import { scratchPath } from './scratch.ts';

let found: boolean | undefined;

/** Whether OpenSM and the diagnostics are there, and what the bridge needs to build its library. */
export function hasManagementTools(): boolean {
  found ??=
    hasCompiler('infiniband/umad.h', 'libibumad-dev') &&
    available(existsSync('/usr/sbin/opensm'), 'opensm') &&
    available(existsSync('/usr/sbin/ibnetdiscover'), 'infiniband-diags');
  return found;
}

/** Tries until `check` passes. The limit is only for a test that is going to fail. */
export function eventually<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  return vi.waitFor(check, { timeout: 45_000, interval: 50 });
}

type Variables = Record<string, string>;

/** Runs programs with a bridge's variables. Whatever still runs when the test ends is killed. */
export function programsOn(environment: Variables) {
  /** `command` is split at its spaces. */
  function start(command: string, variables: Variables = {}) {
    const [program, ...args] = command.split(' ');
    const env = { PATH: '/usr/sbin:/usr/bin:/bin', ...environment, ...variables };
    const child = spawn(program!, args, { env });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    }
    const ended = once(child, 'close').then(([status, signal]) => ({ status, signal, ...output }));
    const kill = (signal: NodeJS.Signals = 'SIGKILL') => {
      child.kill(signal);
      return ended;
    };
    onTestFinished(async () => void (await kill()));
    return { child, output, ended, kill };
  }

  /** What a command prints. It must succeed, with nothing to say on stderr. */
  async function run(command: string, variables?: Variables): Promise<string> {
    const { status, stdout, stderr } = await start(command, variables).ended;
    expect({ command, status, stderr }).toEqual({ command, status: 0, stderr: '' });
    return stdout;
  }

  /** `settings` are lines of its configuration file, which stands in for the machine's. */
  function opensm(flags = '', settings = '', variables: Variables = {}) {
    const folder = scratchPath();
    const [config, logFile] = [join(folder, 'opensm.conf'), join(folder, 'opensm.log')];
    writeFileSync(config, `force_log_flush TRUE\nlog_file ${logFile}\n${settings}\n`);
    const own = { OSM_CACHE_DIR: folder, OSM_TMP_DIR: folder, ...variables };
    const log = (): string => readFileSync(logFile, 'utf8');
    return {
      ...start(`opensm -F ${config} ${flags}`.trim(), own),
      log,
      logs: (text: string | RegExp) => eventually(() => expect(log()).toMatch(text)),
      /** Less the traps, which it logs at the same level, and an answer that came as it left. */
      errors: () =>
        log()
          .split('\n')
          .filter((line) => /ERR| 0x01 -> (?!log_trap_info|.*since we are exiting)/.test(line)),
    };
  }

  return { start, run, opensm };
}
