import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { naming } from '../input/file-errors.js';
import { InputError } from '../input/input-error.js';
import { type FileKind, START_SIZE } from './kinds.js';

const WRITE_BITS = 0o222;
const CHUNK_SIZE = 1 << 20;

/** A file that takes its name only once it is whole, so a failed run replaces nothing. */
export class WholeFile {
  readonly #subject: string;
  /** Absolute, and past any symbolic links. */
  readonly path: string;
  /** A pipe or a device has none, and is written directly. */
  readonly partialPath: string | undefined;
  /** Whether a file has the name already. */
  readonly replaces: boolean;
  #file: number | undefined;
  #isPublished = false;
  /** What `publish` replaced. It has no name any more, so it is gone however this process ends. */
  #replaced: number | undefined;

  constructor(
    path: string,
    private readonly kind: FileKind,
  ) {
    this.#subject = `cannot write ${path}`;
    const existing = checkOutput(path, kind);
    this.replaces = existing?.isFile() === true;
    const isStream = existing !== undefined && !this.replaces;
    this.path = isStream ? path : naming(this.#subject, () => targetOf(path));
    this.partialPath = isStream ? undefined : `${this.path}.${process.pid}.partial`;
    this.#file = naming(this.#subject, () =>
      this.partialPath ? create(this.partialPath, existing) : openSync(path, 'w'),
    );
  }

  static save(path: string, kind: FileKind, text: string): void {
    const file = new WholeFile(path, kind);
    file.write(text);
    file.finish();
  }

  get isPublished(): boolean {
    return this.#isPublished;
  }

  /** Does nothing once the file is finished or discarded. */
  write(piece: Uint8Array | string): void {
    if (this.#file !== undefined) this.#orDiscard(() => writeFileSync(this.#file!, piece));
  }

  /** Gives the file its name now. Writing can go on, and `discard` still brings the old file back. */
  publish(): void {
    if (this.#file === undefined || this.#isPublished || !this.partialPath) return;
    this.#orDiscard(() => {
      // The name may have been taken meanwhile. Windows cannot replace a file that is open.
      if (checkOutput(this.path, this.kind) && process.platform !== 'win32')
        this.#replaced = openSync(this.path, 'r');
      renameSync(this.partialPath!, this.path);
      this.#isPublished = true;
    });
  }

  finish(): void {
    this.publish();
    naming(this.#subject, () => this.#close());
  }

  /** Does nothing once the file is finished. */
  discard(): void {
    if (this.#file === undefined) return;
    try {
      if (this.#isPublished) this.#withdraw(this.#file, this.partialPath!);
    } finally {
      this.#close();
      if (this.partialPath) rmSync(this.partialPath, { force: true });
    }
  }

  #withdraw(file: number, partialPath: string): void {
    // A later run may have taken the name.
    if (statSync(this.path, { throwIfNoEntry: false })?.ino !== fstatSync(file).ino) return;
    rmSync(this.path);
    if (this.#replaced === undefined) return;
    // On a full disk, this makes room.
    ftruncateSync(file);
    naming(`cannot put the old ${this.path} back`, () => {
      copy(this.#replaced!, partialPath);
      renameSync(partialPath, this.path);
    });
  }

  #close(): void {
    const files = [this.#file, this.#replaced];
    this.#file = this.#replaced = undefined;
    for (const file of files) if (file !== undefined) closeSync(file);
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

/** Refuses a path whose file must not be replaced. Gives the status of what is there. */
function checkOutput(path: string, kind: FileKind): Stats | undefined {
  const subject = `cannot write ${path}`;
  return naming(subject, () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing) accessSync(path, constants.W_OK);
    if (!existing?.isFile()) return existing;
    // The system lets root write any file.
    if (!(existing.mode & WRITE_BITS)) throw new InputError(`${subject}: permission denied`);
    if (existing.size > 0 && !kind.matches(startOf(path, existing.size))) {
      const advice = 'give another name, or remove it';
      throw new InputError(`${subject}: it exists, and is not ${kind.name}; ${advice}`);
    }
    return existing;
  });
}

function startOf(path: string, size: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const start = Buffer.alloc(Math.min(size, START_SIZE));
    return start.subarray(0, readSync(file, start, 0, start.length, 0));
  } finally {
    closeSync(file);
  }
}

/** Like `realpath`, but the file need not exist, even at the end of a symbolic link. */
function targetOf(path: string): string {
  // A name that ends in a slash is a folder's.
  const folder = realpathSync.native(path.endsWith('/') ? path : dirname(path));
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    return join(folder, basename(path));
  const link = readlinkSync(path);
  return targetOf(isAbsolute(link) ? link : `${folder}/${link}`);
}

function create(path: string, like: Stats | undefined): number {
  const file = openSync(path, 'wx', like?.mode);
  try {
    if (like) fchmodSync(file, like.mode);
  } catch {
    // Some file systems have no modes. The file has then lost only what the umask takes.
  }
  return file;
}

function copy(source: number, path: string): void {
  const file = create(path, fstatSync(source));
  try {
    const chunk = new Uint8Array(CHUNK_SIZE);
    for (let count = readSync(source, chunk); count > 0; count = readSync(source, chunk))
      writeFileSync(file, chunk.subarray(0, count));
  } finally {
    closeSync(file);
  }
}
