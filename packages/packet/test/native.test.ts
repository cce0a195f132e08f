import {
  buildFlowControl,
  buildPacket,
  buildRawPacket,
  declaredLength,
  describeOpcode,
  hasValidLpcrc,
  Opcode,
  parseLinkPacket,
  parsePacket,
  writeCrcs,
  writeHeaders,
} from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hex } from '#oracle';
import { anyInput, CARRIERS, OPCODES } from './generate.ts';

const send = { lrh: { dlid: 7, slid: 1 }, bth: { opcode: Opcode.rcSendOnly, destQp: 9, psn: 3 } };
const names = (packet) => packet.layers.map(({ name }) => name).join(' ');
const native = fc.oneof(anyInput(CARRIERS.local), anyInput(CARRIERS.global));

test('the builder fills in lengths and padding', () => {
  const packet = buildPacket({ ...send, payload: hex('0102030405') });
  expect(packet.subarray(0, -6)).toEqual(
    hex('0002000700080001 0430ffff0000000900000003 0102030405000000'),
  );
  expect(parsePacket(packet)).toMatchObject({ payload: hex('0102030405'), payloadOffset: 20 });
});

test('whatever the builder is given comes back from the parser', () => {
  fc.assert(
    fc.property(native, (given) => {
      const bytes = buildPacket(given);
      expect(parsePacket(bytes)).toMatchObject({
        ...given,
        icrc: { valid: true },
        vcrc: { valid: true },
      });
      expect(declaredLength(bytes)).toBe(bytes.length);
    }),
    { numRuns: 500 },
  );
});

test('writing into a used buffer gives the bytes that the builder does', () => {
  fc.assert(
    fc.property(native, (given) => {
      const buffer = new Uint8Array(300).fill(0xee);
      buffer.set(given.payload, writeHeaders(given, given.payload.length, buffer));
      const length = declaredLength(buffer);
      writeCrcs(buffer, length);
      expect(buffer.subarray(0, length)).toEqual(buildPacket(given));
      expect(new Set(buffer.subarray(length))).toEqual(new Set([0xee]));
    }),
  );
});

// tshark reads none of these, so the bytes after the BTH are worked out by hand.
const reth = { virtualAddress: 0x1122334455667788n, rKey: 0xaabbccdd, dmaLength: 8 };
const RETH = '1122334455667788 aabbccdd 00000008';
const [xrceth, rdeth] = [{ xrcSrq: 0x123456 }, { eeContext: 0x654321 }];
const aeth = { syndrome: 0x62, msn: 0x010203 };

test.for([
  ['xrcWriteOnlyWithImmediate', { xrceth, reth, immDt: { data: 7 } }, `00123456 ${RETH} 00000007`],
  ['xrcSendLastWithInvalidate', { xrceth, ieth: { rKey: 0x0a0b0c0d } }, '00123456 0a0b0c0d'],
  ['xrcAcknowledge', { aeth }, '62010203'],
  ['rdAcknowledge', { rdeth, aeth }, '00654321 62010203'],
  ['rdResync', { rdeth, deth: { qKey: 1, srcQp: 2 } }, '00654321 00000001 00000002'],
  ['rcFlush', { feth: { selectivity: 1, placementType: 2 }, reth }, `00000012 ${RETH}`],
  ['rcAtomicWrite', { reth, payload: hex('0102030405060708') }, `${RETH} 0102030405060708`],
  ['cnp', {}, ''],
])('%s has its headers in order', ([name, headers, digits]) => {
  const packet = buildPacket({ lrh: {}, bth: { opcode: Opcode[name] }, ...headers });
  expect(packet.subarray(20, -6)).toEqual(hex(digits));
  expect(parsePacket(packet)).toMatchObject({ payload: hex(''), ...headers });
});

test('an XRC request is that of RC with an XRCETH in front, and a response is the same', () => {
  const xrc = OPCODES.filter((opcode) => opcode >= 0xa0);
  expect(xrc.length).toBe(23);
  for (const opcode of xrc) {
    const isResponse = opcode >= 0xad && opcode <= 0xb2;
    const { headers } = describeOpcode(opcode - 0xa0);
    expect(describeOpcode(opcode).headers).toEqual(isResponse ? headers : ['xrceth', ...headers]);
  }
});

test("each opcode's place in a message and its size follow from its name and its bytes", () => {
  for (const [name, opcode] of Object.entries(Opcode)) {
    expect(describeOpcode(opcode), name).toMatchObject({
      first: !/Middle|Last/.test(name),
      last: !/First|Middle/.test(name),
      headersSize: buildPacket({ lrh: {}, bth: { opcode } }).length - 26,
    });
  }
});

test.for([
  ['an ICRC', { icrc: 0 }, { icrc: { value: 0, valid: false }, vcrc: { valid: true } }],
  ['a VCRC', { vcrc: 0 }, { icrc: { valid: true }, vcrc: { value: 0, valid: false } }],
  ['a P_Key', { bth: { pKey: 0 } }, { bth: { pKey: 0 } }],
  ['a pad count', { bth: { padCount: 0 }, payload: hex('01') }, { payload: hex('01000000') }],
  ['a next header', { lrh: { lnh: 0 } }, { lrh: { lnh: 0 }, rwh: { etherType: 0xffff } }],
  ['a header too many', { immDt: { data: 0x01020304 } }, { payload: hex('01020304') }],
  ['an IP version', { grh: { ipVersion: 0 } }, { grh: { ipVersion: 0 }, icrc: { valid: true } }],
])('the builder sends %s as given', ([, change, expected]) => {
  expect(parsePacket(buildPacket({ ...send, ...change }))).toMatchObject(expected);
});

test.for([
  [{ lrh: { packetLength: 9 } }, 26, 'the LRH says 38 bytes, but 26 are there', true],
  [
    { lrh: { packetLength: 0 } },
    4,
    'the LRH says 2 bytes, too few for the headers, padding and CRCs',
  ],
  [{ bth: { padCount: 1 } }, 4, 'the LRH says 26 bytes, too few for the headers, padding and CRCs'],
  [{ lrh: { packetLength: 6 }, payload: hex('01020304') }, 26, '4 bytes follow the VCRC'],
  [{ grh: { nextHeader: 17 } }, 14, "the GRH's next header is 17, where a BTH is 27"],
  [{ grh: { payloadLength: 0 } }, 12, 'the GRH says that 0 bytes follow it, but the LRH leaves 16'],
  [{ bth: { opcode: 0xc0 } }, 20, 'opcode 192 is unknown; any further headers are in the payload'],
])('the parser locates the fault in %j', ([change, offset, message, truncated = false]) => {
  expect(parsePacket(buildPacket({ ...send, ...change })).problem).toEqual({
    offset,
    message,
    truncated,
  });
});

test('a cut-off packet gives the headers that are whole, and the place', () => {
  const packet = buildPacket({ ...send, bth: { opcode: Opcode.rcWriteOnly, psn: 3 } });
  const { bth, reth, problem } = parsePacket(packet.subarray(0, 25));
  expect([bth.psn, reth]).toEqual([3, undefined]);
  expect(problem).toEqual({
    offset: 20,
    truncated: true,
    message: 'the RETH has 5 of its 16 bytes',
  });
});

test('what does not fit is refused by name', () => {
  expect(() => buildPacket({ ...send, bth: { psn: 2 ** 24 } })).toThrow('bth.psn: 16777216');
  expect(
    parsePacket(buildPacket({ ...send, payload: new Uint8Array(8164) })).problem,
  ).toBeUndefined();
  expect(() => buildPacket({ ...send, payload: new Uint8Array(8165) })).toThrow(
    'lrh.packetLength: 2048',
  );
});

test('a raw packet has an RWH, a VCRC and no ICRC', () => {
  const given = { lrh: send.lrh, rwh: { etherType: 0x0806 }, payload: hex('0102030405') };
  const bytes = buildRawPacket(given);
  expect(bytes.subarray(0, -2)).toEqual(hex('0000000700050001 00000806 0102030405000000'));
  const packet = parsePacket(bytes);
  expect([names(packet), packet.icrc, packet.vcrc.valid]).toEqual(['lrh rwh', undefined, true]);
  expect(parsePacket(buildRawPacket({ ...given, vcrc: 0 })).vcrc).toEqual({
    value: 0,
    valid: false,
  });
  expect(() => buildRawPacket({ ...given, ipv6: {} })).toThrow('not both');
});

test("a raw IPv6 packet's own length tells its payload from its padding", () => {
  const parsed = (ipv6) =>
    parsePacket(buildRawPacket({ lrh: {}, ipv6, payload: hex('0102030405') }));
  expect(names(parsed({}))).toBe('lrh ipv6');
  expect([parsed({}).payload, parsed({}).problem]).toEqual([hex('0102030405'), undefined]);
  for (const payloadLength of [4, 9]) {
    expect(parsed({ payloadLength }).problem).toEqual({
      offset: 12,
      message: `the IPv6 header says that ${payloadLength} bytes follow it, but the LRH leaves 8`,
      truncated: false,
    });
  }
});

test('a link packet is checked for its LPCRC, its operand and its size', () => {
  const packet = buildFlowControl({ operand: 'init', fctbs: 0x234, vl: 5, fccl: 0x678 });
  expect(packet.subarray(0, 4)).toEqual(hex('1234 5678'));
  const broken = buildFlowControl({ lpcrc: 0 });
  const long = Uint8Array.of(...packet, 0, 0);
  expect([packet, broken, long].map(hasValidLpcrc)).toEqual([true, false, false]);
  expect(parseLinkPacket(broken).lpcrc).toEqual({ value: 0, valid: false });
  const faulty = [packet, packet.subarray(1), long, buildFlowControl({ operand: 2 })];
  expect(faulty.map((bytes) => parseLinkPacket(bytes).problem?.message)).toEqual([
    undefined,
    'the link packet has 5 of its 6 bytes',
    '2 bytes follow the LPCRC',
    'operand 2 is reserved',
  ]);
});
