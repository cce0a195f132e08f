import { execFileSync, spawnSync } from 'node:child_process';
import { HexError, parseHex } from '@ibkit/dissect';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { available } from '../../../tools/oracle/programs.ts';

const dumpsIn = (text) =>
  parseHex({ source: 'paste', text }).map(({ line, bytes }) => [
    line,
    Buffer.from(bytes).toString('hex'),
  ]);

const random = (length) => Buffer.from(fc.sample(fc.nat(255), { numRuns: length, seed: length }));
// Repeats, a short last row, and characters that look like hex, an offset or a comment.
const SAMPLES = [
  Buffer.concat([Buffer.alloc(80), random(16), Buffer.alloc(64, 0xab), random(5)]),
  Buffer.from('00 11 22 33 dead beef |0010: # >  ab  cd  // 12 34 cafe'),
  Buffer.from('1234'),
  random(256),
];

test.for([
  'xxd',
  'xxd -a -u',
  'xxd -g1',
  'xxd -g4 -c32',
  'xxd -p',
  'xxd -i',
  'hexdump -C',
  'hexdump',
  'od -tx1',
  'od -Ax -tx1z',
  'od -Ad -tx1',
  'od -An -v -tx1',
  'od -x',
  'od -Ax -tx4',
])('reads what %s prints', (command, { skip }) => {
  const [program, ...flags] = command.split(' ');
  const debianPackage = { xxd: 'xxd', hexdump: 'bsdextrautils', od: 'coreutils' }[program];
  if (!available(!spawnSync(program, { input: '' }).error, debianPackage)) skip();
  for (const input of SAMPLES) {
    const text = execFileSync(program, flags, { input, encoding: 'utf8' });
    const quoted = `\ufeffHere it is:\n${text.replace(/^/gm, '> ').replaceAll('\n', '\r\n')}`;
    expect(dumpsIn(text), text).toEqual([[1, input.toString('hex')]]);
    expect(dumpsIn(quoted), text).toEqual([[2, input.toString('hex')]]);
  }
});

test.for([
  ['dwords', '0a0019A1 00000002\n41424344'],
  ['a string', '0a0019a10000000241424344'],
  ['one number', '0x0a0019a10000000241424344'],
  ['bytes with colons', '0a:00:19:a1:00:00:00:02:41:42:43:44'],
  ['escapes', 'b"\\x0a\\x00\\x19\\xa1\\x00\\x00\\x00\\x02\\x41\\x42\\x43\\x44"'],
  ['C dwords', 'uint32_t cqe[3] = { 0xa0019a1, 0x2, /* QP */\n  0x41424344 }; // end'],
  ['a list of bytes', '[0xa, 0x0, 0x19, 0xa1, 0x0, 0x0, 0x0, 0x2, 0x41, 0x42, 0x43, 0x44]'],
  ['a Buffer', '<Buffer 0a 00 19 a1 00 00 00 02 41 42 43 44>'],
  ['Wireshark', '0000   0a 00 19 a1 00 00 00 02 41 42 43 44               ........ABCD'],
  ['tshark', '0000  0a 00 19 a1 00 00 00 02  41 42 43 44   ........ ABCD'],
  ['tcpdump', '\t0x0000:  0a00 19a1 0000 0002 4142 4344            ........ABCD'],
  ['gdb', '0x7ff0 <cqe>:\t0x0a0019a1\t0x00000002\n0x7ff8 <cqe+8>:\t0x41424344'],
  ['xxd -e', '00000000: a119000a 02000000 44434241           ........ABCD'],
  ['libmthca', '  [ 0] 0a0019a1\n  [ 4] 00000002\n  [ 8] 41424344'],
  [
    'dmesg',
    '[  8.100000] mad: 00000000: 0a 00 19 a1 00 00 00 02\n[  8.100002] mad: 00000008: 41 42 43 44',
  ],
  ['syslog', 'Mar  3 10:15:10 n1 kernel: 0a0019a1 00000002\nMar  3 10:15:11 n1 kernel: 41424344'],
  ['a wrapped row', '00000000: 0a 00 19 a1 00 00\n00 02\n00000008: 41 42 43 44'],
  ['double spacing', '0a0019a1\n\n00000002\n\n41424344\n'],
])('reads %s', ([, text]) => {
  expect(dumpsIn(text)).toEqual([[1, '0a0019a10000000241424344']]);
});

test('tells dumps apart by text, by offsets and by a short row before a blank line', () => {
  const text = 'First\n0102\nand then\n0304 05\n06\n\n0708\n0000  09 0a\n0000  0b 0c';
  expect(dumpsIn(text)).toEqual([
    [2, '0102'],
    [4, '03040506'],
    [7, '0708'],
    [8, '090a'],
    [9, '0b0c'],
  ]);
});

test.for([
  ['', 'paste: found no hex'],
  ['a bad cable', 'paste: found no hex'],
  ['00 01\n02 0g 04', 'paste:2: "0g" is not hex'],
  ['00 01 02 is what I got from it', 'paste:1: "is" is not hex'],
  ['00000000 0000O000', 'paste:1: "0000O000" is not hex'],
  ['00000000 0000000', 'paste:1: "0000000" has an odd number of hex digits'],
  ['0000: 00 01 \x1b]0 03', 'paste:1: "\\x1b]0" is not hex'],
  ['0000: 00 01\n0004: 04 05', 'paste:2: offset 0004 does not follow from the 2 bytes before it'],
  ['0000: 00 01\n*', 'paste:2: no offset follows this *'],
  ['00 01\n*\n02 03', 'paste:2: no offset follows this *'],
  ['00000000  00 01\n*\nfffffff0', 'paste:3: the * lines stand for more than 16 MiB'],
])('refuses %j', ([text, message]) => {
  expect(() => dumpsIn(text)).toThrow(HexError);
  expect(() => dumpsIn(text)).toThrow(message);
});

test('refuses more text than it can hold', () => {
  expect(() => dumpsIn('00\n'.repeat(500_000))).toThrow('limited to 16 MiB or 500000 lines');
  expect(() => dumpsIn('0'.repeat(2 ** 24 + 2))).toThrow('limited to 16 MiB or 500000 lines');
});

test('any text gives some bytes, or a HexError', () => {
  const fragment = fc.oneof(
    fc.constantFrom('\n', '\n', ' ', '  ', '\n*\n', ':', ',', '0x', '|', '0', '00', 'fF', '..'),
    fc.constantFrom('\n0000', '\n0010', '\n0000000', '\n0000020', 'ffffffffffffffff', '[ 4]'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const check = (fragments) => {
    try {
      return dumpsIn(fragments.join('')).every(([line, hex]) => line > 0 && hex.length > 0);
    } catch (error) {
      return error instanceof HexError;
    }
  };
  fc.assert(fc.property(fc.array(fragment, { maxLength: 30 }), check), { numRuns: 2500 });
});

const COUNTING = Buffer.from(Array.from({ length: 96 }, (_, i) => 0x80 + i)).toString('hex');

test.for([
  [
    'the length that xxd -i adds',
    'unsigned char a[] = {\n  0x01, 0x02\n};\nunsigned int a_len = 64;',
    '0102',
  ],
  ['a size above', 'size: 16\n01 02', '0102'],
  ["C's suffixes", 'uint32_t a[] = {0x00000001U, 0x93005204UL};', '0000000193005204'],
  ['an assignment on each line', 'dw[0] = 0x00000001\ndw[1] = 0x93005204', '0000000193005204'],
  ['numbered columns', '     00 01 02 03 04 05 06 07\n\n00000000   81 82  ..', '8182'],
  ['a wrap inside a byte', COUNTING.replace(/.{75}/g, '$&\n'), COUNTING],
])('is not misled by %s', ([, text, expected]) => {
  const dumps = parseHex({ source: 'paste', text });
  expect(dumps.map(({ bytes }) => Buffer.from(bytes).toString('hex'))).toEqual([expected]);
});
