import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { constants } from 'node:os';
import { buildLibrary } from '@ibkit/bridge';
import { naming } from '../../input/file-errors.js';
import { asInput } from '../../live/live-subnet.js';
import { SIGNAL_BASE } from '../exit-status.js';
import { ENDING_SIGNALS } from '../follow.js';
import { ProgressLine } from '../progress.js';
import type { FabricFlags } from './flags.js';
import { ignoresHangup } from './inherited.js';
import { lacksTools, TOOLS_FOLDER, withSubnet } from './with-subnet.js';

const forShell = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

export function serveHere(flags: FabricFlags): Promise<void> {
  return withSubnet(flags, async ({ environment, stopped }) => {
    const isNohup = ignoresHangup();
    const signalled = ENDING_SIGNALS.filter((signal) => !isNohup || signal !== 'SIGHUP').map(
      (signal) => once(process, signal),
    );
    const lines = Object.entries(environment).map(
      ([name, value]) => `export ${name}=${forShell(value)}\n`,
    );
    if (lacksTools(process.env.PATH ?? '')) lines.push(`export PATH="$PATH:${TOOLS_FOLDER}"\n`);
    // Unlike a write to the stream, whose failure would end the process before it has tidied up.
    naming('cannot write the result', () => writeSync(1, lines.join('')));
    await Promise.race([stopped, ...signalled]);
  });
}

/** Starts the same command without `--detach`, and passes on what it says until it is ready. */
export async function serveDetached(): Promise<void> {
  const args = process.argv.slice(1).filter((arg) => arg !== '--detach');
  // As many compiler threads as there are spare cores. Node's four would crowd out the clients.
  const server = spawn(process.execPath, ['--v8-pool-size=0', ...args], {
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  // It is out of the terminal's reach, and one that nobody waits for any more must not come up.
  for (const signal of ENDING_SIGNALS) process.on(signal, () => server.kill(signal));
  const line = new ProgressLine();
  const ticks = setInterval(
    () => line.update(() => `Bring-up, ${Math.floor(process.uptime())} s`),
    250,
  ).unref();
  const stopProgress = (): void => {
    clearInterval(ticks);
    line.clear();
  };
  server.stderr.on('data', (text) => {
    line.clear();
    process.stderr.write(text);
  });
  const ended = once(server, 'close');
  for await (const environment of server.stdout) {
    stopProgress();
    // Nobody could reach a fabric whose variables were lost.
    process.stdout.write(environment, (error) => error && server.kill());
    await new Promise(setImmediate);
    server.stderr.destroy();
    server.unref();
    return;
  }
  stopProgress();
  const [status, signal] = (await ended) as [number | null, NodeJS.Signals];
  process.exitCode = status ?? SIGNAL_BASE + constants.signals[signal];
}

export async function buildBridge(): Promise<void> {
  process.stdout.write(`${await asInput(buildLibrary())}\n`);
}
