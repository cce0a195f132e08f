import { spawnSync } from 'node:child_process';
import { available } from './programs.ts';

let found: boolean | undefined;

export function hasTcl(): boolean {
  found ??= spawnSync('tclsh', { input: '' }).status === 0;
  return available(found, 'tcl');
}
