import { array, bytes, enumeration, flag, int, struct, text, uint } from '@ibkit/codec';
import {
  DECODERS,
  dissect,
  dumpPacket,
  findDecoder,
  jsonOf,
  packetJson,
  summarizePacket,
} from '@ibkit/dissect';
import { buildFlowControl, buildPacket, Opcode } from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hex } from '#oracle';

test('JSON has numbers up to 32 bits, hex text beyond, and names apart', () => {
  const layout = struct({
    name: 'sample',
    size: 20,
    fields: {
      on: flag(),
      kind: enumeration(7, { five: 5 }),
      signed: int(8),
      wide: uint(48),
      negative: int(40),
      raw: bytes(2),
      pair: array(uint(8), 2),
      word: text(3),
    },
  });
  const data = hex('85 ff 0000000000ab fffffffffe 0102 0304 686900');
  expect(jsonOf(layout, data)).toEqual({
    on: 1,
    kind: 5,
    kindName: 'five',
    signed: -1,
    wide: '0x0000000000ab',
    negative: '0xfffffffffe',
    raw: '0x0102',
    pair: [3, 4],
    word: 'hi',
  });
  expect(jsonOf(layout, data.subarray(0, 7))).toEqual({
    on: 1,
    kind: 5,
    kindName: 'five',
    signed: -1,
  });
});

const madPacket = (payload) =>
  buildPacket({
    lrh: { slid: 1, dlid: 4 },
    bth: { opcode: Opcode.udSendOnly, destQp: 1 },
    deth: { srcQp: 1 },
    payload,
  });

/** SubnAdm GetResp(PathRecord), with "no records" as its status. */
const PATH_RESPONSE = new Uint8Array(256);
PATH_RESPONSE.set(hex('01030281 03000000 00000000 00000009 00350000'));

test('a MAD is named, with its whole method byte and its status in words', () => {
  const dissection = dissect(madPacket(PATH_RESPONSE), 'infiniband');
  expect(summarizePacket(dissection)).toMatch(
    /^LID 1 > 4 {2}SubnAdm GetResp\(PathRecord\) {2}.*no records/,
  );
  expect(packetJson(dissection)).toMatchObject({
    mad: { mgmtClass: 3, method: 0x81, attributeId: 0x35, transactionId: '0x0000000000000009' },
    pathRecord: { dlid: 0 },
    icrc: { valid: true },
    vcrc: { valid: true },
  });
});

test('a packet that was cut off keeps its whole layers, and says where it ends', () => {
  const json = packetJson(dissect(madPacket(PATH_RESPONSE).subarray(0, 60), 'infiniband'));
  expect(json).toMatchObject({ mad: { attributeId: 0x35 }, problem: { truncated: true } });
  expect([json.pathRecord, json.icrc]).toEqual([undefined, undefined]);
});

test('the CRC that is wrong tells where the damage was done', () => {
  const input = { lrh: { dlid: 1 }, bth: { opcode: Opcode.rcSendOnly } };
  const explain = (crc) =>
    packetJson(dissect(buildPacket({ ...input, ...crc }), 'infiniband')).explanation;
  expect(explain({})).toBeUndefined();
  expect(explain({ vcrc: 0 })).toMatch(/last link, or by the capture/);
  expect(explain({ icrc: 0 })).toMatch(/already wrong/);
});

test('flow control has a line too', () => {
  const packet = buildFlowControl({ vl: 2, fctbs: 10, fccl: 99 });
  expect(summarizePacket(dissect(packet, 'infinibandLink'))).toBe(
    'Flow control  VL 2  sent 10  limit 99',
  );
});

test('every name and label finds its own decoder', () => {
  for (const decoder of DECODERS) {
    expect(findDecoder(decoder.name)).toBe(decoder);
    if (decoder.label) expect(findDecoder(decoder.label).label).toBe(decoder.label);
  }
});

const UNPRINTABLE = /[^\P{Cc}\n]/u;

test('any bytes, read as anything, give JSON and a printable dump', () => {
  for (const { decode, layout } of DECODERS) {
    const longest = (layout?.size ?? 300) + 8;
    const anyBytes = fc.oneof(
      fc.uint8Array({ maxLength: longest, size: 'max' }),
      fc.uint8Array({ minLength: longest, maxLength: longest }),
    );
    fc.assert(
      fc.property(anyBytes, (data) => {
        const { fields, dump, length } = decode(data);
        expect(length).toBeLessThanOrEqual(data.length);
        expect(JSON.stringify(fields)).toMatch(/^\{/);
        expect(dump()).not.toMatch(UNPRINTABLE);
      }),
      { numRuns: layout ? 6 : 200 },
    );
  }
});

test('any MAD of a known class, cut anywhere, has its layers within its bytes', () => {
  const mgmtClass = fc.constantFrom(1, 0x81, 3, 4, 7, 0x30);
  const body = fc.uint8Array({ minLength: 256, maxLength: 256 });
  fc.assert(
    fc.property(body, mgmtClass, fc.nat(0x40), fc.nat(600), (mad, ofClass, attribute, length) => {
      mad.set([1, ofClass]);
      mad.set([0, attribute], 16);
      const dissection = dissect(madPacket(mad).subarray(0, length), 'infiniband');
      for (const { offset, layout } of dissection.layers)
        expect(offset + layout.size).toBeLessThanOrEqual(length);
      expect(JSON.stringify(packetJson(dissection))).toMatch(/^\{/);
      expect(`${summarizePacket(dissection)}${dumpPacket(dissection)}`).not.toMatch(UNPRINTABLE);
    }),
    { numRuns: 500 },
  );
});
