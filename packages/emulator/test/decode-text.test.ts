import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { buildPacket, Opcode } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { hasProgram, scratchPath, sharedFiles, sharedPath } from '#oracle';
import { IBKIT, ibkit, jsonLines, pipeInto, saved } from './cli.ts';

test.for(sharedFiles('dumps', /\.txt$/))(
  '$name gives its known values',
  async ({ name, path }, { skip }) => {
    skip(!path);
    const expected = JSON.parse(readFileSync(sharedPath('data/dumps/expected.json'), 'utf8'))[name];
    const lines = jsonLines(await ibkit('decode', path, '--json'));
    expect(lines.map(({ index }) => index)).toEqual(expected.map((_, i) => i + 1));
    const numeric = (value) => (typeof value === 'boolean' ? Number(value) : value);
    expect(lines.map(({ fields }) => fields)).toMatchObject(
      expected.map(({ layout, ...values }) =>
        Object.fromEntries(Object.entries(values).map(([key, value]) => [key, numeric(value)])),
      ),
    );
  },
);

const ZEROS = '00000000 00000000 00000000 00000000';
/** Vendor syndrome 0x88, syndrome 0x13, RDMA WRITE, QP 1234, WQE 5, requester error. */
const CQE = [ZEROS, ZEROS, ZEROS, '00000000 00008813 080004d2 000500d0'].join('\n');
const status = (error, vendor) =>
  `n1:7:9 [0] NCCL WARN NET/IB : Got completion with error ${error}, opcode 0, len 0, vendor err ${vendor}\n`;

test('a log is told by its first real error, with repeats grouped', async () => {
  const log = `starting\n${status(5, 249).repeat(3)}${status(12, 129)}`;
  const { status: exit, stdout } = await pipeInto(log, 'decode');
  expect(exit).toBe(0);
  expect(stdout).toContain('Seen 3 times, on lines 2, 3, 4.');
  expect(stdout).toContain('IBV_WC_RETRY_EXC_ERR');
  expect(stdout).toContain('Start at line 5');
});

test('a repeat names its lines, hosts, queue pairs and peers', async () => {
  const ucx = (host, qpn, lid) =>
    `[${host}:0:1] send completion with error: remote access error [qpn ${qpn}] [rqpn 0x9 rlid ${lid}]\n`;
  const log = ucx('n1:70', '0x11', 4) + ucx('n1:71', '0x12', 7) + ucx('n2:70', '0x13', 7).repeat(8);
  const { stdout } = await pipeInto(log, 'decode', '--verbose');
  expect(
    stdout
      .split('\n')
      .slice(1, 5)
      .map((line) => line.trim()),
  ).toEqual([
    'Seen 10 times, on lines 1, 2, 3, 4, 5, 6, 7, ... 10.',
    'From: n2 (8 times), n1 (2 times).',
    'Queue pairs: 0x13 (8 times), 0x11, 0x12.',
    'Peers: LID 7 (9 times), LID 4.',
  ]);
  expect(stdout).toMatch(/remoteQpn +9\n/);
  const filtered = jsonLines(await pipeInto(log, 'decode', '--json', '--lid', 7, '--qp', 0x12));
  expect(filtered).toMatchObject([{ index: 2 }]);
});

test("the kernel's flushes after a dump are counted, but are no JSON lines", async () => {
  const log = `${CQE}\n${'nvme nvme0: RECV failed with status WR flushed (5)\n'.repeat(2)}`;
  expect((await pipeInto(log, 'decode')).stdout).toMatch(
    /line 5: work request flushed\n +Seen 2 times/,
  );
  expect(jsonLines(await pipeInto(log, 'decode', '--json'))).toHaveLength(1);
});

test.for([
  ['UTF-16', Buffer.from(`\ufeff${CQE}`, 'utf16le'), []],
  ['UTF-16 hex', Buffer.from(`\ufeff${CQE}`, 'utf16le'), ['--as', 'mlx5.errorCqe']],
  ["a crash's NULs", `boot\n${'\0'.repeat(300)}${CQE}`, []],
  [
    'a WQE beside it',
    `${CQE}\ndump wqe at 0x1000\n00000508 0004d201 00000008 00000000`,
    ['--as', 'mlx5.errorCqe'],
  ],
])('finds the one CQE in spite of %s', async ([, input, flags]) => {
  const lines = jsonLines(await pipeInto(input, 'decode', '--json', ...flags));
  expect(lines).toMatchObject([{ fields: { syndrome: 0x13, qpn: 1234 } }]);
});

test('hex and raw bytes have one limit', async () => {
  const { status, stderr } = await pipeInto(Buffer.alloc(2 ** 24 + 1), 'decode', '--as', 'lrh');
  expect([status, stderr]).toEqual([2, expect.stringContaining('16 MiB at most')]);
});

test.for(['mlx5.errorCqe', 'MLX5.errorcqe', 'struct mlx5_err_cqe'])(
  '--as %s reads hex',
  async (name) => {
    const [line] = jsonLines(await pipeInto(CQE, 'decode', '--as', name, '--json'));
    expect(line).toMatchObject({
      layout: 'mlx5.errorCqe',
      fields: { syndrome: 0x13, vendorSyndrome: 0x88, qpn: 1234, wqeCounter: 5 },
      explanation: expect.stringContaining('IBV_WC_REM_ACCESS_ERR'),
    });
  },
);

test("a vendor's name finds its struct, whose dump has the vendor's field names", async () => {
  const hex = '00001234 00000000 00000000 00000000 13880000 00000000 00000080 ff000000';
  const args = ['decode', '--as', 'arbelprm_completion_with_error'];
  expect(jsonLines(await pipeInto(hex, ...args, '--json'))[0].fields).toMatchObject({
    qpn: 0x1234,
    syndrome: 0x13,
    vendorSyndrome: 0x88,
  });
  expect((await pipeInto(hex, ...args)).stdout).toMatch(/myqpn.*vendor_code/s);
});

test('raw bytes and several records in a row', async () => {
  const bytes = Uint8Array.of(0, 2, 0, 4, 0, 7, 0, 1, 0, 2, 0, 9, 0, 7, 0, 3);
  const lines = jsonLines(await pipeInto(bytes, 'decode', '--as', 'lrh', '--json'));
  expect(lines).toMatchObject([
    { offset: 0, fields: { dlid: 4, slid: 1 } },
    { offset: 8, fields: { dlid: 9, slid: 3 } },
  ]);
});

test('too few bytes give the fields that are whole, and an error', async () => {
  const result = await pipeInto('00 02 00 04 00', 'decode', '--as', 'lrh', '--json');
  const [{ fields }] = jsonLines(result);
  expect([fields.dlid, fields.slid, result.status]).toEqual([4, undefined, 2]);
  expect(result.stderr).toMatch(/standard input:1: byte 5: there are 5 of the 8 bytes/);
});

test('the hex of a whole packet needs no name', async () => {
  const packet = buildPacket({ lrh: { slid: 1, dlid: 2 }, bth: { opcode: Opcode.rcSendOnly } });
  const [line] = jsonLines(await pipeInto(Buffer.from(packet).toString('hex'), 'decode', '--json'));
  expect(line.fields).toMatchObject({ lrh: { dlid: 2 }, icrc: { valid: true } });
});

test("a node description's escapes do not reach the terminal", async () => {
  const bytes = new Uint8Array(64);
  bytes.set(Buffer.from('a\x1b[2J\u009b\u202eb'));
  for (const flags of [[], ['--json']]) {
    const { stdout } = await pipeInto(bytes, 'decode', '--as', 'nodeDescription', ...flags);
    expect(stdout).toContain('[2J');
    expect([...'\x1b\u009b\u202e'].filter((character) => stdout.includes(character))).toEqual([]);
  }
});

test('--list names what --as takes, and with --as the fields of one', async () => {
  const layouts = jsonLines(await ibkit('decode', '--list', '--json'));
  expect(layouts).toContainEqual(expect.objectContaining({ name: 'portInfo', size: 64 }));
  expect(new Set(layouts.map(({ name }) => name)).size).toBe(layouts.length);
  const fields = jsonLines(await ibkit('decode', '--list', '--as', 'lrh', '--json'));
  expect(fields).toContainEqual(expect.objectContaining({ name: 'dlid', bitOffset: 16, bits: 16 }));
});

const HEADER = `struct demo_entry_st {
  pseudo_bit_t low_byte[0x8];
  pseudo_bit_t the_rest[0x18];
};`;

test('--header reads hex by the names of a C header', async () => {
  const header = saved('demo.h', HEADER);
  const result = await pipeInto(
    '12345678',
    'decode',
    '--header',
    header,
    '--as',
    'demo_entry',
    '--json',
  );
  expect(jsonLines(result)[0].fields).toEqual({ low_byte: 0x78, the_rest: 0x123456 });
});

test('a header that is cut off is refused, with its line', async () => {
  const { status, stdout, stderr } = await ibkit('import', saved('cut.h', HEADER.slice(0, -12)));
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/^ibkit: .*cut.h:\d+: .*\n$/);
});

test('output that fits its file only in part is an error', () => {
  const script = 'ulimit -f 1; "$0" "$1" decode --list > "$2"';
  const { status, stderr } = spawnSync('sh', [
    '-c',
    script,
    process.execPath,
    IBKIT,
    scratchPath('list'),
  ]);
  expect([status, String(stderr)]).toEqual([2, expect.stringMatching(/^ibkit: cannot write.*\n$/)]);
});

test.skipIf(process.platform !== 'linux' || !hasProgram('script', 'bsdutils'))(
  'a long read shows progress on a terminal, until Ctrl-C',
  async () => {
    const command = 'while seq 200; do sleep 0.1; done | "$NODE" "$IBKIT" decode';
    const env = { ...process.env, SHELL: '/bin/sh', NODE: process.execPath, IBKIT };
    const terminal = spawn('script', ['-qec', command, '/dev/null'], { env });
    const [shown] = await once(terminal.stdout, 'data');
    terminal.stdin.write('\x03');
    const [status] = await once(terminal, 'exit');
    expect([String(shown), status]).toEqual([expect.stringMatching(/^Read [\d.]+ MiB/), 130]);
  },
);

test('import prints its layouts', async () => {
  const { status, stdout } = await ibkit('import', saved('demo.h', HEADER));
  expect(status).toBe(0);
  expect(stdout).toMatch(/from '@ibkit\/codec'.*low_byte: uint\(8/s);
});

test.for([
  ['00', ['decode', '--as', 'portinf'], /no layout "portinf"; the nearest are portInfo/],
  ['00', ['decode', '--as', 'errorcqe'], /nearest are .*mlx5.errorCqe/],
  ['nothing to see\n', ['decode'], /found no capture, completion dump, status line or trap/],
  ['01020304 05060708', ['decode'], /these 8 bytes are; name a layout with --as, such as .*lrh/],
  ['no hex here', ['decode', '--as', 'lrh'], /standard input/],
  [CQE, ['decode', '--bad-crc'], /not a capture/],
  ['', ['import', '/nonexistent.h'], /nonexistent.h: no such file/],
])('%j into %j is refused in one line', async ([input, args, message]) => {
  const { status, stdout, stderr } = await pipeInto(input, ...args);
  expect([status, stdout, stderr.split('\n').length]).toEqual([2, '', 2]);
  expect(stderr).toMatch(message);
});
