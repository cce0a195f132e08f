import {
  CaptureTally,
  dissect,
  matchesFilter,
  packetJson,
  parseHex,
  summarizePacket,
} from '@ibkit/dissect';
import { MadHeader, Method, MgmtClass, RmppHeader } from '@ibkit/mad';
import { buildPacket, buildRawPacket, buildRoce, Opcode } from '@ibkit/packet';
import { expect, test } from 'vitest';

const lrh = { slid: 1, dlid: 2 };
const write = {
  bth: { opcode: Opcode.rcWriteOnly },
  reth: { dmaLength: 201 },
  payload: new Uint8Array(201),
};
const mad = new Uint8Array(256);
MadHeader.encode(
  {
    baseVersion: 1,
    mgmtClass: MgmtClass.subnetAdministration,
    method: Method.getTableResponse,
    attributeId: 0x11,
  },
  mad,
);
const datagram = (payload) => ({ bth: { opcode: Opcode.udSendOnly, destQp: 1 }, payload });
const cut = (bytes, kept, linkType = 'infiniband') =>
  dissect(bytes.subarray(0, kept), linkType, bytes.length);

test.for([
  ['a write', buildPacket({ lrh, ...write }), 20, 201],
  ['a write with a GRH', buildPacket({ lrh, grh: {}, ...write }), 60, 201],
  ['a MAD', buildPacket({ lrh, ...datagram(mad) }), 20, 256],
  ['a raw packet', buildRawPacket({ lrh, rwh: {}, payload: mad }), 12, 256],
  ['RoCE v1', buildRoce({ grh: {}, ...write }), 66, 201, 'ethernet', 14],
  ['RoCE v2', buildRoce(write), 54, 201, 'ethernet', 38],
  ['a MAD in RoCE', buildRoce({ ipv6: {}, ...datagram(mad) }), 74, 256, 'ethernet', 58],
])('%s that is cut anywhere has no fault, and its size once the BTH is there', (row) => {
  const [, bytes, sizeKnownAt, size, linkType, knownAt = 0] = row;
  for (let kept = knownAt; kept < bytes.length; kept++) {
    const dissection = cut(bytes, kept, linkType);
    const { problem, payloadLength, cutAt, icrc, vcrc } = packetJson(dissection);
    expect([problem, dissection.mad?.problem, vcrc]).toEqual([undefined, undefined, undefined]);
    expect([payloadLength, cutAt]).toEqual([kept < sizeKnownAt ? undefined : size, kept]);
    expect(icrc?.valid).not.toBe(false);
    expect(summarizePacket(dissection)).not.toContain('[');
  }
});

const badTable = mad.slice();
RmppHeader.encode({ rmppType: 1, flags: 7, payloadLength: 999 }, badTable, 24);

test.for([
  [buildPacket({ lrh: { packetLength: 100 }, ...write }), 10, /says 402 bytes, but 246 are there/],
  [buildPacket({ lrh: { packetLength: 100 }, ...write }), 128, /says 402 bytes, but 246 are there/],
  [buildPacket({ lrh: { packetLength: 50 }, ...write }), 128, /44 bytes follow the VCRC/],
  [buildPacket({ lrh: { packetLength: 3 }, ...write }), 10, /too few for the headers/],
  [buildPacket({ lrh, grh: { payloadLength: 8 }, ...write }), 50, /the GRH says that 8 bytes/],
  [buildPacket({ lrh, ...datagram(mad.subarray(0, 200)) }), 128, /after 200 of its 256 bytes/],
  [buildPacket({ lrh, ...datagram(badTable) }), 128, /claims 999 bytes/],
  [buildRoce({ ipv4: { totalLength: 999 }, ...write }), 40, /1013 bytes, but 278/, 'ethernet'],
  [buildRoce({ udp: { length: 99 }, ...write }), 96, /UDP header says 99 bytes/, 'ethernet'],
])('a wrong length shows through a cut: %#', ([bytes, kept, message, linkType]) => {
  expect(cut(bytes, kept, linkType).problem.message).toMatch(message);
});

test('an ICRC that was captured is checked', () => {
  const native = buildPacket({ lrh, ...write, icrc: 1 });
  expect(cut(native, native.length - 1).packet.icrc.valid).toBe(false);
  const roce = buildRoce(write);
  const { icrc, cutAt } = dissect(roce, 'ethernet', roce.length + 4).packet;
  expect([icrc.valid, cutAt]).toEqual([true, undefined]);
});

test('unknown keys are refused', () => {
  const dissection = dissect(buildPacket({ lrh, ...write }), 'infiniband');
  expect(() => matchesFilter(dissection, { qpn: 5 })).toThrow(/"qpn".*"qp"/);
  expect(() => parseHex({ text: '00', Source: 'a' })).toThrow(/"Source".*"source"/);
});

test('a capture names the EtherTypes that it does not look inside', () => {
  const tally = new CaptureTally();
  for (const type of [0x8949, 0x0806, 0x8949, 0x88e5, 46]) {
    const bytes = Buffer.alloc(60);
    bytes.writeUInt16BE(type, 12);
    tally.dissect({ bytes, linkType: 'ethernet', wireLength: 60 });
  }
  expect(tally.notes(5)).toEqual([
    'none of its 5 frames is InfiniBand or RoCE, unless inside EtherType 0x8949 or 0x88e5, which ibkit does not unwrap',
  ]);
});
