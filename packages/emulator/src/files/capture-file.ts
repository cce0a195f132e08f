import {
  accessSync,
  closeSync,
  constants,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { CaptureWriter } from '@ibkit/capture';
import { naming } from './file-errors.js';

/** A capture on disk. It takes its name only once it is whole, so a failed run replaces nothing. */
export class CaptureFile {
  readonly #subject: string;
  readonly #writer = new CaptureWriter((piece) =>
    this.#orDiscard(() => writeFileSync(this.#file!, piece)),
  );
  readonly #path: string;
  /** A pipe or a device has none, and is written directly. */
  readonly partialPath: string | undefined;
  #file: number | undefined;

  constructor(path: string) {
    this.#subject = `cannot write ${path}`;
    const existing = naming(this.#subject, () => statSync(path, { throwIfNoEntry: false }));
    if (existing) naming(this.#subject, () => accessSync(path, constants.W_OK));
    this.#path = existing?.isFile() ? realpathSync(path) : path;
    this.partialPath =
      !existing || existing.isFile() ? `${this.#path}.${process.pid}.partial` : undefined;
    this.#file = naming(this.#subject, () =>
      this.partialPath ? openSync(this.partialPath, 'wx', existing?.mode) : openSync(path, 'w'),
    );
  }

  write(packet: Uint8Array, timeNs: number): void {
    if (this.#file !== undefined) this.#writer.write(packet, timeNs);
  }

  finish(): void {
    if (this.#file === undefined) return;
    this.#writer.flush();
    this.#orDiscard(() => {
      this.#close();
      if (this.partialPath) renameSync(this.partialPath, this.#path);
    });
  }

  discard(): void {
    this.#close();
    if (this.partialPath) rmSync(this.partialPath, { force: true });
  }

  #close(): void {
    const file = this.#file;
    this.#file = undefined;
    if (file !== undefined) closeSync(file);
  }

  #orDiscard(operation: () => void): void {
    try {
      naming(this.#subject, operation);
    } catch (error) {
      this.discard();
      throw error;
    }
  }
}

/** Whether two paths lead to one file that exists. */
export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) =>
    naming(path, () => statSync(path, { throwIfNoEntry: false })),
  );
  return first?.isFile() === true && first.dev === second?.dev && first.ino === second.ino;
}
