import { spawnSync } from 'node:child_process';

/** Whether tests that need an outside program can run. In CI they must. */
export function available(found: boolean, debianPackage: string): boolean {
  if (!found && process.env.CI) throw new Error(`CI needs Debian's ${debianPackage}`);
  return found;
}

/** The same for a program on the PATH. */
export function hasProgram(name: string, debianPackage: string): boolean {
  return available(!spawnSync(name, ['--version'], { input: '' }).error, debianPackage);
}
