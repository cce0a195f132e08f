import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { ENDING_SIGNALS } from '../follow.js';

/** Passes on the signals that this process gets. Gives what to call once the child has ended. */
export function passSignals(child: () => ChildProcess): () => Promise<unknown> {
  let witness = [0, 1, 2].some(isatty) ? startWitness() : undefined;
  for (const signal of [...ENDING_SIGNALS, 'SIGUSR1', 'SIGUSR2'] as const) {
    process.on(signal, async () => {
      // Ctrl-C reaches the whole process group, and many programs take a second for "do not tidy up".
      if (signal === 'SIGINT' && witness) {
        const wasInterrupted = witness();
        witness = startWitness();
        if ((await wasInterrupted) && groupOf(child().pid) === groupOf(process.pid)) return;
      }
      child().kill(signal);
    });
  }
  return async () => {
    const last = witness;
    witness = undefined;
    return last?.();
  };
}

/**
 * Node does not tell who sent a signal, so another member of the group is asked whether it got one
 * too. The function that this gives ends that process, and says.
 */
function startWitness(): () => Promise<boolean> {
  const cat = spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {});
  const ended = new Promise<boolean>((resolve) =>
    cat.on('close', (_, signal) => resolve(signal === 'SIGINT')),
  );
  return () => {
    cat.stdin?.destroy();
    return ended;
  };
}

function groupOf(pid: number | undefined): string | undefined {
  try {
    return /.*\) \S \d+ (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))?.[1];
  } catch {
    // It has ended.
    return undefined;
  }
}
