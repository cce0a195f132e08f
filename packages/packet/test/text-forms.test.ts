import { SocketAddress } from 'node:net';
import {
  AddressError,
  Aeth,
  buildGid,
  describeSyndrome,
  formatGid,
  formatGuid,
  formatLid,
  Grh,
  LINK_LOCAL_PREFIX,
  Lrh,
  parseGid,
  parseGuid,
  parseLid,
  rnrDelayNs,
  rnrNak,
  Syndrome,
} from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hex } from '#oracle';

test('LIDs are decimal up to the last unicast one, and all read back', () => {
  const lids = [0, 1, 0xbfff, 0xc000, 0xffff];
  expect(lids.map(formatLid)).toEqual(['0', '1', '49151', '0xc000', '0xffff']);
  expect(['12', '012', '0x000C', ' 0XC\r\n', '\ufeff12'].map(parseLid)).toEqual(Array(5).fill(12));
  fc.assert(fc.property(fc.nat(0xffff), (lid) => parseLid(formatLid(lid)) === lid));
});

test('GUIDs read as ibstat, sysfs, ibnetdiscover and ip link print them', () => {
  const forms = [
    '0x0002c9030001e3f1',
    '0002:C903:0001:E3F1\n',
    '2c9030001e3f1',
    '00:02:c9:03:00:01:e3:f1',
  ];
  expect(forms.map(parseGuid).map(formatGuid)).toEqual(Array(4).fill(forms[0]));
  fc.assert(
    fc.property(fc.bigInt(0n, 2n ** 64n - 1n), (guid) => parseGuid(formatGuid(guid)) === guid),
  );
});

test.for([
  ['fe80::2:c903:1:e3f1', 'FE80:0000:0000:0000:0002:C903:0001:E3F1\r\n'],
  ['fe80::2:c903:1:e3f1', '0xfe800000000000000002c9030001e3f1'],
  ['fe80::2:c903:1:e3f1', '0xfe80000000000000 : 0x0002c9030001e3f1'],
  ['::ffff:10.0.0.1', '0000:0000:0000:0000:0000:ffff:0a00:0001'],
  ['::ffff:10.0.0.1', '10.0.0.1'],
  ['::', '0:0::0'],
  // The next three are the examples in section 4.2 of RFC 5952.
  ['2001:db8:0:1:1:1:1:1', '2001:db8::1:1:1:1:1'],
  ['2001:0:0:1::1', '2001:0:0:1:0:0:0:1'],
  ['2001:db8::1:0:0:1', '2001:db8:0:0:1:0:0:1'],
])('%s is the GID %j', ([shortest, text]) => {
  expect(formatGid(parseGid(text))).toBe(shortest);
});

test('a GID is a prefix and then a GUID', () => {
  expect(formatGid(buildGid(LINK_LOCAL_PREFIX, 0x0002c9030001e3f1n))).toBe('fe80::2:c903:1:e3f1');
});

test("GIDs are written as Node's inet_ntop writes them, and read back", () => {
  const group = fc.oneof(fc.constant(0), fc.constant(0), fc.constant(0xffff), fc.nat(0xffff));
  fc.assert(
    fc.property(fc.array(group, { minLength: 8, maxLength: 8 }), (groups) => {
      const full = groups.map((value) => value.toString(16).padStart(4, '0'));
      const gid = hex(full.join(''));
      const { address } = new SocketAddress({ address: full.join(':'), family: 'ipv6' });
      // It still has the dotted form of IPv4-compatible addresses, which RFC 4291 withdrew.
      if (!/^::\d+\./.test(address)) expect(formatGid(gid)).toBe(address);
      expect([parseGid(address), parseGid(formatGid(gid))]).toEqual([gid, gid]);
    }),
    { numRuns: 2000 },
  );
});

test.for([
  ...['', '65536', '-1', '1e3', '0b1', '1.0', 'c001'].map((text) => [text, parseLid, 'not a LID']),
  ...['', '0x', '1'.repeat(17), '2:c903:1:e3f1', 'g'].map((text) => [
    text,
    parseGuid,
    'not a GUID',
  ]),
  ['', parseGid, 'expected 8 groups, but found 0'],
  ['1::2::3', parseGid, '"::" appears more than once'],
  ['1:2:3:4::5:6:7:8', parseGid, 'it has 8 groups besides "::"'],
  ['fe80::1:23456', parseGid, 'group 2 after "::" is not 1 to 4 hex digits'],
  ['1.2.3.4::', parseGid, 'group 1 is not'],
  ['::ffff:1.2.3.256', parseGid, 'group 2 after'],
  [':::', parseGid, 'group 1 after'],
])('%j is refused with the reason', ([text, parse, reason]) => {
  expect(() => parse(text)).toThrow(reason);
});

test('any text gives an address, or an AddressError that is short and safe to print', () => {
  const pieces = fc.constantFrom(':', '::', '.', '0x', 'f', '0', '12', ' ', '\x1b[2J', '\n');
  const texts = fc.oneof(fc.string({ unit: pieces, maxLength: 30 }), fc.string({ unit: 'binary' }));
  const examples = [['1:'.repeat(100_000)], ['9'.repeat(200_000)], [`${' '.repeat(200_000)}x`]];
  fc.assert(
    fc.property(texts, (text) => {
      for (const parse of [parseLid, parseGuid, parseGid]) {
        try {
          parse(text);
        } catch (error) {
          expect(error).toBeInstanceOf(AddressError);
          expect(error.message).toMatch(/^\P{Cc}{1,500}$/u);
        }
      }
    }),
    { numRuns: 500, examples },
  );
});

test('dumps show addresses and syndromes in words', () => {
  expect(Lrh.dump(Lrh.encode({ dlid: 0xc001, slid: 0xffff }))).toMatch(
    /multicast 0xc001.*permissive/s,
  );
  expect(Grh.dump(Grh.encode({ dgid: parseGid('ff12:401b:ffff::1') }))).toContain(
    'ff12:401b:ffff::1',
  );
  expect(Aeth.dump(hex('62000001'))).toContain('NAK, remote access error');
});

test('ACKs give the credits of the IBA table', () => {
  const credits = Array.from(
    { length: 31 },
    (_, code) => describeSyndrome(code).text.split(' ')[1],
  );
  expect(credits.join(' ')).toBe(
    '0 1 2 3 4 6 8 12 16 24 32 48 64 96 128 192 256 384 512 768 1024 1536 2048 3072 4096 6144 8192 12288 16384 24576 32768',
  );
  expect(describeSyndrome(Syndrome.ack)).toEqual({ kind: 'ack', text: 'ACK, no credit count' });
});

test('RNR NAKs and the five NAKs have a cause, and a syndrome with its top bit set is reserved', () => {
  const all = Array.from({ length: 256 }, (_, syndrome) => syndrome);
  const withCause = all.filter((syndrome) => describeSyndrome(syndrome).cause);
  expect(withCause).toEqual([...all.slice(0x20, 0x40), ...all.slice(0x60, 0x65)]);
  for (const syndrome of all.slice(0x80)) {
    expect([describeSyndrome(syndrome).kind, rnrDelayNs(syndrome)]).toEqual([
      'reserved',
      undefined,
    ]);
  }
});

test.for([
  [0, 655.36],
  [1, 0.01],
  [2, 0.02],
  [3, 0.03],
  [5, 0.06],
  [12, 0.64],
  [31, 491.52],
])('RNR timer code %d is %d ms, as in ibv_modify_qp(3)', ([code, ms]) => {
  expect(rnrDelayNs(rnrNak(code))).toBe(Math.round(ms * 1e6));
});
