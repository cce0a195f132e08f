import { CodecError } from '@ibkit/codec';
import {
  decodeNotice,
  describeTrap,
  encodeNotice,
  GenericNotice,
  GenericSmpNotice,
  VendorSmpNotice,
} from '@ibkit/mad';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hex } from '#oracle';
import { TRAPS } from './generated.ts';

const padded = (digits, size) => new Uint8Array(Buffer.concat([hex(digits)], size));

test("an SMP's notice has no issuer GID, and the SA's has it at byte 64", () => {
  const bytes = padded('81 000002 0081 0007 8003 0000 0007 15', 80).fill(0xab, 64);
  const expected = {
    isGeneric: true,
    type: 1,
    producerType: 2,
    trapNumber: 129,
    issuerLid: 7,
    toggle: true,
    count: 3,
    details: { lid: 7, port: 21 },
  };
  expect(decodeNotice(bytes.subarray(0, 64))).toStrictEqual(expected);
  expect(decodeNotice(bytes)).toStrictEqual({ ...expected, issuerGid: hex('ab'.repeat(16)) });
});

test("a vendor's device ID is not taken for a trap number", () => {
  const notice = decodeNotice(padded('04 0002c9 0080 0007 0000 beef', 64));
  expect(notice).toMatchObject({ vendorId: 0x2c9, deviceId: 128, details: padded('beef', 54) });
  expect(notice).not.toHaveProperty('trapNumber');
});

test('a trap with no layout keeps its number and its bytes', () => {
  const notice = decodeNotice(padded('84 000004 0044 0001 0000 beef', 64));
  expect(notice).toMatchObject({ unknownTrapNumber: 68, details: padded('beef', 54) });
  expect(notice).not.toHaveProperty('trapNumber');
});

test('a trap of any number comes back with all its bytes', () => {
  const number = fc.oneof(fc.constantFrom(1257, ...TRAPS), fc.nat(0xffff));
  const anyBytes = fc.noBias(fc.uint8Array({ minLength: 80, maxLength: 80 }));
  fc.assert(
    fc.property(
      anyBytes,
      number,
      fc.constantFrom(GenericNotice, GenericSmpNotice),
      (all, trap, layout) => {
        const bytes = all.slice(0, layout.size);
        bytes.set([trap >> 8, trap], 4);
        const notice = decodeNotice(bytes);
        expect(encodeNotice(notice)).toEqual(bytes);
        if (notice.isGeneric) expect(layout.encode({ ...notice })).toEqual(bytes);
      },
    ),
    { numRuns: 300 },
  );
});

test("a notice is of its layout's kind, and takes the names that dumps show", () => {
  const notice = { type: 'urgent', producerType: 'switch', trapNumber: 129, details: { lid: 7 } };
  expect(GenericSmpNotice.encode(notice)).toEqual(padded('81 000002 0081 0000 0000 0000 0007', 64));
  expect(VendorSmpNotice.encode({ deviceId: 129 })).toEqual(padded('00 000000 0081', 64));
  expect(encodeNotice({ deviceId: 129 })).toEqual(padded('00 000000 0081', 64));
  expect(() => GenericSmpNotice.encode({ trapNumber: 129, unknownTrapNumber: 68 })).toThrow('key');
});

const NOTICE = '81 000002 0081 0007 0000 0000 0007 15';
const madOf = (start, attribute, headers, notice = NOTICE) =>
  padded(`01 ${start} ${'00'.repeat(12)} ${attribute} ${'00'.repeat(headers - 18)} ${notice}`, 256);

test.for([
  ['an SMP', madOf('01 01 05', '0002', 64), false],
  ["the SA's report", madOf('03 02 06', '0002', 56), true],
  ['a report without its padding', madOf('03 02 06', '0002', 56).subarray(0, 136), true],
  ["a report's data", madOf('03 02 06', '0002', 56).subarray(56), true],
])('the notice is found in %s', ([, bytes, hasGid]) => {
  const notice = decodeNotice(bytes);
  expect(notice).toMatchObject({ trapNumber: 129, issuerLid: 7, details: { lid: 7, port: 21 } });
  expect('issuerGid' in notice).toBe(hasGid);
});

test("another class's trap keeps raw details, though subnet management has its number", () => {
  const bytes = madOf('05 01 05', '0002', 64);
  expect(decodeNotice(bytes).unknownTrapNumber).toBe(129);
  expect(encodeNotice(decodeNotice(bytes))).toEqual(bytes.slice(64, 144));
});

test.for([
  [madOf('01 01 81', '0015', 64), 'this MAD is a SubnGetResp(PortInfo), with no notice'],
  [madOf('01 01 05', '0002', 64).subarray(0, 100), 'the MAD ends after 100 of its 256 bytes'],
  [padded('f0 02 0001 0048', 290), '290 bytes are too many for a notice'],
])('what holds no notice is refused: %#', ([bytes, message]) => {
  expect(() => decodeNotice(bytes)).toThrow(message);
});

test('every trap with a layout is explained', () => {
  expect(TRAPS.filter((trapNumber) => !describeTrap(trapNumber))).toEqual([]);
  expect(describeTrap(257).name).toBe('bad P_Key');
  expect(describeTrap(260)).toBeUndefined();
});

test('any bytes give the kind of notice that the type promises, or an error if they are too few', () => {
  const trapNumber = fc.oneof(fc.constantFrom(...TRAPS), fc.nat(0xffff));
  const anyBytes = fc.noBias(fc.uint8Array({ maxLength: 100, size: 'max' }));
  fc.assert(
    fc.property(anyBytes, trapNumber, (bytes, number) => {
      [bytes[4], bytes[5]] = [number >> 8, number];
      if (bytes.length < 64) return void expect(() => decodeNotice(bytes)).toThrow(CodecError);
      const notice = decodeNotice(bytes);
      const hasLayout = bytes[0] >= 0x80 && TRAPS.includes(number);
      expect(notice.trapNumber).toBe(hasLayout ? number : undefined);
      expect(notice.details instanceof Uint8Array).toBe(!hasLayout);
      expect('issuerGid' in notice).toBe(bytes.length >= 80);
    }),
    { numRuns: 500 },
  );
});
