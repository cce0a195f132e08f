import { crc32 } from 'node:zlib';
import { buildRoce, formatIpv4, formatMac, Opcode, parseGid, parseRoce } from '@ibkit/packet';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasScapy, hex, scapy } from '#oracle';
import { anyInput, CARRIERS, cooked, input, OPCODES, vlan } from './generate.ts';

const digits = (bytes) => Buffer.from(bytes).toString('hex');
const names = (packet) => packet.layers.map(({ name }) => name).join(' ');
const send = { bth: { opcode: Opcode.rcSendOnly, destQp: 9 }, payload: hex('0102030405') };

describe.skipIf(!hasScapy())('scapy', () => {
  test('builds the same frame, ICRC and IP checksum included, for each opcode over IPv4', () => {
    const carrier = { ...CARRIERS.roceIpv4, vlan };
    const given = fc.sample(fc.tuple(...OPCODES.map((opcode) => input(opcode, carrier))), 3).flat();
    const frames = given.map(buildRoce);
    const BTH_END = 58;
    const fields = given.map(({ ethernet, vlan, ipv4, udp, bth, payload }, i) => ({
      ether: { dst: formatMac(ethernet.destination), src: formatMac(ethernet.source) },
      tag: { prio: vlan.priority, id: +vlan.dropEligible, vlan: vlan.id },
      ip: {
        tos: (ipv4.dscp << 2) | ipv4.ecn,
        id: ipv4.identification,
        flags: (ipv4.reserved48 << 2) | (ipv4.dontFragment << 1),
        ttl: ipv4.timeToLive,
        src: formatIpv4(ipv4.source),
        dst: formatIpv4(ipv4.destination),
      },
      udp: { sport: udp.sourcePort, dport: 4791, chksum: udp.checksum },
      bth: {
        opcode: bth.opcode,
        solicited: +bth.solicited,
        migreq: +bth.migReq,
        padcount: -payload.length & 3,
        version: bth.transportVersion,
        pkey: bth.pKey,
        fecn: +bth.fecn,
        becn: +bth.becn,
        resv6: bth.reserved34 ?? 0,
        dqpn: bth.destQp,
        ackreq: +bth.ackRequest,
        resv7: bth.reserved65 ?? 0,
        psn: bth.psn,
      },
      rest: digits(frames[i].subarray(BTH_END, -4)),
    }));
    const theirs = scapy(
      `Ether(**x['ether']) / Dot1Q(**x['tag']) / IP(**x['ip']) / UDP(**x['udp']) / BTH(**x['bth'])
       / Raw(bytes.fromhex(x['rest']))`,
      fields,
    );
    expect(frames.map(digits)).toEqual(theirs.map(digits));
    expect(theirs.filter((frame) => !parseRoce(frame).icrc.valid)).toEqual([]);
  });

  test('makes a CNP, a frame with IP options and one with three tags, whose ICRCs match', () => {
    const ip =
      "IP(src='192.0.2.1', dst='192.0.2.2', options=IPOption_Router_Alert() if x == 1 else [])";
    const frames = scapy(
      `Ether(src='02:00:00:00:00:01', dst='02:00:00:00:00:02')
       / (Dot1AD(vlan=1) / Dot1Q(vlan=2) / Dot1Q(vlan=3) / ${ip} if x == 2 else ${ip})
       / UDP(sport=50000, dport=4791) / (BTH(opcode=4, dqpn=5) / Raw(b'ping') if x else cnp(5))`,
      [0, 1, 2],
    );
    const read = frames.map((frame) => parseRoce(frame));
    expect(
      read.map((it) => [names(it), it.bth.destQp, digits(it.payload), it.icrc.valid, it.problem]),
    ).toEqual([
      ['ethernet ipv4 udp bth cnp', 5, '', true, undefined],
      ['ethernet ipv4 udp bth', 5, '70696e67', true, undefined],
      ['ethernet vlan innerVlan innerVlan2 ipv4 udp bth', 5, '70696e67', true, undefined],
    ]);
    expect([read[0].bth.becn, read[1].ipv4.headerLength]).toEqual([true, 6]);
  });
});

test('a frame over IPv6 is the one that scapy 2.7.0 builds', () => {
  const frame = buildRoce({
    ...send,
    ethernet: { destination: 0x020000000002n, source: 0x020000000001n },
    ipv6: {
      trafficClass: 0x6a,
      flowLabel: 0x12345,
      hopLimit: 63,
      source: parseGid('2001:db8::1'),
      destination: parseGid('2001:db8::2'),
    },
    udp: { sourcePort: 50000 },
  });
  expect(frame).toEqual(
    hex(`02000000000202000000000186dd 66a123450020113f
         20010db8000000000000000000000001 20010db8000000000000000000000002
         c35012b700200000 0430ffff0000000900000000 0102030405000000 ff6689e0`),
  );
});

// Debian's scapy has no ICRC for these two.
test.for([
  ['roceV1', [44]],
  ['roceIpv6', [46, 47, 52]],
])(
  "%s: the ICRC is zlib's CRC-32 after 8 bytes of ones, with the variant fields set",
  ([carrier, more]) => {
    fc.assert(
      fc.property(anyInput(CARRIERS[carrier]), (given) => {
        const frame = buildRoce(given);
        const masked = frame.slice(14, -4);
        masked[0] |= 0x0f;
        for (const at of [1, 2, 3, 7, ...more]) masked[at] = 0xff;
        expect(Buffer.from(frame.subarray(-4)).readUInt32LE()).toBe(
          crc32(masked, crc32(hex('ff'.repeat(8)))),
        );
      }),
    );
  },
);

test.for(['roceV1', 'roceIpv4', 'roceIpv6'])(
  '%s: what was built comes back, in any framing, with or without tags and a trailer',
  (carrier) => {
    const given = fc
      .constantFrom({}, { vlan }, { vlan, innerVlan: vlan })
      .chain((tags) => anyInput({ ...CARRIERS[carrier], ...tags }));
    fc.assert(
      fc.property(given, fc.uint8Array({ maxLength: 6 }), ({ ethernet, ...rest }, trailer) => {
        const frame = Uint8Array.of(...buildRoce({ ethernet, ...rest }), ...trailer);
        expect(parseRoce(frame).ethernet).toMatchObject(ethernet);
        for (const framing of ['ethernet', 'linuxCooked', 'linuxCooked2']) {
          const packet = parseRoce(
            framing === 'ethernet' ? frame : cooked(frame, framing),
            framing,
          );
          expect(packet).toMatchObject({ ...rest, icrc: { valid: true } });
          expect([packet.layers[0].name, packet.problem]).toEqual([framing, undefined]);
        }
      }),
    );
  },
);

test.for([
  { udp: { destinationPort: 53, sourcePort: 4791 } },
  { ipv6: {}, udp: { destinationPort: 4790 } },
  { ipv4: { protocol: 6 } },
  { ipv6: { nextHeader: 6 } },
  { ipv4: { fragmentOffset: 1 } },
  { ipv4: { headerLength: 0, totalLength: 4791 } },
  { ethernet: { etherType: 0x0806 } },
  { vlan: { etherType: 0x8808 } },
])('%j is not RoCE', (change) => {
  expect(parseRoce(buildRoce({ ...send, ...change }))).toBeUndefined();
});

const TOO_FEW = 'too few for the headers, padding and CRCs';

test.for([
  [
    { ipv4: { totalLength: 60 } },
    66,
    'by the IPv4 header the frame has 74 bytes, but 66 are there',
    true,
  ],
  [{ ipv4: { totalLength: 0 } }, 16, `by the IPv4 header the frame has 14 bytes, ${TOO_FEW}`],
  [{ ipv6: { payloadLength: 8 } }, 18, `by the IPv6 header the frame has 62 bytes, ${TOO_FEW}`],
  [{ udp: { length: 0 } }, 38, 'the UDP header says 0 bytes, but the IPv4 header leaves 32'],
  [{ grh: { nextHeader: 0 } }, 20, "the GRH's next header is 0, where a BTH is 27"],
  [
    { ipv4: { moreFragments: true } },
    20,
    'this is the first fragment of an IP datagram, and RoCE allows no fragments',
  ],
  [{ bth: { opcode: 0x15 } }, 54, 'opcode 21 is unknown; any further headers are in the payload'],
])('the parser locates the fault in %j', ([change, offset, message, truncated = false]) => {
  expect(parseRoce(buildRoce({ ...send, ...change })).problem).toEqual({
    offset,
    message,
    truncated,
  });
});

test('the builder sends zeros as given, where it would fill in something else', () => {
  const ipv4 = { checksum: 0, timeToLive: 0, dontFragment: false };
  const packet = parseRoce(buildRoce({ ...send, ipv4, udp: { sourcePort: 0 }, icrc: 0 }));
  expect(packet).toMatchObject({ ipv4, udp: { sourcePort: 0 }, icrc: { value: 0, valid: false } });
  expect(parseRoce(buildRoce(send))).toMatchObject({
    ipv4: { timeToLive: 64, dontFragment: true },
    udp: { sourcePort: 49152, checksum: 0 },
  });
});

test('the builder refuses two network headers, and a payload that IP cannot hold', () => {
  for (const both of [
    { grh: {}, udp: {} },
    { grh: {}, ipv6: {} },
    { ipv4: {}, ipv6: {} },
  ]) {
    expect(() => buildRoce({ ...send, ...both })).toThrow('a RoCE packet has a grh, or else udp');
  }
  expect(() => buildRoce({ ...send, payload: new Uint8Array(65_500) })).toThrow('ipv4.totalLength');
});
