// Every reader of text gives the same result whichever Unicode encoding a byte order mark announces.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { hasManagementTools, hasTcl } from '#oracle';
import { IBKIT, ibkit, jsonLines, pipeInto, saved } from './cli.ts';

const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const ENCODINGS = {
  'UTF-8': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': utf16,
  'UTF-16BE': (text) => utf16(text).swap16(),
};

const SWITCH = 'Switch 2 "s"\n[1] "é"[1]\n[2] "b"[1]\n';
const HOSTS = 'Hca 1 "é"\n[1] "s"[1]\n\nHca 1 "b"\n[1] "s"[2]\n';
const LOG = 'NCCL WARN NET/IB : Got completion with error 12, opcode 0, len 0, vendor err 129\n';

describe.for(Object.entries(ENCODINGS))('text in %s', ([name, encode]) => {
  const file = (path, text) => saved(`${name}-${path}`, encode(text));

  test('is a scenario, its topology, and what that includes', async () => {
    const hosts = file('hosts.topo', HOSTS);
    const topology = file('net.topo', `${SWITCH}\ninclude "${hosts}"\n`);
    const scenario = `version: 1\ntopology: ${topology}\nflows:\n  - { from: é, to: b }\n`;
    const { status, stdout, stderr } = await ibkit('run', file('s.yaml', scenario), '--json');
    expect([status, stderr]).toEqual([0, '']);
    expect(JSON.parse(stdout).topology).toMatchObject({ switches: 1, hosts: 2 });
  });

  test('is a C header, and hex', async () => {
    const header = file('r.h', 'struct r_bits { u8 a[0x8]; u8 b[0x18]; };\n');
    const result = await pipeInto(encode('12 34 56 78\n'), 'decode', '--header', header, '--json');
    expect(jsonLines(result)[0].fields).toEqual({ a: 0x12, b: 0x345678 });
  });

  test('is a log', async () => {
    const [finding] = jsonLines(await ibkit('decode', file('job.log', `é\n${LOG}`), '--json'));
    expect(finding).toMatchObject({ line: 2, fields: { status: 12, vendorSyndrome: 129 } });
  });

  test('is a topology to view', async () => {
    const server = spawn(process.execPath, [IBKIT, 'view', file('v.topo', `${SWITCH}\n${HOSTS}`)]);
    try {
      const [url] = await once(server.stdout, 'data');
      expect(await (await fetch(String(url).trim())).text()).toContain('{"topology":{"title":');
    } finally {
      server.kill();
    }
  });

  test.skipIf(!hasManagementTools())('is a script of ctl, and a topology to replace', async () => {
    const old = file('old.topo', `${SWITCH}\n${HOSTS}`);
    const inner = file('inner.ctl', `save ${old}\n`);
    const words = ['exec', '--topology', 'fat-tree:4x2', '--', process.execPath, IBKIT, 'ctl'];
    const child = spawn(process.execPath, [IBKIT, ...words], { stdio: ['pipe', 'ignore', 'pipe'] });
    const script = encode(`# é\n!${inner}\n`);
    // A pipe may part the bytes of the mark.
    child.stdin.write(script.subarray(0, 1));
    await setTimeout(500);
    child.stdin.end(script.subarray(1));
    const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
    expect([status, stderr.join('')]).toEqual([0, '']);
    expect(readFileSync(old, 'utf8').match(/^Switch/gm)).toHaveLength(6);
  });

  test.skipIf(!hasTcl())('is a Tcl script, which knows its name and its lines', async () => {
    const path = file('s.tcl', 'puts "é [info script] \\\n  [string length é]"\nnosuch\n');
    const { status, stdout, stderr } = await ibkit('tcl', path);
    expect([status, stdout]).toEqual([1, `é ${path}  1\n`]);
    expect(stderr.trimEnd().split('\n').at(-1)).toBe(`    (file "${path}" line 3)`);
    expect((await ibkit('tcl', file('r.tcl', 'return\nexit 3\n'))).status).toBe(0);
  });
});

test.for(['fffe', 'feff'])('raw bytes that start with %s are no text', async (mark) => {
  const bytes = Buffer.from(`${mark}81234567`.padEnd(16, '9'), 'hex');
  const [{ fields }] = jsonLines(await pipeInto(bytes, 'decode', '--as', 'deth', '--json'));
  expect(fields.qKey).toBe(bytes.readUInt32BE());
});
