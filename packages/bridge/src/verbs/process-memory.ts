import { closeSync, openSync, readFileSync, readSync, statSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import type { Clock } from '@ibkit/fabric';
import { refuseIfShortage } from '../server/descriptors.js';
import { Refusal } from '../server/session.js';

type Identity = Readonly<Record<'pidNamespace' | 'proof' | 'proofAt', bigint> & { thread: number }>;
type Transfer = (
  fd: number,
  bytes: Uint8Array,
  at: number,
  length: number,
  address: number,
) => number;

/** A line of a process's `maps`, cut to the range that was asked for. */
interface Mapping {
  readonly end: number;
  readonly rights: string;
  readonly hasFile: boolean;
}

const MAPPING = /^(\w+)-(\w+) (....) \S+ \S+ (\d)/gm;

/**
 * Another process's memory, reached as an adapter reaches it: directly, whether that process is
 * running, blocked or stopped in a debugger.
 */
export class ProcessMemory {
  #fd: number | undefined;
  #isGone = false;
  #latestThread = 0;

  /** `onGone` hears, before any access fails for that reason, that the process has ended. */
  constructor(
    private readonly pid: number,
    private readonly clock: Clock,
    private readonly onGone: () => void,
  ) {}

  /** Opens it, once sure that the id means the process that gave it. */
  open({ pidNamespace, proof, proofAt, thread }: Identity): void {
    let reason = 'it is in another PID namespace';
    try {
      // There, its id would name some other process here.
      if (statSync('/proc/self/ns/pid', { bigint: true }).ino === pidNamespace) {
        this.#fd = openSync(this.#file(thread, 'mem'), 'r+');
        const found = Buffer.alloc(8);
        readSync(this.#fd, found, 0, found.length, proofAt);
        if (found.readBigUInt64LE() === proof) return;
        reason = '/proc shows another process under that id';
      }
    } catch (error) {
      refuseIfShortage(error);
      const { code } = error as NodeJS.ErrnoException;
      reason = `${code}; it must be this user's and dumpable, with kernel.yama.ptrace_scope below 2`;
    }
    this.close();
    const problem = `the emulator cannot reach the memory of process ${this.pid}`;
    throw new Refusal(constants.errno.EPERM, `${problem}: ${reason}`);
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
    this.#isGone = true;
  }

  /** How the range is mapped; `undefined` if Linux could not pin it all, for writing if `writes`. */
  sharingOf(
    thread: number,
    address: bigint,
    length: bigint,
    writes: boolean,
  ): 'private' | 'shared' | undefined {
    const [start, end] = [Number(address), Number(address + length)];
    const mappings = this.#mappingsOf(start, end, thread);
    this.#latestThread = thread;
    const next = mappings.at(-1)?.end ?? start;
    const isUsable = (mapping: Mapping): boolean =>
      mapping.rights.includes(writes ? 'w' : 'r') && !this.#passesFileEnd(mapping);
    if (next < end || (length > 0n && mappings.length === 0) || !mappings.every(isUsable))
      return undefined;
    return mappings.some(({ rights }) => rights.includes('s')) ? 'shared' : 'private';
  }

  /** Why `access` failed on memory that was registered. */
  obstacleIn(start: number, end: number): 'unmapped' | 'truncated' | 'readOnly' {
    let mappings: Mapping[] = [];
    try {
      mappings = this.#mappingsOf(start, end, this.#latestThread);
    } catch {
      // With no descriptor to spare, the likeliest cause will do.
    }
    if (mappings.some((mapping) => this.#passesFileEnd(mapping))) return 'truncated';
    // Linux lets a debugger write to read-only memory only if that is private.
    return mappings.some(({ rights }) => /^.-.s/.test(rights)) ? 'readOnly' : 'unmapped';
  }

  /** Returns false, and does not call `done`, if the range is not mapped. */
  access(
    direction: 'read' | 'write',
    address: number,
    bytes: Uint8Array,
    at: number,
    length: number,
    done: (ok: boolean) => void,
  ): boolean {
    const transfer: Transfer = direction === 'read' ? readSync : writeSync;
    let moved: number;
    try {
      moved = this.#isGone ? 0 : transfer(this.#fd!, bytes, at, length, address);
    } catch {
      return false;
    }
    if (moved === length) done(true);
    else if (moved > 0) return false;
    else {
      // Its queue pairs have to fall silent, as on hardware, rather than report a fault to their peers.
      if (!this.#isGone) this.clock.after(0, this.onGone);
      this.#isGone = true;
      this.clock.after(0, () => done(false));
    }
    return true;
  }

  /** The process's own files go empty when its main thread ends. A thread that is in a call is alive. */
  #file(thread: number, name: string): string {
    return `/proc/${this.pid}/task/${thread}/${name}`;
  }

  /** The mappings that follow one another from `start` on, up to `end` or a hole. */
  #mappingsOf(start: number, end: number, thread: number): Mapping[] {
    const mappings: Mapping[] = [];
    let next = start;
    for (const [, from, to, rights, inode] of this.#maps(thread).matchAll(MAPPING)) {
      if (next >= end || Number.parseInt(from!, 16) > next) break;
      if (Number.parseInt(to!, 16) <= next) continue;
      next = Math.min(Number.parseInt(to!, 16), end);
      mappings.push({ end: next, rights: rights!, hasFile: inode !== '0' });
    }
    return mappings;
  }

  #passesFileEnd({ end, hasFile }: Mapping): boolean {
    try {
      if (hasFile) readSync(this.#fd!, Buffer.alloc(1), 0, 1, end - 1);
      return false;
    } catch {
      return true;
    }
  }

  #maps(thread: number): string {
    try {
      return readFileSync(this.#file(thread, 'maps'), 'latin1');
    } catch (error) {
      refuseIfShortage(error);
      return '';
    }
  }
}
