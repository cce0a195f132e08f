import { existsSync } from 'node:fs';
import { hasCompiler } from './gcc.ts';
import { available } from './programs.ts';

let found: boolean | undefined;

/** Whether OpenSM and the diagnostics are there, and what the bridge needs to build its library. */
export function hasManagementTools(): boolean {
  found ??=
    hasCompiler('infiniband/umad.h', 'libibumad-dev') &&
    available(existsSync('/usr/sbin/opensm'), 'opensm') &&
    available(existsSync('/usr/sbin/ibnetdiscover'), 'infiniband-diags');
  return found;
}
