import { buildRoce, Opcode, parseFrame, parseRoce, whyNotRoce } from '@ibkit/packet';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { hasScapy, hasTshark, scapy, tshark, writeCapture } from '#oracle';
import { cooked } from './generate.ts';

const INNER = buildRoce({
  ethernet: { source: 1n, destination: 2n },
  vlan: { id: 7 },
  ipv4: { source: 0xc0000201, destination: 0xc0000202 },
  bth: { opcode: Opcode.rcWriteOnly, destQp: 0x41, psn: 1234 },
  reth: { dmaLength: 200 },
  payload: new Uint8Array(200).fill(0xa5),
});

// Every address is given, so that scapy looks none up.
const ETHER = 'Ether(src="02:00:00:00:00:0a",dst="02:00:00:00:00:0b")';
const V4 = `${ETHER}/IP(src="198.51.100.1",dst="198.51.100.2")`;
const V6 = `${ETHER}/Dot1Q(vlan=9)/IPv6(src="2001:db8::1",dst="2001:db8::2")`;
const FRAME = 'Raw(bytes(x))';
const DATAGRAM = 'Raw(bytes(x[18:]))';
const VXLAN = 'UDP(sport=50000,dport=4789)/VXLAN(flags=8,vni=77)';
const erspan2 = (fields) => `GRE(proto=0x88be,seqnum_present=1)/ERSPAN_II(ver=1,${fields})`;
const erspan3 = (fields) => `GRE(proto=0x22eb,seqnum_present=1)/ERSPAN_III(${fields})`;

const TUNNELS = {
  erspan1: `GRE(proto=0x88be)/${FRAME}`,
  erspan2: `${erspan2('vlan=100,cos=3,session_id=513,index=70000')}/${FRAME}`,
  erspan3: `${erspan3('vlan=101,cos=5,session_id=9,timestamp=123456,hw=33,d=1,gra=2')}/${FRAME}`,
  erspan3Subheader: `${erspan3('o=1')}/Raw(bytes(8))/${FRAME}`,
  gre: `GRE(proto=0x6558)/${FRAME}`,
  greOptions: `GRE(proto=0x6558,chksum_present=1,key_present=1,seqnum_present=1)/${FRAME}`,
  greIp: `GRE(proto=0x800,key_present=1)/${DATAGRAM}`,
  greInUdp: `UDP(sport=50000,dport=4754)/GRE(proto=0x800)/${DATAGRAM}`,
  vxlan: `${VXLAN}/${FRAME}`,
  vxlanGpe: `UDP(sport=50000,dport=4790)/VXLAN(flags=12,NextProtocol=1,vni=78)/${DATAGRAM}`,
  geneve: `UDP(sport=50000,dport=6081)/GENEVE(proto=0x6558,vni=79)/${FRAME}`,
  geneveOptions: `UDP(sport=50000,dport=6081)/Raw(bytes([2,0,0x65,0x58,0,0,80,0,1,1,1,1,0,0,0,0]))/${FRAME}`,
  ipInIp: 'IP(bytes(x[18:]))',
  nested: `${erspan2('')}/${V6}/${VXLAN}/${FRAME}`,
};
const OUTSIDES = [V4, V6, `${V6}/IPv6ExtHdrDestOpt()`];
const wrap = (expressions) =>
  scapy(
    `eval(x[0], globals(), {"x": x[1]})`,
    expressions.map((text) => [text, [...INNER]]),
  );

describe.skipIf(!hasScapy())("RoCE in scapy's tunnels", () => {
  let frames = [];
  beforeAll(() => {
    frames = wrap(
      OUTSIDES.flatMap((outside) => Object.values(TUNNELS).map((it) => `${outside}/${it}`)),
    );
  }, 120_000);

  test('has the fields and the ICRC of the inner packet', () => {
    const { ipv4, udp, bth, reth, payload, icrc } = parseRoce(INNER);
    for (const frame of frames) {
      const withFcs = Uint8Array.of(...frame, 1, 2, 3, 4);
      for (const packet of [
        parseRoce(withFcs),
        parseRoce(cooked(frame, 'linuxCooked2'), 'linuxCooked2'),
      ]) {
        expect(packet).toMatchObject({ ipv4, udp, bth, reth, payload, icrc });
        expect([packet.ipv6, packet.problem, packet.cutAt]).toEqual([
          undefined,
          undefined,
          undefined,
        ]);
        expect(packet.vlan?.id ?? 7).toBe(7);
        const names = packet.layers.map(({ name }) => name);
        expect(new Set(names).size).toBe(names.length);
      }
    }
  });

  test.skipIf(!hasTshark())("has the tunnel's fields that tshark finds", async () => {
    const FIELDS = {
      'infiniband.bth.psn': (it) => it.bth.psn,
      'gre.proto': (it) => it.outerGre?.protocol,
      'gre.flags.key': (it) => it.outerGre?.hasKey,
      'erspan.vlan': (it) => it.outerErspan?.vlan,
      'erspan.cos': (it) => it.outerErspan?.classOfService,
      'erspan.spanid': (it) => it.outerErspan?.session,
      'erspan.index': (it) => it.outerErspan?.index,
      'erspan.timestamp': (it) => it.outerErspan?.timestamp,
      'erspan.hw': (it) => it.outerErspan?.hardwareId,
      'erspan.gra': (it) => it.outerErspan?.granularity,
      'vxlan.vni': (it) => (it.outerVxlan ?? it.outer2Vxlan)?.vni,
      'geneve.vni': (it) => it.outerGeneve?.vni,
    };
    const theirs = await tshark(writeCapture(frames, 'ethernet'), Object.keys(FIELDS));
    const number = (value) => Number({ True: 1, False: 0 }[value] ?? value);
    expect(
      frames.map((frame) => Object.values(FIELDS).map((get) => number(get(parseRoce(frame))))),
    ).toEqual(theirs.map((frame) => Object.keys(FIELDS).map((name) => number(frame[name]))));
  });

  test('is no fault when cut anywhere by a snap length, and damage never throws', () => {
    for (const frame of frames) {
      const options = { linkType: 'ethernet', wireLength: frame.length };
      for (let kept = 0; kept < frame.length; kept++) {
        const bytes = frame.subarray(0, kept);
        const packet = parseFrame(bytes, options);
        const isRight = packet
          ? !packet.problem && packet.cutAt === kept
          : whyNotRoce(bytes).isTooShort;
        if (!isRight) expect.fail(`cut at ${kept}: ${packet?.problem?.message}`);
      }
    }
    const edits = fc.array(fc.tuple(fc.nat(170), fc.nat(255)), { maxLength: 4 });
    const survives = (frame, edits, kept) => {
      const bytes = frame.slice(0, kept);
      for (const [at, value] of edits) bytes[at] = value;
      return !/NaN|Infinity|undefined|-\d/.test(parseRoce(bytes)?.problem?.message ?? '');
    };
    fc.assert(fc.property(fc.constantFrom(...frames), edits, fc.nat(500), survives), {
      numRuns: 3000,
    });
  });

  test("is no fault when a mirror or a tunnel's fragmentation cut it, but is otherwise", () => {
    const start = 'Raw(bytes(x[:128]))';
    const [ip, ...packets] = wrap([
      `${V4}/${erspan3('ft=2')}/${DATAGRAM}`,
      `${V4}/GRE(proto=0x88be)/${start}`,
      `${V4}/${erspan2('t=1')}/${start}`,
      `${V4}/${erspan3('t=1')}/${start}`,
      `${V4.replace('IP(', 'IP(flags=1,')}/${VXLAN}/${start}`,
      `${V6}/IPv6ExtHdrFragment(m=1)/${VXLAN}/${start}`,
      `${V4}/${erspan2('t=0')}/${start}`,
      `${V4}/${VXLAN}/${start}`,
      `${V4.replace('IP(', 'IP(len=999,')}/${VXLAN}/${FRAME}`,
    ]).map((frame) => parseRoce(frame));
    expect(ip.icrc.valid).toBe(true);
    expect(packets.map(({ problem, payloadLength }) => problem?.message ?? payloadLength)).toEqual([
      ...Array(5).fill(200),
      'by the IPv4 header the frame has 328 bytes, but 178 are there',
      'by the IPv4 header the frame has 328 bytes, but 178 are there',
      "by the tunnel's IPv4 header the frame has 1013 bytes, but 328 are there",
    ]);
  });

  test('has its true size where a mirror cut it and did not say so', () => {
    const [frame] = wrap([`${V4}/${erspan2('t=0')}/Raw(bytes(x[:128]))`]);
    expect(parseRoce(frame)).toMatchObject({ payloadLength: 200, problem: { truncated: true } });
  });

  test.skipIf(!hasTshark())(
    'is found under MPLS and a VN-Tag, whose fields tshark finds',
    async () => {
      const typed = (type) => ETHER.replace('Ether(', `Ether(type=${type},`);
      const raw = (digits) => `Raw(bytes.fromhex("${digits}"))`;
      const labels = raw('12345a3f 00011140');
      const frames = wrap([
        `${typed(0x8847)}/${labels}/${DATAGRAM}`,
        `${typed(0x8848)}/${raw('00011140')}/${DATAGRAM}`,
        `${typed(0x8847)}/${labels}/${raw('00000000')}/${FRAME}`,
        `${typed(0x8847)}/${labels}/${raw('b8599f000001 b8599f000002')}/Raw(bytes(x[12:]))`,
        `${V4}/GRE(proto=0x8847)/${labels}/${DATAGRAM}`,
        `${V4}/UDP(sport=50000,dport=6635)/${labels}/${DATAGRAM}`,
        `${V4.replace('IP(', 'IP(proto=137,')}/${labels}/${DATAGRAM}`,
        `${typed(0x8926)}/${raw('92348567')}/Raw(bytes(x[12:]))`,
        `${typed(0x8926)}/${raw('4001 0002')}/Raw(bytes(x[16:]))`,
      ]);
      const FIELDS = {
        'mpls.label': (it) => (it.outerMpls ?? it.outer2Mpls)?.label,
        'mpls.exp': (it) => (it.outerMpls ?? it.outer2Mpls)?.trafficClass,
        'mpls.ttl': (it) => (it.outerMpls ?? it.outer2Mpls)?.timeToLive,
        'vntag.dir': (it) => it.outerVnTag?.isFromBridge,
        'vntag.ptr': (it) => it.outerVnTag?.isPointer,
        'vntag.dst': (it) => it.outerVnTag?.destination,
        'vntag.looped': (it) => it.outerVnTag?.isLooped,
        'vntag.src': (it) => it.outerVnTag?.source,
      };
      const theirs = await tshark(writeCapture(frames, 'ethernet'), Object.keys(FIELDS));
      const ours = frames.map((frame) => parseRoce(frame));
      expect(ours.map((it) => Object.values(FIELDS).map((get) => Number(get(it))))).toEqual(
        theirs.map((frame) =>
          Object.keys(FIELDS).map((name) =>
            Number({ True: 1, False: 0 }[frame[name]] ?? frame[name]),
          ),
        ),
      );
      for (const packet of ours)
        expect([packet.icrc.valid, packet.problem]).toEqual([true, undefined]);
    },
  );
});
