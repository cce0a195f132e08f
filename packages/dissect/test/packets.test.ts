import { array, bytes, enumeration, flag, int, struct, text, uint } from '@ibkit/codec';
import {
  DECODERS,
  decoderOf,
  dissect,
  dumpPacket,
  findDecoder,
  PacketJsonWriter,
  packetJson,
  summarizePacket,
} from '@ibkit/dissect';
import { buildFlowControl, buildPacket, Opcode } from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hex } from '#oracle';

const layoutJson = (layout, data) => decoderOf(layout).decode(data).fields;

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
  expect(layoutJson(layout, data)).toEqual({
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
  expect(layoutJson(layout, data.subarray(0, 7))).toEqual({
    on: 1,
    kind: 5,
    kindName: 'five',
    signed: -1,
  });
});

test('JSON keeps any number, text and field name', () => {
  const anyText = fc
    .string({ unit: 'binary', maxLength: 8 })
    .filter((word) => !word.includes('\0'));
  const names = ['a"b', 'c\\', 'é\u202e\x9b\n'];
  const layout = struct({
    name: 'sample',
    size: 44,
    fields: {
      [names[0]]: uint(32),
      [names[1]]: int(32),
      [names[2]]: text(32),
      said: uint(32, { format: (n) => `"${n}µ` }),
    },
  });
  const nearPowerOfTen = fc.tuple(fc.nat(9), fc.nat(1)).map(([n, less]) => 10 ** n - less);
  const unsigned = fc.oneof(fc.nat(2 ** 32 - 1), nearPowerOfTen);
  fc.assert(
    fc.property(unsigned, fc.integer(), anyText, (a, b, c) => {
      const value = { [names[0]]: a, [names[1]]: b, [names[2]]: c, said: a };
      expect(layoutJson(layout, layout.encode(value))).toEqual({ ...value, saidText: `"${a}µ` });
    }),
    { numRuns: 300 },
  );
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
    mad: {
      mgmtClass: 3,
      method: 0x81,
      attributeId: 0x35,
      attributeIdText: 'PathRecord',
      statusText: expect.stringContaining('no records'),
      transactionId: '0x0000000000000009',
    },
    pathRecord: { dlid: 0 },
    icrc: { valid: true },
    vcrc: { valid: true },
  });
});

test('the writer gives a line for each packet, after the keys that it is given', () => {
  const dissection = dissect(madPacket(PATH_RESPONSE), 'infiniband');
  const writer = new PacketJsonWriter();
  const firsts = [{}, { index: 2 ** 40, note: 'a\nb', tags: [null, 0.5] }];
  for (const first of firsts) writer.write(dissection, first);
  expect(new TextDecoder().decode(writer.take())).toBe(
    firsts.map((first) => `${JSON.stringify({ ...first, ...packetJson(dissection) })}\n`).join(''),
  );
  expect(writer.take()).toHaveLength(0);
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
      { numRuns: layout ? 4 : 100 },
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

test.for([
  // Class, version, method; attribute; then the start of a generic notice or of a REJ.
  ['01 01 05', '0002', 64, '81 000002 0081', /trap 129 \(/, expect.stringContaining('cable')],
  [
    '07 02 03',
    '0012',
    24,
    '00000001 00000002 00 00 0008',
    /reason 8 \(invalidServiceId\)/,
    undefined,
  ],
])(
  'a MAD that starts %s says what it reports',
  ([start, attribute, at, data, line, explanation]) => {
    const payload = new Uint8Array(256);
    payload.set(hex(`01 ${start}`));
    payload.set(hex(attribute), 16);
    payload.set(hex(data), at);
    const bytes = buildPacket({
      lrh: { slid: 1, dlid: 2 },
      bth: { opcode: Opcode.udSendOnly },
      deth: {},
      payload,
    });
    const dissection = dissect(bytes, 'infiniband');
    expect(summarizePacket(dissection)).toMatch(line);
    expect(packetJson(dissection).explanation).toEqual(explanation);
    expect(findDecoder('packet').decode(bytes).explanation).toEqual(explanation);
    expect(findDecoder('wholeMad').decode(payload).explanation).toEqual(explanation);
  },
);

test('JSON leaves out words that are empty', () => {
  const { fields } = findDecoder('lrh').decode(hex('0002 ffff 0007 0001'));
  expect([fields.dlidText, 'slidText' in fields]).toEqual(['permissive', false]);
});

test("finds the vendor's structs by their names", () => {
  const cqe = hex(`${'00'.repeat(52)} 00008813 080004d2 000500d0`);
  expect(findDecoder('shomronprm_completion_with_error').decode(cqe)).toMatchObject({
    fields: { syndrome: 0x13, vendorSyndrome: 0x88, qpn: 1234, wqeCounter: 5 },
    explanation: expect.stringContaining('IBV_WC_REM_ACCESS_ERR'),
  });
  const success = hex(
    `${'00'.repeat(16)} 00550000 00000007 23000048 00000000 00000009 00000002 00000000 00000040 ${'00'.repeat(8)} 060004d2 00050021`,
  );
  expect(findDecoder('shomronprm_completion_queue_entry_st').decode(success).fields).toMatchObject({
    pathBits: 0x55,
    slid: 7,
    remoteQpn: 0x48,
    sl: 3,
    grh: 2,
    srqn: 9,
    pKeyIndex: 2,
    byteCount: 64,
    qpn: 1234,
    dropCounter: 6,
    owner: 1,
    opcode: 2,
    wqeCounter: 5,
  });
  expect(findDecoder('qpc').name).toBe('mlx5.qpContext');
});
