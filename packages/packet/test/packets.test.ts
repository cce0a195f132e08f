import { crc32 } from 'node:zlib';
import {
  buildFlowControl,
  buildPacket,
  describeOpcode,
  hasValidLpcrc,
  icrc,
  Opcode,
  parsePacket,
  rnrDelayNs,
  rnrNak,
  Syndrome,
  vcrc,
} from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareWithTshark, hasTshark, hex, readCapture, sharedFiles, writeCapture } from '#oracle';

const captures = sharedFiles('captures', /^native-/);

test.for(captures)('$name: every CRC matches, and every packet rebuilds', ({ path }, { skip }) => {
  skip(!path);
  const packets = readCapture(path);
  expect(packets.length).toBeGreaterThan(40);
  for (const { bytes } of packets) {
    const { icrc, vcrc, problem, lrh, ...rest } = parsePacket(bytes);
    expect([icrc.valid, vcrc.valid, problem]).toEqual([true, true, undefined]);
    const rebuilt = buildPacket({
      ...rest,
      lrh: { ...lrh, packetLength: undefined, lnh: undefined },
    });
    // Real adapters leave anything in the padding.
    if (rest.bth.padCount === 0) expect(rebuilt).toEqual(new Uint8Array(bytes));
  }
});

test.for(captures)('$name: tshark reads the same headers', async ({ path }, { skip }) => {
  skip(!path || !hasTshark());
  expect((await compareWithTshark(path, { anyPayload: true })).disagreements).toEqual([]);
});

test.skipIf(!hasTshark())('tshark reads what the builder writes, for every opcode', async () => {
  const bits = (count) => fc.integer({ min: 2, max: 2 ** count - 1 });
  const headers = fc.record({
    lrh: fc.record({ vl: bits(3), sl: bits(4), dlid: bits(16), slid: bits(16) }),
    grh: fc.option(fc.record({ trafficClass: bits(8), flowLabel: bits(20), hopLimit: bits(8) }), {
      nil: undefined,
    }),
    bth: fc.record({
      solicited: fc.boolean(),
      migReq: fc.boolean(),
      ackRequest: fc.boolean(),
      destQp: bits(24),
      psn: bits(24),
    }),
    deth: fc.record({ qKey: bits(32), srcQp: bits(24) }),
    reth: fc.record({
      virtualAddress: fc.bigInt(0n, 2n ** 64n - 1n),
      rKey: bits(32),
      dmaLength: bits(32),
    }),
    aeth: fc.record({ syndrome: bits(5), msn: bits(24) }),
  });
  const packets = Object.values(Opcode)
    .filter((n) => n <= Opcode.rcAcknowledge)
    .flatMap((opcode) =>
      fc.sample(headers, 12).map(({ lrh, grh, bth, ...extended }, i) => {
        const { operation, headers } = describeOpcode(opcode);
        const length = operation === 'acknowledge' || operation === 'readRequest' ? 0 : 20 + i;
        const own = Object.fromEntries(headers.map((name) => [name, extended[name]]));
        return buildPacket({
          lrh,
          grh,
          bth: { ...bth, opcode },
          ...own,
          payload: new Uint8Array(length).fill(0xaa),
        });
      }),
    );
  expect((await compareWithTshark(writeCapture(packets))).disagreements).toEqual([]);
});

test('the VCRC has its published check value', () => {
  expect(vcrc(new TextEncoder().encode('123456789..'))).toBe(0x0a3d);
});

test("the ICRC is zlib's CRC-32 with the VL and BTH byte 4 set to ones", () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 26, maxLength: 400, size: 'max' }), (packet) => {
      packet[1] = 2;
      const masked = packet.slice(0, -6);
      masked[0] |= 0xf0;
      masked[12] = 0xff;
      expect(icrc(packet)).toBe(crc32(masked));
    }),
  );
});

const send = { lrh: { dlid: 7, slid: 1 }, bth: { opcode: Opcode.rcSendOnly, destQp: 9, psn: 3 } };

test('the builder fills in lengths and padding', () => {
  const packet = buildPacket({ ...send, payload: hex('0102030405') });
  expect(packet.subarray(0, -6)).toEqual(
    hex('0002000700080001 0430ffff0000000900000003 0102030405000000'),
  );
  expect(parsePacket(packet).payload).toEqual(hex('0102030405'));
});

test('whatever is given is sent, legal or not', () => {
  const badIcrc = parsePacket(buildPacket({ ...send, icrc: 0x01020304 }));
  expect([badIcrc.icrc, badIcrc.vcrc.valid]).toEqual([{ value: 0x01020304, valid: false }, true]);
  const badVcrc = parsePacket(buildPacket({ ...send, vcrc: 1 }));
  expect([badVcrc.icrc.valid, badVcrc.vcrc.valid]).toEqual([true, false]);
  expect(
    parsePacket(buildPacket({ ...send, lrh: { packetLength: 9, reserved12: 3 } })),
  ).toMatchObject({
    lrh: { reserved12: 3 },
    problem: { offset: 26, truncated: true, message: 'the LRH says 38 bytes, but 26 are there' },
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

test('any bytes parse to CRCs or to a located problem', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 120, size: 'max' }), fc.nat(30), (bytes, words) => {
      if (bytes.length > 5) bytes.set([0, words], 4);
      const { problem, vcrc } = parsePacket(bytes);
      expect(problem ? problem.offset <= bytes.length : vcrc !== undefined).toBe(true);
    }),
    { numRuns: 3000 },
  );
});

test('a flow control packet has its fields where Wireshark looks, and a checked LPCRC', () => {
  const packet = buildFlowControl({ operand: 'init', fctbs: 0x234, vl: 5, fccl: 0x678 });
  expect(packet.subarray(0, 4)).toEqual(hex('1234 5678'));
  expect(packet[4] | (packet[5] << 8)).toBe(vcrc(packet));
  expect([hasValidLpcrc(packet), hasValidLpcrc(buildFlowControl({ lpcrc: 1 }))]).toEqual([
    true,
    false,
  ]);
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
  expect(rnrDelayNs(Syndrome.psnSequenceError + code)).toBeUndefined();
});
