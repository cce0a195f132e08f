import { execFileSync, spawnSync } from 'node:child_process';
import { available } from './programs.ts';
import { scratchPath } from './scratch.ts';

/** Whether gcc is there, and finds a header of this Debian package. */
export function hasCompiler(header: string, debianPackage: string): boolean {
  const { status } = spawnSync('gcc', ['-fsyntax-only', '-xc', '-'], {
    input: `#include <${header}>`,
  });
  return available(status === 0, `gcc and ${debianPackage}`);
}

export function compileAndRun(source: string, input: Uint8Array): string {
  const program = scratchPath('oracle');
  execFileSync('gcc', ['-xc', '-', '-o', program], { input: source });
  return execFileSync(program, { input, encoding: 'utf8' });
}
