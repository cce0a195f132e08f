import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkKeys, type KeyTable } from '@ibkit/codec';
import { BridgeError } from '../errors.js';
import { mirrorChecks, protocolHeader } from './c-header.js';
import { appendChecksum, isIntact } from './checksum.js';
import { compile, hasHeader } from './compiler.js';

const SOURCES = fileURLToPath(new URL('../../c', import.meta.url));
const FLAGS = ['-std=gnu11', '-O2', '-shared', '-fPIC', '-pthread', '-fvisibility=hidden'];

/** What `buildLibrary` takes. */
export interface LibraryOptions {
  /** Where libraries are kept: `$IBKIT_CACHE`, or `ibkit` in the user's cache, unless given. */
  readonly cache?: string | undefined;
  /** More options for the compiler, which is `$CC` or `cc`. */
  readonly flags?: readonly string[] | undefined;
}

const OPTION_KEYS: KeyTable<LibraryOptions> = { cache: true, flags: true };

/**
 * Gives the path of the library that programs preload, and compiles it unless the cache has it whole.
 * Throws a `BridgeError` that says what to install.
 */
export async function buildLibrary(options: LibraryOptions = {}): Promise<string> {
  checkKeys('buildLibrary', options, OPTION_KEYS, (message) => new BridgeError(message));
  if (process.platform !== 'linux') throw new BridgeError('real programs run on Linux only');
  const { cache = defaultCache(), flags = [] } = options;
  const generated = { 'protocol.h': protocolHeader(), 'mirrors.h': mirrorChecks() };
  const files = fs.readdirSync(SOURCES).sort();
  const hash = createHash('sha256').update(JSON.stringify([process.arch, FLAGS, flags, generated]));
  for (const file of files) hash.update(fs.readFileSync(join(SOURCES, file)));
  const stem = resolve(cache, `libibkit-${hash.digest('hex').slice(0, 16)}`);
  if (isIntact(`${stem}.so`)) return `${stem}.so`;

  // Management tools need no libibverbs-dev. Once it is installed, the whole library is built.
  const hasVerbs = hasHeader('infiniband/verbs.h');
  const library = hasVerbs ? `${stem}.so` : `${stem}-no-verbs.so`;
  if (isIntact(library)) return library;
  const leftOut = hasVerbs ? /^no-verbs/ : /^(verbs|cm)-/;
  const sources = files
    .filter((file) => file.endsWith('.c') && !leftOut.test(file))
    .map((file) => join(SOURCES, file));

  // Several processes may build at once: each in a folder of its own, from which the result moves.
  const workshop = makeWorkshop(cache);
  try {
    const output = join(workshop, 'libibkit.so');
    for (const [name, text] of Object.entries(generated)) {
      fs.writeFileSync(join(workshop, name), text);
    }
    await compile([...FLAGS, ...flags, '-I', workshop, ...sources, '-ldl', '-o', output]);
    appendChecksum(output);
    fs.renameSync(output, library);
    return library;
  } catch (cause) {
    throw cause instanceof BridgeError ? cause : cannotKeep(cache, cause);
  } finally {
    fs.rmSync(workshop, { recursive: true, force: true });
  }
}

function defaultCache(): string {
  const { IBKIT_CACHE, XDG_CACHE_HOME = '' } = process.env;
  if (IBKIT_CACHE) return IBKIT_CACHE;
  return join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'ibkit');
}

function makeWorkshop(cache: string): string {
  try {
    fs.mkdirSync(cache, { recursive: true });
    return fs.mkdtempSync(resolve(cache, 'build-'));
  } catch (cause) {
    throw cannotKeep(cache, cause);
  }
}

function cannotKeep(cache: string, cause: unknown): BridgeError {
  const { code } = cause as NodeJS.ErrnoException;
  const advice = 'set IBKIT_CACHE to a folder that you can write to';
  return new BridgeError(`cannot keep the library in ${cache} (${code}); ${advice}`, { cause });
}
