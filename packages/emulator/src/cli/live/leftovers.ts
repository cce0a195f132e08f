// A process group would miss daemons, and cost the program its terminal. What `exec` started is
// known instead by a variable that it inherits, whose value no other run has.
import type { ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveSubnet } from '../../live/live-subnet.js';
import { ENDING_SIGNALS } from '../follow.js';
import { warn } from '../output.js';

/** For a process that does not use the fabric, such as the writer of a log, to finish. */
const PATIENCE_MS = 5000;
/** For one that does, such as the server of a client that has just finished. */
const MOMENT_MS = 500;
/** From SIGTERM to SIGKILL, and from SIGKILL to giving up. */
const GRACE_MS = 3000;
const POLL_MS = 20;
const LONGEST_COMMAND = 80;
/** It runs until it is ended, so ending it is no news. */
const DAEMON = 'opensm';

/**
 * Ends the child and each process that has `mark` in its environment: after a moment those that use
 * the fabric, and the others if they do not finish soon. A signal cuts that wait short.
 */
export async function endLeftovers(
  mark: string,
  child: ChildProcess,
  live: LiveSubnet,
): Promise<void> {
  if (child.pid === undefined) return;
  const isChildRunning = child.exitCode === null && child.signalCode === null;
  const left = new Set([...marked(mark), ...(isChildRunning ? [child.pid] : [])]);
  if (left.size === 0) return;
  let patienceEndMs = performance.now() + PATIENCE_MS;
  const hurry = (): void => {
    patienceEndMs = Math.min(patienceEndMs, performance.now());
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, hurry);
  const askedAtMs = new Map<number, number>();
  const momentEndMs = performance.now() + MOMENT_MS;
  let users: Set<number> | undefined;
  while (left.size > 0 && performance.now() < patienceEndMs + 2 * GRACE_MS) {
    const nowMs = performance.now();
    if (nowMs > momentEndMs) users ??= await usersOf(live);
    for (const pid of left) {
      if (askedAtMs.has(pid)) {
        if (nowMs > askedAtMs.get(pid)! + GRACE_MS) send(pid, 'SIGKILL');
        continue;
      }
      const isExpected = pid === child.pid || read(pid, 'comm').trim() === DAEMON;
      if (!isExpected && !users?.has(pid) && nowMs < patienceEndMs) continue;
      const [command, cause] = [commandOf(pid), users?.has(pid) ? 'using the fabric' : 'running'];
      askedAtMs.set(pid, nowMs);
      if (send(pid, 'SIGTERM') && !isExpected)
        warn(`ended process ${pid}, which was still ${cause}: ${command}`);
    }
    await sleep(POLL_MS);
    // A process shows no environment while it starts another program, so one that was seen stays.
    for (const pid of left) if (!isRunning(pid)) left.delete(pid);
    for (const pid of marked(mark)) left.add(pid);
  }
  for (const signal of ENDING_SIGNALS) process.off(signal, hurry);
}

async function usersOf(live: LiveSubnet): Promise<Set<number>> {
  try {
    return new Set((await live.control({ command: 'status' })).clients.map(({ pid }) => pid));
  } catch {
    // The emulation has failed, which is reported elsewhere.
    return new Set();
  }
}

function marked(mark: string): number[] {
  const seen = new Set<number>();
  const found: number[] = [];
  // A process may start another and end between the listing and the look at it.
  for (let round = 0; round < 2; round++) {
    for (const pid of processIds()) {
      if (seen.has(pid)) continue;
      seen.add(pid);
      if (read(pid, 'environ').split('\0').includes(mark)) found.push(pid);
    }
  }
  return found;
}

function processIds(): number[] {
  try {
    return readdirSync('/proc').map(Number).filter(Number.isInteger);
  } catch (error) {
    warn(`cannot look for processes that are left over (${(error as NodeJS.ErrnoException).code})`);
    return [];
  }
}

/** Empty if the process has ended, or is another user's. */
function read(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** One whose main thread has ended shows as a zombie, while its other threads run. */
const isRunning = (pid: number): boolean =>
  /^(State:\s+[^ZX\s]|Threads:\s+(?!1$)[1-9])/m.test(read(pid, 'status'));

function commandOf(pid: number): string {
  const command = (read(pid, 'cmdline') || read(pid, 'comm')).replace(/[\0\s]+/g, ' ').trim();
  return command.length > LONGEST_COMMAND ? `${command.slice(0, LONGEST_COMMAND)}...` : command;
}

/** Returns whether the process was still there. */
function send(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
