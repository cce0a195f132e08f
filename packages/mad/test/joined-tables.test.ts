import { parseMad } from '@ibkit/mad';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hex } from '#oracle';

const [HEADERS, STRIDE] = [56, 112];

/** A GetTableResp of NodeRecords whose LIDs count from 1. `rmpp` is the type, flags, status and segment. */
function table(count, rmpp, payloadLength) {
  const bytes = Buffer.alloc(HEADERS + count * STRIDE);
  bytes.set(hex(`01 03 02 92 0000 0000 0000000000000001 0011 0000 00000000 01 ${rmpp}`));
  bytes.writeUInt32BE(payloadLength, 32);
  bytes.writeUInt16BE(STRIDE / 8, 44);
  for (let i = 0; i < count; i++) bytes.writeUInt16BE(i + 1, HEADERS + i * STRIDE);
  return bytes;
}

/** As Linux delivers it: the first segment's headers, whose length counts 20 bytes for each segment. */
function received(count) {
  const segments = Math.max(1, Math.ceil((count * STRIDE) / 200));
  return table(count, `01 0${segments > 1 ? 3 : 7} 00 00000001`, count * STRIDE + 20 * segments);
}

const lids = (bytes) =>
  parseMad(bytes)
    .layers.filter(({ name }) => name === 'nodeRecord')
    .map(({ layout, offset }) => layout.get.lid(bytes, offset));
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

test('every record of a joined table is found, however many there are', () => {
  fc.assert(
    fc.property(fc.nat(300), (count) => {
      const bytes = received(count);
      expect(lids(bytes)).toEqual(upTo(count));
      expect(parseMad(bytes)).toMatchObject({ size: bytes.length });
      expect(parseMad(bytes).problem).toBeUndefined();
    }),
    { examples: [[0], [1], [2], [25], [44]] },
  );
});

test.for([
  ['as its sender wrote it', table(44, '00 01 00 00000000', 0)],
  ['with no RMPP header filled in', table(44, '00 00 00 00000000', 0)],
  ['with no length stated', table(44, '01 03 00 00000001', 0)],
  ['restated as one segment', table(44, '01 07 00 00000001', 20 + 44 * STRIDE)],
  ['with no length, in a larger buffer', Buffer.concat([table(44, '01 03 00 00000001', 0)], 8192)],
  ['as written, in a larger buffer', Buffer.concat([table(44, '00 01 00 00000000', 0)], 8192)],
  ['in a larger buffer', Buffer.concat([received(44)], 8192)],
])('a table %s has its 44 records', ([, bytes]) => {
  expect(lids(bytes)).toEqual(upTo(44));
  expect(parseMad(bytes).problem).toBeUndefined();
});

const first = received(44).subarray(0, 256);

test('one segment says that it is not the whole', () => {
  expect(lids(first)).toEqual([1]);
  expect(parseMad(first).isSegment).toBe(true);
  expect(parseMad(first).problem).toBeUndefined();
  expect(parseMad(received(44)).isSegment).toBeUndefined();
});

test.for([
  [received(44).subarray(0, 1000), 8, 'the table ends after 1000 of its 4984 bytes'],
  [table(44, '00 01 00 00000000', 0).subarray(0, 1000), 8, 'the last NodeRecord has 48 of its 108'],
  [Buffer.concat([first, first]), 1, 'a second segment follows with its own headers'],
  [table(44, '01 07 00 00000001', 20 + STRIDE), 1, 'bytes follow the end of the table'],
  [table(44, '01 05 00 00000019', 148), 0, "starts with the first segment's headers"],
])('records that are left out make a problem: %#', ([bytes, count, message]) => {
  expect(lids(bytes)).toEqual(upTo(count));
  expect(parseMad(bytes).problem.message).toContain(message);
});
