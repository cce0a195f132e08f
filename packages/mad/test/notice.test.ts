import { CodecError } from '@ibkit/codec';
import { decodeNotice, describeTrap } from '@ibkit/mad';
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
