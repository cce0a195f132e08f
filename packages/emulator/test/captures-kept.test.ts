// A run that never began leaves the old capture, and one that fails later leaves its own.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { bringUp, runScenario, serve } from '@ibkit/emulator';
import { describe, expect, test } from 'vitest';
import { hasManagementTools, hasTcl, hasTshark, readCapture, scratchPath, tshark } from '#oracle';
import { ibkit, saved } from './cli.ts';
import { PATIENT } from './live.ts';

const EMULATOR = join(import.meta.dirname, '../dist/index.js');
const VITEST = join(import.meta.dirname, '../../../node_modules/vitest/vitest.mjs');
const TOPOLOGY = 'fat-tree:4x2';
const RC_WRITE_ONLY = 10;

/** A folder with only a good capture in it. */
function oldCapture() {
  const path = scratchPath('out.pcap');
  bringUp({ topology: 'fat-tree:6x2', capture: path }).close();
  const bytes = fs.readFileSync(path);
  const isOld = () => {
    expect(fs.readdirSync(dirname(path))).toEqual(['out.pcap']);
    return fs.readFileSync(path).equals(bytes);
  };
  return { path, isOld };
}

describe.skipIf(!hasTshark())('a test that throws and never closes its subnet', () => {
  const body = (capture) => `
    const subnet = bringUp({ topology: '${TOPOLOGY}', capture: ${JSON.stringify(capture)} });
    await null;
    subnet.runTraffic({ pattern: 'pair', size: 64, count: 3 });`;
  const failing = (capture) => `async () => { ${body(capture)}; throw new Error('wrong'); }`;
  const vitest = (pool) => [VITEST, 'run', '--globals', '--no-cache', `--pool=${pool}`];

  test.for([
    ['node', (capture) => `${body(capture)}; throw new Error('wrong');`, []],
    ['process.exit', (capture) => `${body(capture)}; console.log('wrong'); process.exit(1);`, []],
    [
      'SIGKILL',
      (capture) =>
        `${body(capture)}; console.log('wrong'); await null; process.kill(process.pid, 9);`,
      [],
    ],
    [
      'node --test',
      (capture) => `import test from 'node:test'; test('a', ${failing(capture)});`,
      ['--test'],
    ],
    ['vitest in a process', (capture) => `test('a', ${failing(capture)});`, vitest('forks')],
    ['vitest in a thread', (capture) => `test('a', ${failing(capture)});`, vitest('threads')],
  ])('leaves every packet under %s', async ([, source, args]) => {
    const { path, isOld } = oldCapture();
    const imports = `const { bringUp } = require(${JSON.stringify(EMULATOR)});`;
    const prelude = `import { createRequire } from 'node:module'; const require = createRequire('/');`;
    const file = saved('a.test.mjs', `${prelude}\n${imports}\n${source(path)}`);
    const options = { cwd: dirname(file), env: { PATH: process.env.PATH }, encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync(process.execPath, [...args, file], options);
    expect(stdout + stderr).toContain('wrong');
    expect([status === 0, isOld()]).toEqual([false, false]);
    const frames = await tshark(path, ['infiniband.bth.opcode']);
    const opcodes = frames.map((frame) => Number(frame['infiniband.bth.opcode']));
    expect(opcodes.filter((opcode) => opcode === RC_WRITE_ONLY)).toHaveLength(3);
  });
});

test.skipIf(!hasManagementTools())('serve keeps its capture current', async () => {
  const capture = scratchPath('out.pcap');
  const live = await serve({ topology: TOPOLOGY, capture });
  const afterBringUp = readCapture(capture).length;
  await live.control({ command: 'startTraffic', traffic: { pattern: 'pair', size: 64 } });
  await live.control({ command: 'awaitTraffic' });
  const before = fs.readFileSync(capture);
  live.close();
  expect(readCapture(capture).length).toBeGreaterThan(afterBringUp);
  expect(fs.readFileSync(capture).equals(before)).toBe(true);
});

test.for([bringUp, runScenario])('a throw part-way through bring-up keeps it (%#)', (start) => {
  const { path, isOld } = oldCapture();
  const routing = () => {
    throw new Error('no routes');
  };
  expect(() => start({ topology: TOPOLOGY, capture: path, sm: { routing } })).toThrow('no routes');
  expect(isOld()).toBe(false);
  expect(readCapture(path).length).toBeGreaterThan(50);
});

test('a refused option and discardCapture leave the old file, with its mode', () => {
  const { path, isOld } = oldCapture();
  fs.chmodSync(path, 0o660);
  expect(() => bringUp({ capture: path, sm: { node: 'nobody' } })).toThrow('nobody');
  expect(isOld()).toBe(true);
  const subnet = bringUp({ topology: TOPOLOGY, capture: path });
  expect(isOld()).toBe(false);
  subnet.close({ discardCapture: true });
  expect([isOld(), fs.statSync(path).mode & 0o777]).toEqual([true, 0o660]);

  fs.rmSync(path);
  bringUp({ topology: TOPOLOGY, capture: path }).close({ discardCapture: true });
  expect(fs.readdirSync(dirname(path))).toEqual([]);
});

test('a link is followed, even to a file that is not there yet, and a read-only file stays', () => {
  const link = scratchPath('link.pcap');
  fs.symlinkSync('real.pcap', link);
  bringUp({ topology: TOPOLOGY, capture: link }).close();
  expect(fs.readlinkSync(link)).toBe('real.pcap');
  expect(readCapture(link).length).toBeGreaterThan(50);
  fs.chmodSync(link, 0o444);
  expect(() => bringUp({ capture: link })).toThrow(`cannot write ${link}: permission denied`);
});

describe.skipIf(!hasTcl())('ibkit tcl', () => {
  const CONNECT = 'set g [new_IGCGenerator]; IGCGenerator_Connect $g 0';

  test.for([
    ['puts {', []],
    [`${CONNECT}; nonsense`, ['--sm', 'builtin']],
    ['exit 1', []],
  ])('"%s" leaves the old capture, and says so', async ([script, flags]) => {
    const { path, isOld } = oldCapture();
    const ran = await ibkit('tcl', '--capture', path, ...flags, saved('a.tcl', script));
    expect([ran.status, isOld()]).toEqual([1, true]);
    expect(ran.stderr).toContain(`so ${path} is as it was`);
  });

  test('a script that fails after it has sent a packet keeps it, and the answer', async () => {
    const { path } = oldCapture();
    const script = `${CONNECT}; IGCGenerator_PacketSend $g [new_IGCSMPPacket]; nonsense`;
    const { status } = await ibkit('tcl', '--capture', path, saved('a.tcl', script));
    expect([status, readCapture(path).length]).toEqual([1, 2]);
  });
});

describe.skipIf(!hasManagementTools())('ibkit exec', () => {
  test.for([
    [['nosuchprogram'], 127, true],
    [['/dev/null'], 126, true],
    [['sh', '-c', 'nosuchprogram'], 127, true],
    [['sh', '-c', `smpquery ${PATIENT} -D ND 0,1; exit 3`], 3, false],
    [['true'], 0, false],
  ])('%j exits with %d, and whether the old capture stays is %s', async ([args, status, stays]) => {
    const { path, isOld } = oldCapture();
    const ran = await ibkit('exec', '--topology', TOPOLOGY, '--capture', path, '--', ...args);
    expect([ran.status, isOld()]).toEqual([status, stays]);
  });
});
