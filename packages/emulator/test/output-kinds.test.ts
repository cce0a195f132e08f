// An output replaces only a file of its own kind.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { bringUp } from '@ibkit/emulator';
import { expect, test } from 'vitest';
import { hasManagementTools, hasTcl, scratchPath } from '#oracle';
import { IBKIT, ibkit, saved } from './cli.ts';

const SMALL = ['--topology', 'fat-tree:4x2'];
const TOPOLOGY = 'Ca 1 "a"\n[1] "b"[1]\nCa 1 "b"\n[1] "a"[1]\n';
const INSPECTOR = join(import.meta.dirname, '../../inspector/dist/inspector.html');
const TOPOLOGIES = join(import.meta.dirname, '../../../../shared/data/topologies');

const save = (path) => ['exec', ...SMALL, process.execPath, IBKIT, 'ctl', 'save', path];

/** Each writer's kind, whether it can run here, and its command. */
const WRITERS = {
  'run --capture': ['capture', true, (path) => ['run', ...SMALL, '--capture', path]],
  'run --report': ['report', true, (path) => ['run', ...SMALL, '--report', path]],
  tcl: ['capture', hasTcl(), (path) => ['tcl', '--capture', path, saved('a.tcl', '')]],
  exec: ['capture', hasManagementTools(), (path) => ['exec', ...SMALL, '--capture', path, 'true']],
  'ctl save': ['topology', hasManagementTools(), save],
};

const FOREIGN = {
  capture: ['version: 1\nflows: [{}]\n'],
  report: ['<!doctype html>\n<title>My page</title>', fs.readFileSync(INSPECTOR, 'utf8')],
  topology: [`#!/bin/sh\ncat <<END\n${TOPOLOGY}END\n`],
};

function expectKept(path, content) {
  expect([fs.readdirSync(dirname(path)), fs.readFileSync(path, 'utf8')]).toEqual([
    ['out'],
    content,
  ]);
}

test.for(Object.keys(WRITERS))(
  '%s replaces only an empty file or its own',
  async (name, { skip }) => {
    const [kind, canRun, command] = WRITERS[name];
    skip(!canRun);
    for (const content of FOREIGN[kind]) {
      const path = saved('out', content);
      expect(await ibkit(...command(path))).toEqual({
        status: 2,
        stdout: '',
        stderr: expect.stringMatching(
          `^ibkit: cannot write ${path}: it exists, and is not .*${kind}.*\n$`,
        ),
      });
      expectKept(path, content);
    }
    const path = saved('out', '');
    for (let round = 0; round < 2; round++) {
      const { ino } = fs.statSync(path);
      expect(await ibkit(...command(path))).toMatchObject({ status: 0, stderr: '' });
      expect([fs.statSync(path).ino === ino, fs.statSync(path).size > 0]).toEqual([false, true]);
    }
  },
);

test('bringUp refuses another kind, also behind a link or when it is called a capture', () => {
  const path = saved('out', TOPOLOGY);
  const link = scratchPath('link.pcap');
  fs.symlinkSync(path, link);
  expect(() => bringUp({ capture: link })).toThrow('is not a pcap or pcapng capture');
  expectKept(path, TOPOLOGY);
});

test.skipIf(!hasManagementTools())(
  'exec keeps what its program wrote under that name',
  async () => {
    const path = scratchPath('out');
    const ran = await ibkit('exec', ...SMALL, '--capture', path, 'sh', '-c', `echo mine >${path}`);
    expect(ran).toMatchObject({ status: 2, stderr: expect.stringContaining('it exists') });
    expectKept(path, 'mine\n');
  },
);

test.skipIf(!hasManagementTools() || !fs.existsSync(TOPOLOGIES))(
  'ctl save knows every real topology for one',
  async () => {
    const folder = scratchPath();
    const paths = fs.readdirSync(TOPOLOGIES).map((name) => {
      fs.writeFileSync(join(folder, name), fs.readFileSync(join(TOPOLOGIES, name)));
      return join(folder, name);
    });
    const script = saved('save.txt', paths.map((path) => `save ${path}\n`).join(''));
    const ran = await ibkit('exec', ...SMALL, process.execPath, IBKIT, 'ctl', `!${script}`);
    expect(ran).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(new Set(paths.map((path) => fs.readFileSync(path, 'utf8'))).size).toBe(1);
  },
);
