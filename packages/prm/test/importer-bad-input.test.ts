import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HeaderError, headerToTypeScript, importHeader, MAX_HEADER_SIZE } from '@ibkit/prm';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const read = (text) => importHeader({ source: 'toy.h', text });
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');
const GOOD = 'struct good_bits { u8 a[8]; };\n';

test.for([
  ['struct a_bits { u8 a[WIDTH]; };', '"WIDTH" is not a size that the header defines'],
  ['struct a_bits { u8 a[1 - 2]; };', '"1 - 2" is not a size that the header defines'],
  ['struct a_bits { u8 a[1 / 0]; };', '"1 / 0" is not a size that the header defines'],
  ['struct a_bits { u8 a[8] u8 b[8]; };', 'cannot read "u8 a[8] u8 b[8]"'],
  ['struct a_bits { u8 a \x1b; };', 'cannot read "u8 a \\x1b"'],
  ['struct a_bits { u8 a[8; };', 'a "[" is never closed'],
  ['struct a_bits { u32 a[8]; };', '"u32" is neither pseudo_bit_t nor u8'],
  ['struct a_bits { struct b b; };', 'struct b is not defined in this header'],
  ['struct a_bits { struct a_bits a; };', 'it contains itself'],
  ['struct a_bits { u8 a[8]; pseudo_bit_t b[24]; };', 'it mixes pseudo_bit_t with u8'],
  ['struct a_bits { u8 a[8]; } __attribute__((aligned(64)));', 'it has an alignment'],
  ['struct a_bits { u8 a[0xffffffffffff]; };', 'it has over 16 MiB'],
  ['struct a_bits { u8 a[65536][65536][8]; };', 'it has over 16 MiB'],
  [`struct a_bits { u8 a${'[1]'.repeat(50)}; };`, 'it nests over 32 deep'],
])('a struct with no certain layout is skipped: %s', ([text, cause]) => {
  const { layouts, warnings } = read(GOOD + text);
  expect(layouts.map(({ name }) => name)).toEqual(['good_bits']);
  expect(warnings).toEqual([`toy.h:2: a_bits is skipped: ${cause}`]);
  expect(() => read(text)).toThrow(cause);
});

test.for([
  [
    'union a_bits { u8 a[8]; struct b b; };',
    'b is left out of its union: struct b is not defined in this header',
  ],
  ['#ifdef NEWER\nstruct a_bits { u8 a[8]; };\n#endif', '"#ifdef NEWER" is taken to be false'],
  ['#ifndef GUARD', 'this #if has no #endif'],
  [
    'struct a_bits { struct { u8 a[4]; } pair[2]; };',
    'the structs of pair do not fill whole bytes, so they stay raw',
  ],
])('a guess is reported: %s', ([text, warning]) => {
  expect(read(GOOD + text).warnings).toEqual([`toy.h:2: ${warning}`]);
});

const doubling = (first) =>
  `struct s0_bits { ${first} };\n${lines(24, (i) => `struct s${i + 1}_bits { struct s${i}_bits a, b; };`)}`;

test.for(
  Object.entries({
    nothing: ['', 'toy.h:1: found no pseudo_bit_t or mlx5_ifc struct to import'],
    'ordinary C': ['struct a { u8 mac[6]; };', 'needs a name that ends in _bits'],
    'UTF-16': [Buffer.from(GOOD, 'utf16le').toString(), 'toy.h:1: it has NUL bytes'],
    'an open comment': [`${GOOD}/* cut`, 'toy.h:2: this comment is never closed'],
    'an open struct': [`${GOOD}struct a {\nu8 a[8];`, 'toy.h:2: this "{" is never closed'],
    'a stray #endif': [`${GOOD}#endif`, 'toy.h:2: this #endif has no #if'],
    'too much text': [GOOD.padEnd(MAX_HEADER_SIZE + 1), 'toy.h:1: a header may have 4 MiB at most'],
    'a long name': [`struct ${'a'.repeat(256)};`, 'toy.h:1: a word has over 255 characters'],
    'deep braces': ['struct {'.repeat(10_000), 'structs nest over 32 deep'],
    'deep uses': [
      lines(5000, (i) => `struct s${i}_bits { struct s${i + 1}_bits a; };`),
      'structs nest over 32 deep',
    ],
    'deep parentheses': [
      `struct a_bits { u8 a[${'('.repeat(10_000)}8${')'.repeat(10_000)}]; };`,
      'is not a size',
    ],
    'deep macros': [`${lines(99, (i) => `#define M${i} M${i + 1}`)}\nM0`, 'macros nest over 32'],
    'doubling macros': [
      `${lines(30, (i) => `#define M${i} M${i + 1} M${i + 1}`)}\nM0`,
      'toy.h:31: macros expand to over',
    ],
    'doubling structs': [doubling('u8 a[8];'), 'hold over 1048576 values'],
    'doubling empty structs': [doubling(''), 'hold over 1048576 values'],
    'doubling odd structs': [doubling('u8 a[1];'), 'hold over 1048576 values'],
    'a long array': ['struct a_bits { u8 a[9999][9999][1]; };', 'hold over 1048576 values'],
    'a long odd field': ['struct a_bits { u8 a[99999999]; };', 'hold over 1048576 values'],
  }),
)('%s is refused', ([, [text, message]]) => {
  expect(() => read(text)).toThrow(HeaderError);
  expect(() => read(text)).toThrow(message);
});

/** Either the text is refused with a place, or every layout restores the bytes that it decodes. */
function survives(text) {
  let layouts = [];
  try {
    layouts = read(text).layouts;
  } catch (error) {
    if (!(error instanceof HeaderError)) throw error;
    expect(error.message).toMatch(/^toy\.h:[1-9]\d*: \P{Cc}+$/u);
    return;
  }
  const { code } = headerToTypeScript({ source: 'toy.h', text });
  expect(code.match(/^export const /gm)).toHaveLength(layouts.length);
  for (const layout of layouts.filter(({ size }) => size < 1000)) {
    const bytes = Uint8Array.from({ length: layout.size }, (_, i) => i * 89 + 53);
    expect(layout.encode(layout.decode(bytes))).toEqual(bytes);
  }
}

const RUNS = { numRuns: 200 };

test('no text throws anything but a HeaderError', () => {
  fc.assert(fc.property(fc.string({ unit: 'binary' }), survives), RUNS);
});

test('nor does a damaged header', () => {
  const headers = ['pseudo-bits.h', 'ifc.h'].map((name) =>
    readFileSync(join(import.meta.dirname, 'headers', name), 'utf8').split(/(?<=\W)|(?=\W)/),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(3)), { minLength: 1, maxLength: 6 });
  const damaged = fc.tuple(fc.constantFrom(...headers), edits).map(([words, changes]) => {
    const copy = [...words];
    for (const [at, from, lost] of changes) {
      copy.splice(at % copy.length, lost, words[from % words.length]);
    }
    return copy.join('');
  });
  fc.assert(fc.property(damaged, survives), RUNS);
});

test('nor does any nesting of widths, arrays and unions', () => {
  const name = fc.constantFrom('a', 'b', 'a_2', 'raw', 'reserved', 'reserved_at_8', '__proto__');
  const counts = fc
    .array(fc.constantFrom('[]', '[1]', '[3]'), { maxLength: 2 })
    .map((c) => c.join(''));
  const width = fc.oneof(fc.constantFrom(0, 8, 16, 32, 64, 96), fc.nat(130));
  const { body } = fc.letrec((tie) => ({
    body: fc.array(tie('member'), { maxLength: 3 }).map((members) => `{ ${members.join(' ')} }`),
    member: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(name, counts, width).map(([n, c, w]) => `BIT ${n}${c}[${w}];`),
      fc
        .tuple(fc.constantFrom('struct', 'union'), tie('body'), fc.option(name), counts)
        .map(([kind, inner, n, c]) => `${kind} ${inner} ${n ? n + c : ''};`),
    ),
  }));
  fc.assert(
    fc.property(fc.constantFrom('u8', 'pseudo_bit_t'), body, (bit, members) => {
      const text = `#define BIT ${bit}\nstruct top_bits ${members};`;
      expect(read(text).layouts.at(-1).name).toBe('top_bits');
      survives(text);
    }),
    RUNS,
  );
});
