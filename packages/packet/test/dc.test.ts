import {
  Bth,
  buildPacket,
  DcOpcode,
  describeOpcode,
  Opcode,
  opcodeOf,
  parseFrame,
  parsePacket,
  parseRoce,
  syndromeOf,
} from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasTshark, hex, tshark, writeCapture } from '#oracle';
import { build, CARRIERS, input } from './generate.ts';

const lrh = { slid: 1, dlid: 2 };
const reth = { virtualAddress: 0x7f00_1234_5000n, rKey: 0xabcde };
const dcethWith = (first) => ({ data: hex(`${first}001234 00010001 00005678 0000c0de 00000000`) });
const parse = (given) => (given.lrh ? parsePacket : parseRoce)(build(given));

/** A legal packet of this opcode, with the headers that RC has for it. */
function legal(opcode) {
  const { operation, last, headers } = describeOpcode(opcode);
  const hasPayload = ['send', 'write', 'readResponse'].includes(operation);
  const payload = new Uint8Array(hasPayload ? (last ? 13 : 256) : 0).fill(0xa5);
  const all = {
    reth: { ...reth, dmaLength: last && hasPayload ? 13 : 1000 },
    atomicEth: { ...reth, swapOrAdd: 5n },
    aeth: { syndrome: 0x1f, msn: 77 },
    atomicAckEth: { originalData: 9n },
    immDt: { data: 0xfeed },
  };
  const own = Object.entries(all).filter(([name]) => headers.includes(name));
  return { bth: { opcode, destQp: 0x41, psn: 7 }, ...Object.fromEntries(own), payload };
}

const OPCODES = Object.values(DcOpcode);
const NETWORKS = [{ lrh }, { lrh, grh: {} }, { grh: {} }, { ipv4: {} }, { ipv6: {} }];

test('every DC opcode has the headers of RC after 20 bytes, native and RoCE', () => {
  for (const network of NETWORKS) {
    for (const opcode of OPCODES) {
      const given = legal(opcode);
      const packet = parse({ ...network, ...given, dceth: dcethWith('11') });
      expect(packet).toMatchObject({ ...given, transport: 'dc', icrc: { valid: true } });
      expect([packet.rdeth, packet.deth, packet.problem]).toEqual([
        undefined,
        undefined,
        undefined,
      ]);
      expect(opcodeOf(packet).name).toMatch(/^DC [A-Z]/);
    }
  }
});

test.skipIf(!hasTshark())('tshark finds the same fields in DC requests', async () => {
  const requests = OPCODES.filter((opcode) => describeOpcode(opcode).headers.includes('deth'));
  const frames = requests.map((opcode) =>
    buildPacket({ lrh, ...legal(opcode), dceth: dcethWith('11') }),
  );
  const fields = ['infiniband.reth.va', 'infiniband.reth.dmalen', '_ws.col.Info'];
  const theirs = await tshark(writeCapture(frames), fields);
  const ours = frames.map(parsePacket);
  const number = (value) => (value === undefined ? undefined : BigInt(value));
  expect(
    ours.map(({ reth, atomicEth }) => [
      (reth ?? atomicEth)?.virtualAddress,
      number(reth?.dmaLength),
    ]),
  ).toEqual(theirs.map((frame) => [number(frame[fields[0]]), number(frame[fields[1]])]));
  expect(ours.filter(({ reth }) => reth)).toHaveLength(4);
});

/** From the BTH up to the ICRC, in the shapes that ConnectX adapters send. */
const fromHex = (digits) => {
  const bytes = hex(digits);
  const rest = { bth: { ...Bth.decode(bytes), opcode: 0xff }, payload: bytes.subarray(12) };
  const packet = buildPacket({ lrh, ...rest });
  packet[8] = bytes[0];
  return parsePacket(packet);
};
const HEADER = '001234 00010001 00005678 0000c0de 00000000';

test.for([
  ['DC Connect', `5540ffff 00ffffff 80000007 11${HEADER} 20000000 00000000 00000000 00001111`, 0],
  ['DC Disconnect', `55c0ffff 00005678 80000007 11${HEADER}`, 0],
  ['DC Acknowledge', `5140ffff 00001234 00000007 10${HEADER} 1f000003`, 0, 'ACK, no credit count'],
  [
    'DC Acknowledge',
    `5140ffff 00001234 00000007 10${HEADER} 62000003`,
    0,
    'NAK, remote access error',
  ],
  [
    'DC Acknowledge',
    `5140ffff 00001234 00000007 10${HEADER} 64000000 10000000 00000000`,
    8,
    'answer to a DC Connect',
  ],
])('%s: %s', ([name, digits, payloadLength, syndrome]) => {
  const packet = fromHex(digits);
  expect([opcodeOf(packet).name, packet.payloadLength, syndromeOf(packet)?.text]).toEqual([
    name,
    payloadLength,
    syndrome,
  ]);
});

test('sizes tell DC whatever its header holds, or else it is RD', () => {
  const undecided = [];
  for (const [name, opcode] of Object.entries(DcOpcode)) {
    const { payload, ...headers } = legal(opcode);
    const packet = parse({ lrh, ...headers, payload, dceth: dcethWith('77') });
    if (packet.transport === 'dc') {
      expect(packet).toMatchObject({ ...headers, payload });
      continue;
    }
    undecided.push(name);
    expect([opcodeOf(packet).transport, packet.rdeth.reserved0]).toEqual(['rd', 0x77]);
  }
  expect(undecided.join(' ')).toBe(
    'dcSendLast dcSendLastWithImmediate dcSendOnly dcSendOnlyWithImmediate dcWriteLast ' +
      'dcWriteLastWithImmediate dcReadResponseLast dcReadResponseOnly',
  );
});

test('a packet that was cut before the byte that tells has no size', () => {
  const bytes = buildPacket({ lrh, ...legal(Opcode.rdSendOnly), dceth: dcethWith('11') });
  const packet = parseFrame(bytes.subarray(0, 20), { wireLength: bytes.length });
  expect([opcodeOf(packet).name, packet.payloadLength]).toEqual(['DC or RD Send Only', undefined]);
});

test("DC's first byte proves nothing beside a BTH that no adapter sends", () => {
  for (const odd of [{ transportVersion: 1 }, { reserved34: 1 }]) {
    const given = { lrh, ...legal(Opcode.rdSendOnly), rdeth: { reserved0: 0x11 } };
    expect(parse({ ...given, bth: { ...given.bth, ...odd } })).toMatchObject(given);
  }
});

test('RD stays RD, with any values in its fields', () => {
  const anyRd = fc.constantFrom(...OPCODES).chain((opcode) => input(opcode, CARRIERS.local));
  const sized = OPCODES.map((opcode) => ({ lrh, ...legal(opcode), rdeth: { eeContext: 5 } }));
  const zeros = { lrh, bth: { opcode: Opcode.rdWriteOnly }, rdeth: {}, payload: new Uint8Array(8) };
  for (const given of [...fc.sample(anyRd, 300), ...sized, zeros]) {
    const packet = parse(given);
    expect(packet).toMatchObject(given);
    expect(opcodeOf(packet).transport).toBe('rd');
  }
});

test('assumeRd reads even an RD packet that looks like DC', () => {
  const rdeth = { reserved0: 0x11, eeContext: 5 };
  const bytes = buildPacket({ lrh, ...legal(Opcode.rdSendOnly), rdeth });
  expect(parsePacket(bytes).transport).toBe('dc');
  expect(parseFrame(bytes, { assumeRd: true }).rdeth).toEqual(rdeth);
});
