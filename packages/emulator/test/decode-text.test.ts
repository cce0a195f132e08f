import { readFileSync } from 'node:fs';
import { buildPacket, Opcode } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { sharedFiles, sharedPath } from '#oracle';
import { ibkit, jsonLines, pipeInto, saved } from './cli.ts';

test.for(sharedFiles('dumps', /\.txt$/))(
  '$name gives its known values',
  async ({ name, path }, { skip }) => {
    skip(!path);
    const expected = JSON.parse(readFileSync(sharedPath('data/dumps/expected.json'), 'utf8'))[name];
    // The file of known values lists dumps, and not the flushed requests between them.
    const lines = jsonLines(await ibkit('decode', path, '--json')).filter(
      ({ isFlush }) => !isFlush,
    );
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
  expect(stdout).toContain('Seen 3 times.');
  expect(stdout).toContain('IBV_WC_RETRY_EXC_ERR');
  expect(stdout).toContain('Start at line 5');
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
  expect(fields).toContainEqual(expect.objectContaining({ name: 'dlid', offset: 16, bits: 16 }));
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
