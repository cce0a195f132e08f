import { decoderOf, LogReader, readLog } from '@ibkit/dissect';
import { GenericSmpNotice } from '@ibkit/mad';
import { Aeth } from '@ibkit/packet';
import { mlx5 } from '@ibkit/prm';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const ZEROS = '00000000 00000000 00000000 00000000';
const HEADING = 'mlx5: n1: got completion with error:';
const rowsOf = (last, srqn = '00000000') => [ZEROS, ZEROS, srqn + ZEROS.slice(8), last];

// Worked by hand: hardware, vendor and plain syndrome; WQE opcode and QP; counter and opcode.
const ACCESS = rowsOf('00000000 00008813 08000123 000701d2', '00000005');
const ACCESS_FIELDS = { syndrome: 0x13, vendorSyndrome: 0x88, qpn: 0x123, wqeCounter: 7 };
const LENGTH = rowsOf('00000000 00006801 00000456 010000e1', '00000009');
const LENGTH_FIELDS = { syndrome: 1, vendorSyndrome: 0x68, qpn: 0x456, wqeCounter: 256 };
const WRITE = [
  '00000708 00012303 00000008 00000000',
  '00007f00 00001000 0000beef 00000000',
  '00000040 00000aaa 00007f00 00002000',
];

/** As the kernel's print_hex_dump does. */
const asBytes = (rows, prefix = '') =>
  rows.map((row, i) => {
    const offset = (16 * i).toString(16).padStart(8, '0');
    return `${prefix}${offset}: ${row.match(/\w\w/g).join(' ')}`;
  });
const read = (...lines) => readLog(lines.flat().join('\n'));

test("reads a recent kernel's dump as one finding, with the line that repeats it", () => {
  const findings = read(
    'infiniband mlx5_1: dump_cqe:277:(pid 0): WC error: 10, Message: remote access error',
    asBytes(ACCESS, 'cqe_dump: '),
    'nvme nvme0: SEND for CQE 0x0000000000000001 failed with status remote access error (10)',
  );
  expect(findings).toMatchObject([
    {
      line: 1,
      source: 'mlx5_1',
      title: 'remote access error, QP 0x123, WQE 7, operation write',
      fields: { ...ACCESS_FIELDS, srqn: 5, status: 10 },
      explanation: expect.stringContaining('rkey'),
    },
  ]);
  expect(Buffer.from(findings[0].dump.bytes).toString('hex')).toBe(
    ACCESS.join('').replace(/ /g, ''),
  );
});

test.for([
  ['no heading', ACCESS],
  ['text run onto both ends', [HEADING, ...ACCESS.map((row) => `step 12${row}dead rank 3`)]],
  ['its line ends lost', [[HEADING, ...ACCESS].join(' ')]],
  ['its rows run together', [HEADING, ACCESS.join('')]],
  ['a hex number before each row', ACCESS.map((row) => `1700000000 ${row}`)],
  ['a word on each line', [HEADING, ...ACCESS.join(' ').split(' ')]],
  ['a progress bar', [`10%\r20%\r${HEADING}`, ...ACCESS]],
  ['a byte too many on each row', asBytes(ACCESS).map((row) => `${row} 00`)],
  ['bytes and no offsets', ACCESS.map((row) => `[ 1.5] ${row.match(/\w\w/g).join(' ')}`)],
  ['0x before each word', ACCESS.map((row) => row.replace(/\w+/g, '0x$&,'))],
  ['line numbers', [HEADING, ...ACCESS].map((row, i) => `${i + 1}: ${row}`)],
])('reads a dump with %s', ([, lines]) => {
  expect(read(lines)).toMatchObject([
    { line: 1, fields: { ...ACCESS_FIELDS, srqn: 5 }, problem: undefined },
  ]);
});

test.for([
  ['words', ACCESS.map((row) => `Mar  3 10:15:10 node07 kernel: [ 1234.567890] ${row}`)],
  ['bytes', asBytes(ACCESS, '[ 1234.567890] infiniband cqe_dump: ')],
])('reads %s that a terminal of any width broke', ([, rows]) => {
  for (let width = 48; width < rows[0].length; width++) {
    const lines = rows.flatMap((row) => [row.slice(0, width), row.slice(width)]);
    expect(read(lines), `width ${width}`).toMatchObject([
      { fields: { ...ACCESS_FIELDS, srqn: 5 }, problem: undefined },
    ]);
  }
});

test('leaves out the fields of rows that were lost', () => {
  const [finding] = read(ACCESS[3]);
  expect(finding).toMatchObject({ fields: ACCESS_FIELDS, problem: 'the log has 1 of its 4 rows' });
  expect(finding.fields).not.toHaveProperty('srqn');
  expect(finding.dump).toBeUndefined();
});

test('reports a dump that was cut off, and reads the next', () => {
  expect(read(HEADING, ACCESS.slice(0, 3), HEADING, LENGTH)).toMatchObject([
    { line: 1, fields: {}, problem: expect.stringContaining('last row') },
    { line: 5, fields: { ...LENGTH_FIELDS, srqn: 9 }, problem: undefined },
  ]);
});

test('reads a syndrome that it does not know, under a heading', () => {
  expect(read(HEADING, rowsOf('00000000 0000017f 0a000001 000000d0'))).toMatchObject([
    { title: expect.stringContaining('syndrome 0x7f'), fields: { syndrome: 0x7f } },
  ]);
});

test('reads two ranks however their lines are mixed, and never guesses a field', () => {
  const turns = fc.shuffledSubarray([0, 0, 0, 0, 0, 1, 1, 1, 1, 1], { minLength: 10 });
  const tags = fc.constantFrom(['[1,0]<stderr>:', '[1,1]<stderr>:'], ['0: ', '1: '], ['', '']);
  const check = (turns, tags) => {
    const left = [
      [HEADING, ...ACCESS],
      [HEADING, ...LENGTH],
    ];
    const findings = read(turns.map((rank) => tags[rank] + left[rank].shift()));
    findings.sort((a, b) => a.fields.qpn - b.fields.qpn);
    expect(findings).toMatchObject([{ fields: ACCESS_FIELDS }, { fields: LENGTH_FIELDS }]);
    for (const [rank, { fields, source, problem }] of findings.entries()) {
      if (tags[0]) expect([source, problem]).toEqual([`rank ${rank} n1`, undefined]);
      expect(fields.srqn).toBe(problem ? undefined : [5, 9][rank]);
    }
  };
  fc.assert(fc.property(turns, tags, check), { numRuns: 300 });
});

test("follows a rank whose row was run onto another's", () => {
  const lines = ACCESS.map((row, i) => `[1,0]<stderr>:${row}[1,1]<stderr>:${LENGTH[i]}`);
  expect(read(lines)).toMatchObject([
    { source: 'rank 0', fields: { ...ACCESS_FIELDS, srqn: 5 } },
    { source: 'rank 1', fields: { ...LENGTH_FIELDS, srqn: 9 } },
  ]);
});

const MTHCA = '00000407 00000000 00000000 00000000 15810000 00000000 00001042 fe000000';
const MLX4 = '00000049 00000000 00000000 00000000 00000000 00000000 002a6f02 0000005e';

test.for([
  [
    'ib_mthca',
    [`ib_mthca 0000:06:00.0: CQE contents ${MTHCA}`],
    { layout: 'arbel.errorCqe', fields: { syndrome: 0x15, qpn: 0x407, wqe: 0x1042 } },
  ],
  [
    'libmthca, with no heading',
    MTHCA.split(' ').map((word, i) => `  [${(4 * i).toString(16).padStart(2)}] ${word}`),
    { layout: 'arbel.errorCqe', fields: { vendorSyndrome: 0x81, qpn: 0x407, opcode: 0xfe } },
  ],
  [
    'mlx4_ib, wrapped',
    [
      'local QP operation err (QPN 000049, WQE index 2a, vendor syndrome 6f, opcode = 5e)',
      `CQE contents ${MLX4.slice(0, 26)}`,
      MLX4.slice(27),
    ],
    { layout: 'hermon.errorCqe', fields: { syndrome: 2, qpn: 0x49, wqeCounter: 42 } },
  ],
  [
    'mlx4_en',
    [
      'mlx4_en: eth2: CQE error - cqn 0x8e, ci 0x3, vendor syndrome: 0x6f syndrome: 0x2',
      ...asBytes([MLX4.slice(0, 35), MLX4.slice(36)]),
    ],
    { layout: 'hermon.errorCqe', fields: { qpn: 0x49, wqeCounter: 42, isSend: 1 } },
  ],
])('reads the dump of %s', ([, lines, expected]) => {
  expect(read(lines)).toMatchObject([{ ...expected, line: 1, dump: { bytes: { length: 32 } } }]);
});

const WRITE_WQE = {
  layout: 'mlx5.sendWqe',
  isError: false,
  fields: {
    opcode: 8,
    qpn: 0x123,
    remoteAddress: { rkey: 0xbeef },
    data: { byteCount: 64, lkey: 0xaaa },
  },
};

test("reads libmlx5's WQE dump, whole or cut off", () => {
  expect(read('dump wqe at 0x7f0000001000', WRITE, ACCESS)).toMatchObject([
    WRITE_WQE,
    { fields: ACCESS_FIELDS, problem: undefined },
  ]);
  expect(read('dump wqe at 0x7f0000001000', WRITE.slice(0, 2), HEADING, ACCESS)).toMatchObject([
    { problem: 'the log has 32 of its 48 bytes' },
    { fields: ACCESS_FIELDS, problem: undefined },
  ]);
});

test('a WQE heading that lost its rows does not take those of a CQE', () => {
  expect(read('dump wqe at 0x7f0000001000', ACCESS)).toMatchObject([
    { fields: ACCESS_FIELDS, problem: undefined },
  ]);
});

test("picks the error and the failed WQE out of DPDK's rings", () => {
  const success = rowsOf('00000000 00000000 08000123 00060000');
  const earlier = [WRITE[0].replace('0708', '0608'), WRITE[1], WRITE[2], ZEROS];
  const findings = read(
    'Unexpected CQE error syndrome 0x13 CQN = 64 SQN = 291 wqe_counter = 7 wq_ci = 8 cq_ci = 1',
    'MLX5 Error CQ: at [0x1000], len=192',
    asBytes([...success, ...ACCESS, ...success]),
    'MLX5 Error SQ: at [0x2000], len=128',
    asBytes([...earlier, ...WRITE, ZEROS]),
  );
  expect(findings).toMatchObject([
    { line: 1, fields: { ...ACCESS_FIELDS, srqn: 5 } },
    { ...WRITE_WQE, line: 20 },
  ]);
});

test('hands findings on as it goes, and reads past a huge line', () => {
  const lines = [];
  const reader = new LogReader(({ line }) => lines.push(line));
  reader.push(`${HEADING}\n${'nothing\n'.repeat(1001)}`);
  expect(lines).toEqual([1]);
  for (let i = 0; i < 4; i++) reader.push('status err 00 '.repeat(5000));
  reader.push(`\n${ACCESS.join('\n')}\n`);
  expect(lines).toEqual([1, 1003 + 1]);
});

const fragment = fc.oneof(
  fc.constantFrom(HEADING, ...ACCESS, ...asBytes(LENGTH), ...WRITE, `CQE contents ${MTHCA}`),
  fc.constantFrom(
    'dump wqe at',
    'WQE DUMP: WQ len: 9999',
    'Related WQE - qpn 0x1',
    '[1c] ff000000',
  ),
  fc.constantFrom(
    'Received Generic Notice',
    'num:',
    'Failed status 4:',
    'syndrom ',
    '(synd f vend',
  ),
  fc.constantFrom('\n', '\n', '\r\n', '\r', ' ', '> ', '3: ', '0x', 'ffffffffffff', '12'),
  fc.string({ unit: 'binary', maxLength: 5 }),
);

test('any text gives the same findings, in order, however it is cut into pieces', () => {
  const check = (fragments, size) => {
    const text = fragments.join('');
    const findings = [];
    const reader = new LogReader((finding) => findings.push(finding));
    for (let at = 0; at < text.length; at += size) reader.push(text.slice(at, at + size));
    reader.end();
    const plain = (all) => all.map(({ dump, ...rest }) => ({ ...rest, bytes: dump?.bytes }));
    expect(plain(findings)).toEqual(plain(readLog(text)));
    const lines = findings.map(({ line }) => line);
    expect(lines).toEqual(lines.toSorted((a, b) => a - b));
    for (const { title } of findings) expect(title).not.toMatch(/undefined|NaN/);
  };
  const fragments = fc.array(fragment, { maxLength: 60, size: 'max' });
  fc.assert(fc.property(fragments, fc.integer({ min: 1, max: 50 }), check), { numRuns: 300 });
});

test('explains bytes that report an error, and no others', () => {
  const cqe = Buffer.from(ACCESS.join('').replace(/ /g, ''), 'hex');
  const explain = (layout, bytes) => decoderOf(layout).decode(bytes).explanation;
  expect(explain(mlx5.ErrorCqe, cqe)).toContain('IBV_WC_REM_ACCESS_ERR');
  expect(explain(mlx5.Cqe, cqe)).toContain('read it as mlx5.errorCqe');
  expect(explain(mlx5.ErrorCqe, new Uint8Array(64))).toContain('not that of an error');
  expect(explain(mlx5.Cqe, new Uint8Array(64))).toBeUndefined();
  expect(explain(mlx5.ErrorCqe, cqe.subarray(1))).toBeUndefined();
  expect(explain(Aeth, Uint8Array.of(0x62, 0, 0, 1))).toContain('R_Key');
  expect(explain(Aeth, Uint8Array.of(0x1f, 0, 0, 1))).toBeUndefined();
  const notice = Buffer.concat([Buffer.from('810000020081', 'hex')], 64);
  expect(explain(GenericSmpNotice, notice)).toContain('cable');
});
