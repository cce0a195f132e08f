import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { serve } from '@ibkit/emulator';
import { onTestFinished } from 'vitest';
import { scratchPath } from '#oracle';
import { buildLoopback, Program, runPair } from '../../../tools/bench/src/program-pair.ts';

/** Three switches away from the first host. */
export const FAR = { host: 'host-7', address: '127.1.0.8' };

const sourceOf = (program) => join(import.meta.dirname, `c/${program}-cases.c`);

/** The names of the cases in `c/PROGRAM-cases.c`. */
export function casesOf(program) {
  const source = readFileSync(sourceOf(program), 'utf8');
  return Array.from(source.matchAll(/^CASE\((\w+)\)/gm), ([, name]) => name);
}

export async function compileCases(program, output, flags = []) {
  await promisify(execFile)('gcc', [
    ...flags,
    sourceOf(program),
    '-pthread',
    '-libverbs',
    '-o',
    output,
  ]);
}

/** A fabric for real programs, which ends with the test, as they do. */
export async function verbsRig(options = {}) {
  const [warnings, staleReports] = [[], []];
  const live = await serve({
    topology: 'fat-tree:4x2',
    onWarning: (text) => (text.includes('memory region (key') ? staleReports : warnings).push(text),
    ...options,
  });
  const stop = new AbortController();
  let isOpen = true;
  const close = () => {
    stop.abort();
    if (isOpen) live.close();
    isOpen = false;
    if (warnings.length > 0) throw new Error(warnings.join('\n'));
  };
  onTestFinished(close);
  let loopback = '';
  return {
    live,
    /** Each warning of a memory region that cannot be reached. Any other warning fails the test. */
    staleReports,
    /** Finishes the capture. */
    close,
    start(command, env = {}) {
      const program = new Program(command, { ...live.environment, ...env });
      stop.signal.addEventListener('abort', () => program.process.kill('SIGKILL'));
      return program;
    },
    /** The server runs on the far host. `PORT` in the client's command is the one that it got. */
    pair(server, client = `${server} -p PORT 127.0.0.1`) {
      loopback ||= buildLoopback(scratchPath());
      return runPair({
        env: live.environment,
        loopback,
        serverHost: FAR.host,
        server: server.split(' '),
        client: (port) => client.replace('PORT', port).split(' '),
        signal: stop.signal,
      });
    },
  };
}
