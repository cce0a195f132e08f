// The calls of libibverbs answer as they do on Linux.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { hasVerbsPrograms } from '#oracle';
import { IBKIT, saved } from './cli.ts';
import { casesOf, compileCases, verbsRig } from './verbs-rig.ts';

const topology = (rate) => `
Switch 3 "switch"
[1] "host-0"[1] ${rate}
[2] "host-0"[2] ${rate}
[3] "host-7"[1] ${rate}

Hca 2 "host-0"
[1] "switch"[1] ${rate}
[2] "switch"[2] ${rate}

Hca 1 "host-7"
[1] "switch"[3] ${rate}
`;
const TOPOLOGIES = { two_ports: topology(''), newer_header: topology('# 4xXDR') };

describe.skipIf(!hasVerbsPrograms())('libibverbs, as on Linux', () => {
  let program = '';
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), 'ibkit-'));
    program = join(folder, 'cases');
    await compileCases('linux', program);
    return () => rmSync(folder, { recursive: true });
  }, 240_000);

  async function run(name, env = {}) {
    const text = TOPOLOGIES[name];
    const { start } = await verbsRig(text ? { topology: saved('own.topo', text) } : {});
    return start([program, name], env).succeeds();
  }

  test.for(casesOf('linux').filter((name) => !name.startsWith('no_descriptors')))(
    '%s',
    async (name) => expect(await run(name)).toBe(''),
  );

  test('IBKIT_EXPLAIN names the field of the path that is wrong', async () => {
    expect(await run('path_attributes', { IBKIT_EXPLAIN: '1' })).toContain(
      'ibkit: ah_attr.port_num must be from 1 to 1, not 0\n',
    );
  });

  test('a program that runs out of descriptors is told so', async () => {
    expect(await run('no_descriptors_in_program')).toBe(
      'ibkit: cases has run out of file descriptors; start it with a higher ulimit -n\n',
    );
  });

  test('an emulator that runs out of descriptors says so', async () => {
    const exec = [process.execPath, IBKIT, 'exec', '--topology', 'fat-tree:4x2', '--'];
    const { stderr } = await promisify(execFile)('sh', [
      ...['-c', 'ulimit -n 64 && exec "$@"', 'sh'],
      ...[...exec, program, 'no_descriptors_in_emulator'],
    ]);
    expect(new Set(stderr.match(/^ibkit: .*/gm))).toEqual(
      new Set([
        'ibkit: the emulator has run out of file descriptors; start it with a higher ulimit -n',
      ]),
    );
  });
});
