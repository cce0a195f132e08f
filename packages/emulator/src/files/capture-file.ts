import { statSync } from 'node:fs';
import { CaptureWriter } from '@ibkit/capture';
import { naming } from './file-errors.js';
import { WholeFile } from './whole-file.js';

/** A capture on disk, which appears only once it is whole. */
export class CaptureFile {
  readonly #file: WholeFile;
  readonly #writer = new CaptureWriter((piece) => this.#file.write(piece));

  constructor(path: string) {
    this.#file = new WholeFile(path);
  }

  /** Where it lies until then. */
  get partialPath(): string | undefined {
    return this.#file.partialPath;
  }

  write(packet: Uint8Array, timeNs: number): void {
    this.#writer.write(packet, timeNs);
  }

  finish(): void {
    this.#writer.flush();
    this.#file.finish();
  }

  discard(): void {
    this.#file.discard();
  }
}

/** Whether two paths lead to one file that exists. */
export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) =>
    naming(path, () => statSync(path, { throwIfNoEntry: false })),
  );
  return first?.isFile() === true && first.dev === second?.dev && first.ino === second.ino;
}
