import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { BridgeError, descriptorShortage } from '../errors.js';

/** The headers that the library needs, and the Debian package of each. */
const HEADERS = { 'pthread.h': 'libc6-dev', 'infiniband/umad.h': 'libibumad-dev' };

function compilerCommand(): [string, ...string[]] {
  return (process.env.CC?.trim() || 'cc').split(/\s+/) as [string];
}

/** False too if there is no compiler. */
export function hasHeader(header: string): boolean {
  const [compiler, ...own] = compilerCommand();
  const input = `#include <${header}>\n`;
  const { status, error } = spawnSync(compiler, [...own, '-fsyntax-only', '-xc', '-'], { input });
  const shortage = descriptorShortage(error);
  if (shortage) throw new BridgeError(shortage, { cause: error });
  return status === 0;
}

export async function compile(args: readonly string[]): Promise<void> {
  const [compiler, ...own] = compilerCommand();
  try {
    await promisify(execFile)(compiler, [...own, ...args]);
  } catch (cause) {
    const { code, stderr = '' } = cause as { code?: string | number; stderr?: string };
    const shortage = descriptorShortage(cause);
    if (shortage) throw new BridgeError(shortage, { cause });
    if (typeof code === 'string') {
      throw needs(`a C compiler ("${compiler}")`, ['gcc', ...Object.values(HEADERS)]);
    }
    const missing = Object.entries(HEADERS).filter(([header]) => !hasHeader(header));
    if (missing.length > 0) {
      const headers = missing.map(([header]) => header).join(' and ');
      throw needs(headers, Object.values(Object.fromEntries(missing)));
    }
    const lines = stderr.trim().split('\n');
    const reason = lines.find((line) => line.includes('error')) ?? lines[0];
    throw new BridgeError(`${compiler} cannot compile the library: ${reason}`, { cause });
  }
}

function needs(what: string, packages: readonly string[]): BridgeError {
  const advice = `on Debian or Ubuntu, run: apt-get install ${packages.join(' ')}`;
  return new BridgeError(`running real programs needs ${what}; ${advice}`);
}
