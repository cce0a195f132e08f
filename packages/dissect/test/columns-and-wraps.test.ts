import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { parseHex, readLog } from '@ibkit/dissect';
import { expect, test } from 'vitest';
import { hasProgram, scratchPath } from '#oracle';

const dumpsIn = (text) =>
  parseHex({ source: 'paste', text }).map(({ bytes }) => Buffer.from(bytes).toString('hex'));
const wrapped = (text, width) => text.replace(new RegExp(`.{${width}}(?=.)`, 'g'), '$&\n');

const WORDS = ['00010001', '00000000', '003f003f', '93005204', '00000004'];
const word = (number) => number.toString(16).padStart(8, '0');
const table = (row, from = 0) =>
  WORDS.map((data, i) => row(word(from + 4 * i), data, i)).join('\n');
const RULE = '='.repeat(23);

test.for([
  ['mlxreg', `Address    | Data\n${RULE}\n${table((at, data) => `0x${at} | 0x${data}`)}\n${RULE}`],
  ["mlxreg's raw buffer", table((_, data, i) => `Word[0${i}]: 0x${data}`)],
  ['mstdump', table((at, data) => `0x${at} 0x${data}`)],
  ['mstmcra', table((at, data) => `0x${at} 0x${data}`, 0xf0014)],
  ['mstmread', table((at, data) => `Read 0x${at}:0x${data}`, 0xf0014)],
  ['a log', table((at, data) => `[  8.100000] 0x${at} 0x${data}`)],
  ['two bare columns', table((at, data) => `${at} ${data}`, 0x1ffc)],
  ['short addresses', table((_, data, i) => `0x${(4 * i).toString(16)}\t0x${data}`)],
  ['brackets', table((at, data) => `[0x${at.slice(4)}] 0x${data}`)],
  ['a spreadsheet', table((at, data) => `0x${at},0x${data}`)],
  ['a Markdown table', table((at, data) => `| 0x${at} | 0x${data} |`)],
  ['a spaced colon', table((at, data) => `0x${at} : 0x${data}`)],
  ['pointers', table((at, data) => `ffff8880${at} ${data.match(/../g).join(' ')}`, 0x1234)],
])('the addresses of %s are no data', ([, text]) => {
  expect(dumpsIn(text)).toEqual([WORDS.join('')]);
});

test('a register of one dword has an address too', () => {
  expect(dumpsIn('0x00000000 | 0x00010001')).toEqual(['00010001']);
});

test("each block of mstdump's is a dump, but a gap in mlxreg's is a lost row", () => {
  const blocks = [0x100, 0x2000, 0x100].map((from) =>
    table((at, data) => `0x${at} 0x${data}`, from),
  );
  expect(dumpsIn(blocks.join('\n'))).toEqual(Array(3).fill(WORDS.join('')));
  const lost = table((at, data, i) => (i === 2 ? '' : `0x${at} | 0x${data}`));
  expect(() => dumpsIn(lost)).toThrow('paste:4: offset 0000000c does not follow');
});

test.for([
  '0x00000000 0x00000001\n0x00000000 0x00000002\n0x00000000 0x93005204',
  '0x00000000, 0x00000001,\n0x00000004, 0x00000002,\n0x00000008, 0x00000003',
  '00000000 00000001 00000002 00000003\n0000000c 00000005 00000006 00000007',
  '00000000 00000000\n00000004 00000001\n00000000 00000000\n00008813 000701d2',
  '00 01\n01 02\n02 03',
  '0x00000006 0x00000002 0x00000002\n0x0000000e 0x00000010 0x00000009',
  '0000e4de 00a03300\n00000000 0000659f\n00000004 69b60000',
])('a first column that is data stays: %j', (text) => {
  expect(dumpsIn(text)).toEqual([text.replace(/0x|[\s,]/g, '')]);
});

// Its characters look like hex.
const SAMPLE = Buffer.from(
  `0123456789abcdef\x00\x01\xfe\xff3210 deadbeefcafe0123456789ab12345678`,
  'latin1',
);

test.for([
  ['objdump -s -b binary', 'binutils'],
  ['objdump -s -b binary --adjust-vma=0x400238', 'binutils'],
  ['od -An -v -tx1z', 'coreutils'],
  ['od -An -v -tx4z -j1', 'coreutils', 1],
  ['od -Ax -tx8', 'coreutils'],
  ['od -tx8', 'coreutils'],
  ['od -Ax -tx1 -j4', 'coreutils', 4],
  ['hexdump -C -s4', 'bsdextrautils', 4],
])('reads what %s prints', ([command, debianPackage, skipped], { skip }) => {
  const [program, ...flags] = command.split(' ');
  skip(!hasProgram(program, debianPackage));
  const path = scratchPath('sample');
  writeFileSync(path, SAMPLE);
  const text = execFileSync(program, [...flags, path], { encoding: 'utf8' });
  expect(dumpsIn(text), text).toEqual([SAMPLE.subarray(skipped).toString('hex')]);
});

test.for([
  ['readelf', '  0x00000000 30313233 34353637 38396162 63646566 0123456789abcdef'],
  ['a row with no offset', '30 31 32 33 34 35 36 37 38 39 61 62 63 64 65 66  0123456789abcdef'],
  ['a row with a pointer', '7ffe1234  30 31 32 33 34 35 36 37  38 39 61 62 63 64 65 66'],
  ['wrapped characters', '00000000: 3031 3233 3435 3637 3839 6162 6364 6566\n0123456789abcdef'],
  ['cut characters', '00000000: 3031 3233 3435 3637 3839 6162 6364 6566  01234567\n89abcdef'],
])('%s has only its 16 bytes', ([, text]) => {
  expect(dumpsIn(text)).toEqual([SAMPLE.subarray(0, 16).toString('hex')]);
});

test.for([', ', ' ', 'U, '])(
  'numbers parted by %j are whole, wherever a wrap cuts them',
  (comma) => {
    const words = Array(8).fill(WORDS).flat();
    const text = words.map((digits) => `0x${digits}`).join(comma);
    for (let width = 40; width < 133; width++) {
      // A suffix alone on a line is refused.
      const lines = wrapped(text, width).replace(/\nU/g, 'U\n');
      expect(dumpsIn(lines), lines).toEqual([words.join('')]);
    }
  },
);

test('a title that ends with a number keeps nothing of the row after it', () => {
  expect(dumpsIn('The buffer at 0x1000\n0a0019a1\n00000002')).toEqual(['0a0019a100000002']);
});

test('a GID that leaves out its zeros is not read as fewer bytes', () => {
  expect(() => dumpsIn('fe80::1234:5678:9abc:def0')).toThrow('leaves zeros out');
});

const OPENSM = 'Dec 17 22:36:04 947774 [DA234710] 0x02 ->';
const trap = (gid) =>
  `${OPENSM} osm_report_notice: Reporting Generic Notice type:3 num:64 (GID in service) from LID:12 GID:${gid}`;

test.for([
  [trap('fe80::2:c903:10:e3f'), { gid: 'fe80::2:c903:10:e3f' }],
  [trap('ff12:401b:ffff::ffff:ffff'), { gid: 'ff12:401b:ffff::ffff:ffff' }],
  [trap('0xfe80000000000000,0x0002c9030001e3f1'), { gid: '0xfe80000000000000,0x0002c9030001e3f1' }],
  [
    `${OPENSM} log_trap_info: Received Generic Notice type:1 num:131 (Flow Control Update watchdog timer expired) Producer:2 (Switch) from LID:444 Port 15 TID:0x0000000000000025`,
    { lid: 444, port: 15 },
  ],
  [
    'gpu12:640:733 [1] NCCL WARN NET/IB : Got completion from peer 192.0.2.77<4022> with status=12 opcode=0 len=0 vendor err 129',
    { peer: '192.0.2.77', status: 12, vendorSyndrome: 129 },
  ],
  [
    '[[1,1],0][btl_openib_component.c:3369:handle_wc] from node101 to: node202 error polling LP CQ with status RETRY EXCEEDED ERROR status number 12 for wr_id 1 opcode 0 vendor error 129 qp_idx 0',
    { peer: 'node202', status: 12, vendorSyndrome: 129 },
  ],
])('a line gives the same fields at any width: %s', ([line, fields]) => {
  const text = `${line}\n${OPENSM} SUBNET UP`;
  const whole = readLog(text);
  expect(whole).toMatchObject([{ fields, problem: undefined }]);
  for (let width = 50; width < line.length; width++) {
    const lines = wrapped(text, width);
    expect(
      readLog(lines).map(({ fields }) => fields),
      lines,
    ).toEqual([whole[0].fields]);
  }
});

test('a GID that was joined, or is cut off, says so', () => {
  expect(readLog(trap('fe80::2:c9\n03:10:e3f1'))[0].problem).toBe(
    'gid fe80::2:c903:10:e3f1 was read across a line break',
  );
  const [{ fields, problem }] = readLog(trap('fe80:0000:0000:0000:0002:c9'));
  expect([fields.gid, problem]).toEqual([undefined, expect.stringContaining('cut off')]);
});

test("a wrap does not make one device's name another's", () => {
  const line = 'NCCL WARN NET/IB : Got completion with error 12, vendor err 129 hca mlx5_1\n0';
  expect(readLog(line)[0].source).toBe('mlx5_10');
});

const MSTDUMP = table((at, data) => `0x${at} 0x${data}`, 0xf0000);

test.for([
  ['every row wrapped', MSTDUMP.replaceAll(' ', '\n')],
  ['all rows joined', MSTDUMP.replaceAll('\n', ' ')],
  ['one row wrapped', MSTDUMP.replace('0008 ', '0008\n')],
  ['the last row wrapped', MSTDUMP.replace('0010 ', '0010\n')],
  ['two rows joined', MSTDUMP.replace('\n', ' ')],
  ['an address at the end', `${MSTDUMP.replaceAll(' ', '\n')}\n0x000f0014`],
  ["mlxreg's bars, joined", table((at, data) => `0x${at} | 0x${data}`).replaceAll('\n', ' ')],
  ['colons, wrapped', table((at, data) => `ffff8881${at}:\n${data}`, 0x1000)],
  ['colons, wrapped in a log', table((at, data) => `[ 1.5] 0x${at}:\n 0x${data}`)],
  ['gdb, wrapped', table((at, data, i) => `0x7ffe${at}\n<ring+${4 * i}>:\n0x${data}`)],
  ['WinDbg', table((at, data) => `fffff801\`${at}  ${data}`, 0x1000)],
])('addresses are no data with %s', ([, text]) => {
  expect(dumpsIn(text)).toEqual([WORDS.join('')]);
});

test('a dump of registers is the same at any width', () => {
  for (const text of [MSTDUMP, MSTDUMP.replaceAll('\n', ' ')])
    for (let width = 20; width < text.length; width++)
      expect(dumpsIn(wrapped(text, width)), wrapped(text, width)).toEqual([WORDS.join('')]);
});

const BYTES = SAMPLE.subarray(0, 48).toString('hex');
const rows = (row) => BYTES.match(/.{32}/g).map((digits, i) => row(i, digits));
const spaced = (digits, width) => digits.match(new RegExp(`.{${width}}`, 'g')).join(' ');

test.for([
  ['offsets of two digits', rows((i, digits) => `${i}0 ${spaced(digits, 2)}`).join('\n')],
  ['those, joined', rows((i, digits) => `${i}0 ${spaced(digits, 2)}`).join(' ')],
  ['short offsets, joined', rows((i, digits) => `00${i}0 ${spaced(digits, 8)}`).join(' ')],
  [
    "WinDbg's db",
    rows(
      (i, digits) =>
        `fffff801\`000010${i}0  ${spaced(digits.slice(0, 16), 2)}-${spaced(digits.slice(16), 2)}`,
    ).join('\n'),
  ],
  [
    "WinDbg's dq",
    rows((i, digits) => `00000000\`0012ff${i}0  ${digits.replace(/(.{8})(.{8})/g, '$1`$2 ')}`).join(
      '\n',
    ),
  ],
])('rows with %s have only their bytes', ([, text]) => {
  expect(dumpsIn(text)).toEqual([BYTES]);
});

test("a row's last word may be alone on a line, whatever its value", () => {
  const text = '00000010: 00000001\n00000000\n00000018: 00000002\n93005204';
  expect(dumpsIn(text)).toEqual(['00000001000000000000000293005204']);
});

test('registers that were picked are a dump each', () => {
  expect(dumpsIn(table((_, data, i) => `0x${word(0xf0000 + 8 * i)} 0x${data}`))).toEqual(WORDS);
});

test.for([
  '0x000f0000 0x93005204\n0x000f0010 0x00000001',
  '0x000f0010 0x93005204\n0x000f0000 0x00000001\n0x000f0100 0x00000001',
  '0x000f0000 0x93005204 0x000f0004 0x00000001',
  table((at, data) => `${at} ${data}`).replaceAll('\n', ' '),
  table((_, data, i) => `${word(i)} ${data}`),
  rows((i, digits) => `${10 + i} ${spaced(digits, 8)}`).join('\n'),
  rows((i, digits) => `${word(32 - 16 * i)} ${spaced(digits, 8)}`).join('\n'),
])('numbers that may be addresses or data are refused, until commas tell: %j', (text) => {
  expect(() => dumpsIn(text)).toThrow('paste:1: cannot tell whether');
  expect(dumpsIn(text.replace(/\w+/g, '$&,'))).toEqual([text.replace(/0x|\s/g, '')]);
});

test('bytes and dwords that count are data', () => {
  for (const [width, step] of [
    [2, 1],
    [8, 1],
    [8, 4],
  ]) {
    const groups = Array.from({ length: 64 }, (_, i) =>
      (step * i).toString(16).padStart(width, '0'),
    );
    for (const perLine of [1, 2, 4, 8, 16, 64]) {
      const text = groups.map((group, i) => group + ((i + 1) % perLine ? ' ' : '\n')).join('');
      expect(dumpsIn(text), text).toEqual([groups.join('')]);
    }
  }
});

test('characters as wide as the words beside them are no data', () => {
  expect(dumpsIn('30313233 61626364 0123abcd')).toEqual(['3031323361626364']);
});

test('a last group that was wrapped with some of its characters is kept', () => {
  expect(dumpsIn('00000000: fb20 456a \n0126  . \nEj.&')).toEqual(['fb20456a0126']);
});
