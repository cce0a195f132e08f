import { crc32 } from 'node:zlib';
import {
  buildFlowControl,
  buildPacket,
  hasValidIcrc,
  hasValidVcrc,
  icrc,
  Opcode,
  parsePacket,
  parseRoce,
  vcrc,
} from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { build, CARRIERS, input, vlan } from './generate.ts';

/** The 16-bit CRC as a shift register, one bit at a time. */
function slowCrc16(bytes) {
  let register = 0xffff;
  for (const byte of bytes) {
    for (let bit = 0; bit < 8; bit++) {
      register = (register >> 1) ^ ((register ^ (byte >> bit)) & 1 ? 0xd008 : 0);
    }
  }
  return register ^ 0xffff;
}

test('the VCRC has its published check value', () => {
  expect(vcrc(new TextEncoder().encode('123456789..'))).toBe(0x0a3d);
});

test("the ICRC is zlib's CRC-32 and the VCRC a shift register's, at any length and alignment", () => {
  const buffers = fc.uint8Array({ minLength: 40, maxLength: 2000, size: 'max' });
  fc.assert(
    fc.property(buffers, fc.nat(7), (buffer, start) => {
      const packet = buffer.subarray(start);
      packet[1] = 2;
      const masked = packet.slice(0, -6);
      masked[0] |= 0xf0;
      masked[12] = 0xff;
      expect([icrc(packet), vcrc(packet)]).toEqual([
        crc32(masked),
        slowCrc16(packet.subarray(0, -2)),
      ]);
    }),
    { numRuns: 300 },
  );
});

test("the LPCRC is the VCRC's sum over four bytes, low byte first", () => {
  const packet = buildFlowControl({ operand: 'init', fctbs: 0x234, vl: 5, fccl: 0x678 });
  expect(packet[4] | (packet[5] << 8)).toBe(slowCrc16(packet.subarray(0, 4)));
});

test('a packet too short for CRCs has no valid ones', () => {
  const whole = buildPacket({ lrh: {}, bth: {} });
  for (let length = 0; length <= whole.length; length++) {
    const packet = whole.subarray(0, length);
    const valid = length === whole.length;
    expect([hasValidIcrc(packet), hasValidVcrc(packet)]).toEqual([valid, valid]);
  }
});

const BTH = 'bth.fecn bth.becn bth.reserved34';
const GRH = 'grh.trafficClass grh.flowLabel grh.hopLimit';
const LRH = 'lrh.vl lrh.linkVersion lrh.sl lrh.reserved12 lrh.dlid lrh.reserved32 lrh.slid';
const LINK = 'ethernet.destination ethernet.source vlan.priority vlan.dropEligible vlan.id';

test.for([
  ['local', `lrh.vl ${BTH}`],
  ['global', `${LRH} ${GRH} ${BTH}`],
  ['roceV1', `${LINK} ${GRH} ${BTH}`],
  ['roceIpv4', `${LINK} ipv4.dscp ipv4.ecn ipv4.timeToLive ipv4.checksum udp.checksum ${BTH}`],
  ['roceIpv6', `${LINK} ipv6.trafficClass ipv6.flowLabel ipv6.hopLimit udp.checksum ${BTH}`],
])(
  '%s: the ICRC notices a flipped bit, except in what may change on the way',
  ([carrier, variant]) => {
    const isNative = 'lrh' in CARRIERS[carrier];
    const headers = isNative ? CARRIERS[carrier] : { ...CARRIERS[carrier], vlan };
    const bytes = build(fc.sample(input(Opcode.rcWriteOnly, headers), 1)[0]);
    const parse = isNative ? parsePacket : parseRoce;
    const unnoticed = [];
    for (const { name, layout, offset } of parse(bytes).layers) {
      let bit = 8 * offset;
      for (const { name: fieldName, field } of layout.fields) {
        const flipped = Array.from({ length: field.bits }, () => {
          const changed = bytes.slice();
          changed[bit >> 3] ^= 0x80 >> (bit++ & 7);
          return parse(changed);
        });
        expect(flipped.filter((packet) => packet?.vcrc?.valid)).toEqual([]);
        // One bit lies between two of the EtherTypes of VLAN tags.
        if (fieldName === 'etherType') continue;
        const missed = flipped.filter((packet) => packet?.icrc?.valid).length;
        expect([0, field.bits], fieldName).toContain(missed);
        if (missed) unnoticed.push(`${name}.${fieldName}`);
      }
    }
    expect(unnoticed.join(' ')).toBe(variant);
  },
);
