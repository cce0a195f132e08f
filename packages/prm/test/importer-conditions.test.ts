import { endianness } from 'node:os';
import { describeVendorSyndrome, headerToTypeScript, hermon, importHeader, mlx5 } from '@ibkit/prm';
import { describe, expect, test } from 'vitest';
import { compileAndRun, hasCompiler } from '#oracle';

const read = (text) => importHeader({ source: 'toy.h', text });
const GOOD = 'struct good_bits { u8 a[8]; };\n';

/** A struct of 8 bits if the condition holds, and of 16 if not. */
const branching = (condition, i = '') =>
  `struct s${i}_bits {\n${condition}\nu8 yes[8];\n#else\nu8 no[16];\n#endif\n};\n`;

const BY_VALUE = [
  '#if __BYTE_ORDER == __BIG_ENDIAN',
  '#if __BYTE_ORDER == __LITTLE_ENDIAN',
  '#if __BYTE_ORDER != __LITTLE_ENDIAN',
  '#if __BYTE_ORDER == __PDP_ENDIAN',
  '#if BYTE_ORDER == BIG_ENDIAN',
  '#if (LITTLE_ENDIAN == BYTE_ORDER)',
  '#if __BYTE_ORDER == 1234',
  '#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__',
  '#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__',
  '#if __FLOAT_WORD_ORDER__ == __ORDER_BIG_ENDIAN__',
  '#if defined(__BYTE_ORDER__) && defined(__ORDER_BIG_ENDIAN__) && __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__',
  '#if defined(__BYTE_ORDER) ? __BYTE_ORDER == __BIG_ENDIAN : defined(__BIG_ENDIAN)',
];
const BY_DEFINITION = [
  '#ifdef __BIG_ENDIAN',
  '#ifdef __LITTLE_ENDIAN',
  '#if defined(__BIG_ENDIAN_BITFIELD)',
  '#if defined __LITTLE_ENDIAN_BITFIELD',
  '#ifndef __BIG_ENDIAN__',
  '#if WORDS_BIGENDIAN',
];

describe.skipIf(!hasCompiler('endian.h', 'libc6-dev') || endianness() !== 'LE')('gcc', () => {
  test.for([
    { own: '', before: '#include <endian.h>', conditions: BY_VALUE },
    { own: '', before: '#include <asm/byteorder.h>', conditions: BY_DEFINITION },
    { own: '#include <endian.h>', before: '', conditions: [...BY_VALUE, '#ifdef __BIG_ENDIAN'] },
    {
      own: '#define X 2',
      before: '',
      conditions: ['#if A == B', '#if !A', '#if X > A', '#ifndef A'],
    },
  ])('takes the same branches after $own$before', ({ own, before, conditions }) => {
    const text = `${own}\n${conditions.map(branching).join('')}`;
    const prints = conditions.map((_, i) => `printf("%zu ", sizeof(struct s${i}_bits));`);
    const sizes = compileAndRun(
      `${before}\ntypedef unsigned char u8;\n${text}
      int printf(const char *, ...); int main(void) { ${prints.join('')} }`,
      new Uint8Array(),
    );
    const { layouts, warnings } = read(text);
    expect(layouts.map(({ bits }) => `${bits} `).join('')).toBe(sizes);
    expect(warnings).toHaveLength(conditions.length);
  });

  test('agrees on characters, and on operands that are not used', () => {
    const text = String.raw`'A' == 65; 'A' == 66; '\n' == 10; '\0'; '\101' == '\x41'; '\\' == 92;
      '\'' == 39; 1 || 1 / 0; 0 && 1 % 0; !(0 && 1 / 0); 1 ? 2 : 1 / 0; 0 ? 1 / 0 : 3; 2 || (0 || 1 / 0)`
      .split(/;\s+/)
      .map((condition, i) => branching(`#if ${condition}`, i));
    const prints = text.map((_, i) => `printf("%zu ", sizeof(struct s${i}_bits));`);
    const sizes = compileAndRun(
      `typedef unsigned char u8;\n${text.join('')}
      int printf(const char *, ...); int main(void) { ${prints.join('')} }`,
      new Uint8Array(),
    );
    const { layouts, warnings } = read(text.join(''));
    expect([layouts.map(({ bits }) => `${bits} `).join(''), warnings]).toEqual([sizes, []]);
  });
});

test.for([
  ['', '#if _BYTE_ORDER == _BIG_ENDIAN', 16, 1],
  ['', '#if RTE_BYTE_ORDER == RTE_LITTLE_ENDIAN', 8, 1],
  ['', '#if __LITTLE_ENDIAN__ == 1', 8, 1],
  ['#define BIG_ENDIAN 0\n#define LITTLE_ENDIAN 1', '#if BYTE_ORDER == LITTLE_ENDIAN', 8, 1],
  [
    '#define __BIG_ENDIAN 4321\n#define __BYTE_ORDER 4321',
    '#if __BYTE_ORDER == __BIG_ENDIAN',
    8,
    0,
  ],
  ['#define __BIG_ENDIAN_BITFIELD', '#ifdef __LITTLE_ENDIAN_BITFIELD', 16, 1],
  ['#define __BYTE_ORDER __BIG_ENDIAN', '#if __BYTE_ORDER == __BIG_ENDIAN', 8, 1],
  ['#undef __LITTLE_ENDIAN', '#ifdef __LITTLE_ENDIAN', 16, 0],
  ['#ifndef TOY_H\n#define TOY_H\n#endif', '#ifdef __cplusplus', 16, 0],
  ['#ifdef __KERNEL__\n#include <linux/types.h>\n#endif', '#if 1', 8, 0],
])('after "%s", "%s" gives %d bits and %d warnings', ([before, condition, bits, count]) => {
  const { layouts, warnings } = read(`${before}\n${branching(condition)}`);
  expect([layouts[0].bits, warnings.length]).toEqual([bits, count]);
});

test.for([
  [
    '#if __BYTE_ORDER == __BIG_ENDIAN\nenum { A };\n#endif',
    '"#if __BYTE_ORDER == __BIG_ENDIAN" is taken to be false, as on a little-endian host',
  ],
  ['#ifndef WIDTH\n#define WIDTH 8\n#endif', '"#ifndef WIDTH" is taken to be true'],
  ['#if NEW\n#if 1\nenum { A };\n#endif\n#endif', '"#if NEW" is taken to be false'],
  ['#ifdef __cplusplus || B\n#endif', 'is read as "#ifdef __cplusplus"'],
  ['#include "more.h"', '"#include "more.h"" is not followed'],
  ['#defin A 1', '"#defin A 1" is passed over'],
  ['#pragma pop_macro("A")', 'is passed over'],
  ['#error too old', 'a compiler would stop at "#error too old"'],
  ['struct a_bits { u8 a[8];\n#include <more.h>\n};', 'a_bits is skipped: cannot read "#include"'],
  ['enum {\n#include <more.h>\nN, M }; struct a_bits { u8 a[M]; };', '"M" is not a size'],
  ['struct a_bits { u8 a[(~0u >> 28) & 0xff]; };', 'is not a size'],
  ['#define W(a) a\nenum { A = W(1, 2) };', 'W takes 1 arguments, not 2'],
  ['struct PACKED a_bits { u8 a[8]; };', 'cannot read "struct PACKED a_bits {"'],
  ['struct NAME(a) { u8 a[8]; };', 'cannot read "struct NAME(a) {"'],
  ['typedef struct { pseudo_bit_t a[32]; } PACKED a;', 'a struct is skipped: it has no tag'],
  ['struct regs { u8 a[0x18]; u8 b[8]; };', 'regs is taken for an ordinary struct'],
  ['u8 lost[0x8];', '"u8 lost[0x8];" is in no struct'],
])('nothing is passed over in silence: %s', ([text, warning]) => {
  expect(read(GOOD + text).warnings).toEqual([expect.stringContaining(warning)]);
});

test('a header that chooses big-endian itself is not said to be read as little-endian', () => {
  const { warnings } = read(`#define __BIG_ENDIAN 4321\n${branching('#ifdef __LITTLE_ENDIAN')}`);
  expect(warnings).toEqual(['toy.h:3: "#ifdef __LITTLE_ENDIAN" is taken to be false']);
});

test('ordinary C around the layouts gets no warning', () => {
  const text = `extern u8 table[0x10]; struct good_bits *find(struct good_bits from);
    static inline struct good_bits first(struct good_bits *all) { u8 spare[4]; return all[0]; }`;
  expect(read(GOOD + text).warnings).toEqual([]);
});

test.for([
  ['#if 0\n#elseif 1\n#endif', 'toy.h:3: there is no #elseif; write #elif'],
  ['#if 0\n#else\n#else\n#endif', 'toy.h:4: this #else follows an #else'],
])('a broken conditional is refused: %#', ([text, message]) => {
  expect(() => read(GOOD + text)).toThrow(message);
});

test('an unknown key or choice is refused', () => {
  expect(() => importHeader({ sorce: 'a.h', text: GOOD })).toThrow('the nearest is "source"');
  expect(() => headerToTypeScript({ source: 'a.h', text: GOOD, defines: {} })).toThrow('"defines"');
  expect(() => describeVendorSyndrome({ syndrome: 0x13, vendor: 0x88 })).toThrow(
    '"vendorSyndrome"',
  );
  expect(() => mlx5.splitSendWqe(new Uint8Array(64), 'UD')).toThrow('one of rc, uc, ud');
  expect(() => hermon.splitReceiveWqe(new Uint8Array(64), 'signed')).toThrow('one of rq, srq');
  const cqe = mlx5.ErrorCqe.encode({ syndrome: 0x15, vendorSyndrome: 0x81 });
  expect(describeVendorSyndrome(mlx5.ErrorCqe.decode(cqe))).toContain('timed out');
});
