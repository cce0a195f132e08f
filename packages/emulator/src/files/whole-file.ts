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
import { naming } from './file-errors.js';

/** A file that takes its name only once it is whole, so a failed run replaces nothing. */
export class WholeFile {
  readonly #subject: string;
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

  static save(path: string, text: string): void {
    const file = new WholeFile(path);
    file.write(text);
    file.finish();
  }

  /** Does nothing once the file is finished or discarded. */
  write(piece: Uint8Array | string): void {
    if (this.#file !== undefined) this.#orDiscard(() => writeFileSync(this.#file!, piece));
  }

  finish(): void {
    if (this.#file === undefined) return;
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
