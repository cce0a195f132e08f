// What this process was started with, and so owes to the program that it runs. Node marks descriptors
// close-on-exec and resets ignored signals before any script runs, so both are told from their traces.
import { constants, fstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { constants as os } from 'node:os';
import { basename } from 'node:path';

const OF_AN_EVENT_LOOP = /^anon_inode:\[(eventpoll|eventfd|io_uring)\]$/;

/** The descriptors above 2 that are not Node's own. Ask before anything else is opened. */
export function inheritedDescriptors(): number[] {
  const targets = descriptorsOf('self');
  const ofParent = new Set(descriptorsOf(process.ppid).values());
  const numbersOf = (test: (target: string) => boolean): number[] =>
    [...targets].filter(([, target]) => test(target)).map(([fd]) => fd);
  const lastOfLoops = Math.max(...numbersOf((target) => OF_AN_EVENT_LOOP.test(target)));
  const isNodes = (fd: number, target: string): boolean => {
    if (OF_AN_EVENT_LOOP.test(target)) return true;
    // For its standard streams, Node opens the terminal again, and /dev/null.
    if (fstatSync(fd).isCharacterDevice()) return fd > lastOfLoops;
    // Both ends of make's jobserver are here too, but make has them as well.
    if (!target.startsWith('pipe:') || ofParent.has(target)) return false;
    return new Set(numbersOf((other) => other === target).map(isWriteOnly)).size === 2;
  };
  return [...targets].filter(([fd, target]) => fd > 2 && !isNodes(fd, target)).map(([fd]) => fd);
}

/** Whether `nohup` started this process, or its parent ignores SIGHUP. */
export function ignoresHangup(): boolean {
  const ignored = /^SigIgn:\s+(\w+)/m.exec(orEmpty(() => textOf(`${process.ppid}/status`)))?.[1];
  return (
    ((BigInt(`0x${ignored ?? 0}`) >> BigInt(os.signals.SIGHUP - 1)) & 1n) === 1n ||
    // Bash and zsh name the command that they start.
    basename(process.env._ ?? '') === 'nohup' ||
    // This is what nohup puts in place of a terminal.
    (orEmpty(() => readlinkSync('/proc/self/fd/0')) === '/dev/null' && isWriteOnly(0))
  );
}

function descriptorsOf(pid: number | 'self'): Map<number, string> {
  const folder = `/proc/${pid}/fd`;
  const targets = new Map<number, string>();
  for (const fd of orEmpty(() => readdirSync(folder))) {
    const target = orEmpty(() => readlinkSync(`${folder}/${fd}`));
    if (target) targets.set(Number(fd), target);
  }
  return targets;
}

function isWriteOnly(fd: number): boolean {
  const flags = /^flags:\s+(\d+)/m.exec(orEmpty(() => textOf(`self/fdinfo/${fd}`)))?.[1] ?? '0';
  return (Number.parseInt(flags, 8) & constants.O_WRONLY) !== 0;
}

const textOf = (path: string): string => readFileSync(`/proc/${path}`, 'latin1');

/** A process may have ended or be another user's, and a descriptor may have been closed. */
function orEmpty<Result>(read: () => Result): Result | '' {
  try {
    return read();
  } catch {
    return '';
  }
}
