import {
  buildFlowControl,
  buildPacket,
  buildRawPacket,
  buildRoce,
  Grh,
  Opcode,
  parseFrame,
  parsePacket,
  parseRoce,
  writeHeaders,
} from '@ibkit/packet';
import { expect, test } from 'vitest';

const [lrh, bth] = [{ dlid: 2 }, { destQp: 5 }];
const room = new Uint8Array(100);

test.for([
  [() => buildPacket({ lrh, bth, RETH: {} }), /buildPacket.*"RETH".*"reth"/],
  [() => buildPacket({ lrh, bth, ipv4: {} }), /buildPacket.*"ipv4"/],
  [() => buildPacket({ lrh, bth: { destQP: 5 } }), /"destQP".*"destQp"/],
  [() => buildPacket({ lrh, bth, grh: { hoplimit: 1 } }), /"hoplimit".*"hopLimit"/],
  [() => buildPacket({ lrh, bth, payload: 'hello' }), /must be a Uint8Array/],
  [() => buildPacket({ lrh, bth, payload: Uint32Array.of(999) }), /must be a Uint8Array/],
  [() => writeHeaders({ lrh, bth, detH: {} }, 0, room), /writeHeaders.*"detH".*"deth"/],
  [() => buildRawPacket({ lrh, rwh: {}, icrc: 1 }), /buildRawPacket.*"icrc"/],
  [() => buildRoce({ bth, vlans: {} }), /buildRoce.*"vlans".*"vlan"/],
  [() => buildRoce({ bth, ipv4: { ttl: 1 } }), /"ttl"/],
  [() => buildRoce({ bth, udp: { sourceport: 1 } }), /"sourceport".*"sourcePort"/],
  [() => buildRoce({ bth, vlan: 100 }), /vlan/],
  [() => buildFlowControl({ fcl: 1 }), /"fcl".*"fccl"/],
  [() => parseFrame(room, { wirelength: 1 }), /"wirelength".*"wireLength"/],
  [() => parseRoce(room, 'cooked'), /one of .*linuxCooked/],
])('%s is refused', ([call, message]) => {
  expect(call).toThrow(message);
});

test('a parsed packet, and a view of a header, can be built again', () => {
  const bytes = buildPacket({ lrh, grh: { hopLimit: 9 }, bth, payload: Uint8Array.of(1, 2, 3) });
  const { icrc: _, vcrc: __, ...parsed } = parsePacket(bytes);
  expect(buildPacket(parsed)).toEqual(bytes);
  expect(buildPacket({ ...parsed, grh: Grh.view(bytes, 8) })).toEqual(bytes);
});

test('an opcode that is undefined, and a GID that is short, are refused', () => {
  const bth = { opcode: Opcode.rcSendonly };
  expect(() => buildPacket({ lrh: {}, bth })).toThrow('bth.opcode is undefined');
  expect(() => buildRoce({ bth })).toThrow('bth.opcode is undefined');
  expect(() => buildPacket({ lrh: {}, grh: { dgid: new Uint8Array(8) }, bth: {} })).toThrow(
    'grh.dgid: expected 16 bytes, got 8',
  );
});
