import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { headerToTypeScript, importHeader } from '@ibkit/prm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileAndRun, hasCompiler, hex, scratchPath } from '#oracle';

const header = (name) => readFileSync(join(import.meta.dirname, 'headers', name), 'utf8');
const PSEUDO_BITS = header('pseudo-bits.h');
const IFC = header('ifc.h');

const read = (text) => importHeader({ source: 'toy.h', text });
const toCode = (text) => headerToTypeScript({ source: 'toy.h', text }).code;
const byName = (text) => Object.fromEntries(read(text).layouts.map((l) => [l.name, l]));
const names = (layout) => layout.fields.map(({ name }) => name);
const noise = (length) => fc.sample(fc.uint8Array({ minLength: length, maxLength: length }), 1)[0];

/** Each number or byte string of a decoded value, with its path as C writes it. */
function leaves(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((element, i) => leaves(element, `${path}[${i}]`));
  if (value instanceof Uint8Array)
    return [[path, BigInt(`0x${Buffer.from(value).toString('hex')}`)]];
  if (typeof value !== 'object') return [[path, BigInt(value)]];
  return Object.entries(value)
    .filter(([name]) => !/^reserved(\d|_at)/.test(name))
    .flatMap(([name, member]) => leaves(member, path ? `${path}.${name}` : name));
}

/** Has gcc place each member, and reads its bits from `bytes`. The size comes first. */
function askGcc(text, type, members, bytes, fromLsb) {
  const output = compileAndRun(
    `${text}
    #include <stddef.h>
    #include <stdio.h>
    unsigned char data[4096];
    void show(int start, int bits) {
      printf(" 0b");
      for (int wire = 0; wire < 8 * sizeof data; wire++) {
        int place = ${fromLsb ? 'wire / 32 * 32 + 31 - wire % 32' : 'wire'};
        if (place >= start && place < start + bits) putchar('0' + (data[wire / 8] >> (7 - wire % 8) & 1));
      }
    }
    #define SHOW(member) show(offsetof(${type}, member), sizeof(((${type} *)0)->member));
    int main(void) {
      fread(data, 1, sizeof data, stdin);
      printf("%zu", sizeof(${type}));
      ${members.map((member) => `SHOW(${member})`).join('\n')}
    }`,
    bytes,
  );
  return output.split(' ').map(BigInt);
}

describe.skipIf(!hasCompiler('stdint.h', 'libc6-dev'))('gcc finds the same bits in', () => {
  test.for([
    { text: PSEUDO_BITS, name: 'toy_queue_st', count: 31, fromLsb: true },
    { text: IFC, name: 'mlx5_ifc_query_bits', count: 21, fromLsb: false },
  ])('$name', ({ text, name, count, fromLsb }) => {
    const layout = byName(text)[name];
    const bytes = noise(layout.size);
    const found = leaves(layout.decode(bytes));
    const members = found.map(([path]) => path.replace(/^(half|mode)_/, '$1.'));
    expect(found).toHaveLength(count);
    expect([BigInt(layout.bits), ...found.map(([, value]) => value)]).toEqual(
      askGcc(text, `struct ${name}`, members, bytes, fromLsb),
    );
  });
});

test('layouts keep their names and comments, and ordinary structs are passed over', () => {
  expect(read(PSEUDO_BITS + IFC).warnings).toEqual([
    'toy.h:39: "#elif defined(TOY_PORTS) && !defined TOY_OLD" is taken to be true',
  ]);
  const layouts = byName(PSEUDO_BITS + IFC);
  expect(Object.keys(layouts).sort()).toEqual([
    'mlx5_ifc_event_bits',
    'mlx5_ifc_event_bits.code',
    'mlx5_ifc_lane_bits',
    'mlx5_ifc_nibble_bits',
    'mlx5_ifc_query_bits',
    'mlx5_ifc_query_bits.address',
    'mlx5_ifc_query_bits.ring',
    'mlx5_ifc_query_bits.summary',
    'toy_address_st',
    'toy_half_st',
    'toy_queue_st',
    'toy_version',
  ]);
  expect(layouts.toy_address_st.doc).toBe('Where a message goes');
  expect(layouts.toy_address_st.fields[0].field.doc).toBe("The peer's LID");
  expect(layouts.toy_queue_st.fields[0].field.doc).toBe('0 is reset');
  expect(layouts.toy_address_st.decode(hex('0013 0102'))).toEqual({
    lid: 258,
    level: 3,
    global: 1,
  });
});

test("a union is bytes, which each member's layout reads", () => {
  const layouts = byName(IFC);
  const query = layouts.mlx5_ifc_query_bits;
  const { ring, more } = query.decode(query.encode({ ring: hex('07 000102') }));
  expect(layouts['mlx5_ifc_query_bits.ring'].decode(ring)).toEqual({ index: 7, depth: 258 });
  expect(layouts['mlx5_ifc_query_bits.address'].decode(ring)).toEqual({ address: 0x07000102 });
  expect(more).toEqual([]);
  expect(query.offsetOf('more')).toBe(query.size);
});

test('a struct may be used before it is defined, and through a typedef', () => {
  const { outer_bits } = byName(`
    typedef struct inner inner_t;
    struct outer_bits { inner_t first; DECLARE_FLEX_ARRAY(struct inner, rest); };
    struct inner { u8 a[4]; u8 b[4]; };`);
  expect(outer_bits.decode(hex('12'))).toEqual({ first: { a: 1, b: 2 }, rest: [] });
});

test('a wide field that is not aligned is an array', () => {
  const { a_bits } = byName('struct a_bits { u8 kind[4]; u8 wide[72]; u8 reserved[4]; };');
  expect(a_bits.decode(hex('f0102030405060708090')).wide).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
});

test('a second use of a name gets a number', () => {
  const { layouts, warnings } = read(`struct a_bits { u8 x[8]; u8 x_2[8];
    u8 x[8]; u8 reserved[4]; u8 reserved[4]; };
    struct a_bits { u8 y[8]; };`);
  expect(layouts.map(({ name }) => name)).toEqual(['a_bits', 'a_bits_2']);
  expect(names(layouts[0])).toEqual(['x', 'x_2', 'x_3', 'reserved', 'reserved_2']);
  expect(warnings).toEqual([
    'toy.h:2: the name x is taken, so this one is x_3',
    'toy.h:3: the name a_bits is taken, so this one is a_bits_2',
  ]);
});

test.for([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['a BOM', (text) => `\ufeff${text}`],
  ['no-break spaces', (text) => text.replace(/[ \t]/g, '\u00a0')],
  ['trailing blanks', (text) => text.replaceAll('\n', ' \t\n')],
  ['upper-case hex', (text) => text.replace(/0x\w+/g, (number) => number.toUpperCase())],
  ['a title', (text) => `The vendor's 2" struct\n${text}`],
  ['a comment in Latin-1', (text) => Buffer.from(`${text}/* \xb5s \x96*/`, 'latin1').toString()],
])('%s makes no difference', ([, change]) => {
  expect(toCode(change(PSEUDO_BITS + IFC))).toBe(toCode(PSEUDO_BITS + IFC));
});

test('a title that ends in "struct" does not hide the first one', () => {
  expect(Object.keys(byName('The new struct\nstruct a_bits { u8 a[8]; };'))).toEqual(['a_bits']);
});

const AWKWARD = String.raw`
  /* "); process.exit(3); (" */
  struct class { u8 __proto__[0x8]; u8 constructor[0x8]; u8 new[0x8]; }; 
  struct uint { struct class await; u8 a[0x8]; // */ process.exit(4); /*
    u8 b[0x8]; /* '}), process.exit(5), ({' \ */
    u8 c[0x8]; /* ${'\x1b[2J \u2028 \u202e'}process.exit(6) \*/
  };
  struct __proto__ { u8 a[0x8]; };
  struct class_ { struct { u8 a[0x8]; } b; };
  struct class__b { u8 a[0x10]; };`;

test('the TypeScript passes strict checks, and declares what the run-time layouts do', async () => {
  const text = PSEUDO_BITS + IFC + AWKWARD;
  const folder = scratchPath();
  symlinkSync(join(import.meta.dirname, '../node_modules'), join(folder, 'node_modules'));
  writeFileSync(join(folder, 'toy.mts'), toCode(text));
  writeFileSync(
    join(folder, 'use.mts'),
    `import { toy_queue_st } from './toy.mjs';
    const queue = toy_queue_st.decode(new Uint8Array(toy_queue_st.size));
    export const typed: [number, bigint, Uint8Array] = [queue.primary.lid, queue.base, queue.gid];
    // @ts-expect-error
    queue.never;`,
  );
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({
      extends: join(import.meta.dirname, '../../../tsconfig.base.json'),
      compilerOptions: { rootDir: '.', outDir: 'out', skipLibCheck: true },
      include: ['*.mts'],
    }),
  );
  const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
  execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '-p', folder], { stdio: 'inherit' });

  const generated = await import(join(folder, 'out/toy.mjs'));
  const expected = byName(text);
  expect(Object.values(generated)).toHaveLength(Object.keys(expected).length);
  for (const layout of Object.values(generated)) {
    const twin = expected[layout.name];
    const bytes = noise(layout.size);
    expect(layout.decode(bytes)).toEqual(twin.decode(bytes));
    expect([layout.doc, layout.dump(bytes)]).toEqual([twin.doc, twin.dump(bytes)]);
  }
  expect(names(generated.class_)).toEqual(['__proto___', 'constructor_', 'new']);
  expect(generated.uint_.fields[2].field.doc).toBe("'}), process.exit(5), ({' \\");
  expect(toCode(text)).not.toMatch(/[^\n -~]/);
}, 60_000);
