// A process group would miss daemons, and cost the program its terminal. What `exec` started is
// known instead by a variable that it inherits, whose value no other run has.
import type { ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const GRACE_MS = 3000;
const POLL_MS = 20;

/** Asks the child, and each process that has `mark` in its environment, to end; then makes them. */
export async function endMarked(mark: string, child: ChildProcess): Promise<void> {
  const asked = new Set<number>();
  const graceEnd = performance.now() + GRACE_MS;
  for (;;) {
    const pids = new Set(marked(mark));
    if (child.pid && child.exitCode === null && child.signalCode === null) pids.add(child.pid);
    const lateMs = performance.now() - graceEnd;
    if (pids.size === 0 || lateMs > GRACE_MS) return;
    for (const pid of pids) {
      if (lateMs > 0 || !asked.has(pid)) send(pid, lateMs > 0 ? 'SIGKILL' : 'SIGTERM');
      asked.add(pid);
    }
    await sleep(POLL_MS);
  }
}

function marked(mark: string): number[] {
  const hasMark = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(mark);
    } catch {
      // It has ended, or it is another user's.
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && hasMark(name))
    .map(Number);
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended meanwhile.
  }
}
