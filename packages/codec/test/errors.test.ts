import {
  array,
  bytes,
  CodecError,
  enumeration,
  flag,
  int,
  LayoutError,
  reserved,
  struct,
  text,
  uint,
  variant,
} from '@ibkit/codec';
import { expect, test } from 'vitest';

const Row = struct({ name: 'row', size: 2, fields: { up: flag(), port: uint(15) } });
const Table = struct({
  name: 'table',
  size: 24,
  fields: {
    count: uint(24),
    bias: int(4),
    mode: enumeration(4, { on: 1, off: 2 }),
    guid: uint(64),
    rows: array(Row, 2),
    label: text(4),
    raw: bytes(4),
  },
});

test.each([
  [{ count: 2 ** 24 }, 'table.count: 16777216 does not fit 24 bits'],
  [{ count: -1 }, 'table.count: -1 does not fit 24 unsigned bits'],
  [{ count: 1.5 }, 'table.count: expected a whole number, got 1.5'],
  [{ count: '1' }, 'table.count: expected a whole number, got "1"'],
  [{ count: 1n }, 'table.count: expected a whole number, got 1n'],
  [{ count: null }, 'table.count: expected a whole number, got null'],
  [{ bias: 8 }, 'table.bias: 8 does not fit 4 signed bits'],
  [{ mode: 'toString' }, 'table.mode: "toString" is not one of on, off'],
  [{ guid: 2n ** 64n }, 'table.guid: 18446744073709551616 does not fit 64 bits'],
  [{ guid: 2 ** 53 }, 'table.guid: 9007199254740992 is too large to be exact'],
  [{ rows: [{}, { up: 1 }] }, 'table.rows[1].up: expected true or false, got 1'],
  [{ rows: [{}, {}, {}] }, 'table.rows: 3 elements do not fit 2'],
  [{ label: 'ééé' }, 'table.label: 6 bytes of UTF-8 do not fit 4'],
  [{ label: 'a\0b' }, 'table.label: a zero character would end the text early'],
  [{ raw: [1] }, 'table.raw: expected a Uint8Array, got an array'],
  [undefined, 'table: expected an object, got undefined'],
])('%o is refused before anything is written', (value, message) => {
  const target = new Uint8Array(24).fill(7);
  expect(() => Table.encode(value, target)).toThrow(message);
  for (const [name, member] of Object.entries(value ?? {})) {
    expect(() => Table.set[name](target, 0, member)).toThrow(message);
  }
  expect(target).toEqual(new Uint8Array(24).fill(7));
});

test('an error carries the path and the bit offset', () => {
  const encode = () => Table.encode({ rows: [{}, { port: 40000 }] });
  expect(encode).toThrow(CodecError);
  expect(encode).toThrow(expect.objectContaining({ path: 'table.rows[1].port', bitOffset: 113 }));
});

test.each([
  [new Uint8Array(3), 2, 'row: needs 2 bytes at offset 2, but the buffer has 1 left'],
  [new Uint8Array(3), -1, 'row: -1 is not a byte offset'],
  [new Uint8Array(3), 0.5, 'row: 0.5 is not a byte offset'],
  ['abc', 0, 'row: expected a Uint8Array, got "abc"'],
])('%o at %d is out of bounds', (buffer, at, message) => {
  expect(() => Row.decode(buffer, at)).toThrow(message);
  expect(() => Row.encode({}, buffer, at)).toThrow(message);
  expect(() => Row.view(buffer, at)).toThrow(message);
  expect(() => Row.get.port(buffer, at)).toThrow(message);
  expect(() => Row.set.port(buffer, at, 1)).toThrow(message);
});

const declare = (size, fields, bitOrder) => struct({ name: 's', size, bitOrder, fields });

test.each([
  [() => declare(2, { a: uint(12) }), 's: the fields add up to 12 bits, 4 short of the declared 2'],
  [() => declare(1, { a: uint(12) }), '4 more than the declared 1'],
  [() => declare(2, { a: uint(4), b: bytes(1), c: uint(4) }), 's.b: must fill whole bytes'],
  [() => declare(8, { a: uint(16), b: bytes(6) }, 'dword-lsb'), 's.b: must lie within one'],
  [() => declare(2, { a: uint(16) }, 'dword-lsb'), 'not a whole number of 32-bit words'],
  [() => declare(1, { 0: uint(8) }), 'reorders keys'],
  [() => declare(1, { ['__proto__']: uint(8) }), 'every JavaScript object has this name'],
  [() => declare(1, { a: 8 }), 's.a: is not a field'],
  [() => declare(2, { a: variant('t', { 1: Row }) }), 'its tag "t" must be'],
  [() => declare(3, { t: uint(8), a: variant('t', { 256: Row }) }), '"t" can never be 256'],
  [() => variant('t', { 1: Row, 2: Table }), 'has 192 bits, but the first has 16'],
  [() => array(reserved(1), 8), 'cannot be a reserved field'],
  [() => uint(65), 'from 1 to 64, not 65'],
  [() => enumeration(2, { big: 4 }), '"big" must be a whole number from 0 to 3'],
])('a bad declaration is refused: %#', (attempt, message) => {
  expect(attempt).toThrow(LayoutError);
  expect(attempt).toThrow(message);
});
