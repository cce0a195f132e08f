// Frames come from Scapy with wrong checksums, and tshark judges what the adapter makes of them.
import { mlx5 } from '@ibkit/prm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasScapy, hasTshark, hex, scapy, tsharkTrees, writeCapture } from '#oracle';
import { codeOf, rig } from './rig.ts';

const ALL = { l3Checksum: true, l4Checksum: true, innerL3Checksum: true, innerL4Checksum: true };

function rawRig() {
  const frames = [];
  const hosts = rig({
    size: 8,
    queuePair: { type: 'rawPacket', sink: (frame) => frames.push(frame) },
  });
  const { qp, domain } = hosts.a;
  /** Returns the status, then the frames that left. */
  const send = (frame, offloads) => {
    const local = domain.registerMemory(frame.slice(18));
    qp.postSend({ operation: 'send', inline: frame.slice(0, 18), local, offloads });
    return [hosts.finish()[0][0], ...frames.splice(0)];
  };
  return { ...hosts, frames, send };
}

const ETHER = "Ether(src='02:00:00:00:00:01',dst='02:00:00:00:00:02')";
const ip = (more = '') => `IP(src='10.0.0.1',dst='10.0.0.2',id=0xffff,chksum=1${more})`;
const IPV6 = "IPv6(src='fd00::1',dst='fd00::2')";
const TCP =
  "TCP(sport=50000,dport=50001,seq=0xfffffc00,flags='FPAC',options=[('NOP',None)]*4,chksum=1)";
const udp = (port) => `UDP(sport=50000,dport=${port},chksum=1)`;
const VXLAN = `${udp(4789)}/Raw(bytes.fromhex('0800000000000100'))/${ETHER}`;
const GENEVE = `${udp(6081)}/Raw(bytes.fromhex('010065580000010001020300'))/${ETHER}`;
const PAYLOAD = 'Raw(bytes(i % 251 for i in range(2501)))';

/** Each with the checksums that it has, outermost first. */
const STACKS = [
  [`${ip()}/${TCP}`, 'ip tcp'],
  [`Dot1Q(vlan=5)/${ip(',options=[IPOption_Router_Alert()]')}/${TCP}`, 'ip tcp'],
  [`${IPV6}/IPv6ExtHdrDestOpt()/${TCP}`, 'tcp'],
  [`${ip()}/${VXLAN}/${ip()}/${TCP}`, 'ip udp ip tcp'],
  [`${IPV6}/${GENEVE}/${IPV6}/${TCP}`, 'udp tcp'],
  [`${ip()}/GRE(key_present=1,key=7)/${ip()}/${TCP}`, 'ip ip tcp'],
  [`${ip()}/${IPV6}/${TCP}`, 'ip tcp'],
  [`${ip()}/${udp(50001)}`, 'ip udp'],
  [`${IPV6}/${VXLAN}/${ip()}/${udp(50001)}`, 'udp ip udp'],
];

describe.skipIf(!hasTshark() || !hasScapy())('by tshark', () => {
  let built = null;
  const frames = () => {
    built ??= scapy(`[${STACKS.map(([stack]) => `${ETHER}/${stack}/${PAYLOAD}`)}][x]`, [
      ...STACKS.keys(),
    ]);
    return built;
  };
  const checking = ['ip', 'tcp', 'udp'].flatMap((name) => ['-o', `${name}.check_checksum:TRUE`]);
  const judge = (sent) => tsharkTrees(writeCapture(sent, 'ethernet'), checking);
  const values = (tree, name) =>
    tree.filter((field) => field.name === name).map(({ value }) => value);
  /** The checksums that are good, with a dash for each of the others. */
  const good = (tree) =>
    tree
      .filter(({ name }) => name.endsWith('.checksum.status'))
      .map(({ name, value }) => (value === '1' ? name.split('.')[0] : '-'))
      .join(' ');

  test('each flag puts its own checksum right, and no other', async () => {
    const { send } = rawRig();
    const singly = [{}, ...Object.keys(ALL).map((flag) => ({ [flag]: true }))];
    const sent = [
      ...frames().map((frame) => send(frame, ALL)[1]),
      ...singly.map((offloads) => send(frames()[3], offloads)[1]),
    ];
    expect((await judge(sent)).map(good)).toEqual([
      ...STACKS.map(([, checksums]) => checksums),
      '- - - -',
      'ip - - -',
      '- udp - -',
      '- - ip -',
      '- - - tcp',
    ]);
    expect(sent[STACKS.length]).toEqual(frames()[3]);
  }, 60_000);

  test('TCP is cut by mss, inside tunnels too', async () => {
    const { send } = rawRig();
    const stacks = STACKS.filter(([, checksums]) => checksums.endsWith('tcp'));
    const trees = await judge(
      stacks.flatMap((_, i) => send(frames()[i], { ...ALL, mss: 1000 }).slice(1)),
    );
    const payload = Buffer.from(Array.from({ length: 2501 }, (_, i) => i % 251)).toString('hex');
    expect(trees).toHaveLength(3 * stacks.length);
    for (const [i, [, checksums]] of stacks.entries()) {
      const three = trees.slice(3 * i, 3 * i + 3);
      const column = (name) => three.map((tree) => values(tree, name).at(-1));
      expect(three.map(good)).toEqual(Array(3).fill(checksums));
      expect(column('tcp.len')).toEqual(['1000', '1000', '501']);
      expect(column('tcp.seq_raw').map(Number)).toEqual([0xfffffc00, 0xffffffe8, 976]);
      // CWR only on the first, FIN and PSH only on the last.
      expect(column('tcp.flags').map(Number)).toEqual([0x90, 0x10, 0x19]);
      expect(column('tcp.payload').join('').replaceAll(':', '')).toBe(payload);
      if (checksums.startsWith('ip')) expect(column('ip.id').map(Number)).toEqual([0xffff, 0, 1]);
      expect(
        three.flat().filter(({ name }) => /malformed|bad_length|length\.bad|bogus/.test(name)),
      ).toEqual([]);
    }
  }, 60_000);
});

// An IPv4 header whose checksum is 0xb861, then UDP.
const FRAME = Uint8Array.of(
  ...hex(
    '020000000002 020000000001 0800 45000073 00004000 40110000 c0a80001 c0a800c7'.replaceAll(
      ' ',
      '',
    ),
  ),
  ...new Uint8Array(95),
);

test('a Shomron WQE written by hand sends its 18 inline bytes, then the rest', () => {
  const { fabric, a, frames } = rawRig();
  const rest = a.domain.registerMemory(FRAME.slice(18));
  const head = Buffer.from(FRAME);
  const { entries, record } = a.qp.rings.send;
  const [inlineHeaders2, inlineHeaders3, inlineHeaders4, inlineHeaders5] = [2, 6, 10, 14].map(
    (at) => head.readUInt32BE(at),
  );
  const headers = {
    inlineHeaders1: head.readUInt16BE(0),
    inlineHeaders2,
    inlineHeaders3,
    inlineHeaders4,
    inlineHeaders5,
  };
  mlx5.ShomronControlSegment.encode(
    { opcode: 0x0a, ds: 4, qpn: a.qp.qpn, ce: 2, cs13: 1, inlineHeadersSize: 18, ...headers },
    entries,
  );
  mlx5.DataSegment.encode(
    { byteCount: rest.length, lkey: rest.key, address: rest.address },
    entries,
    48,
  );
  record[7] = 1;
  a.qp.ringDoorbell(entries);
  fabric.clock.run();
  expect(frames).toEqual([FRAME.with(24, 0xb8).with(25, 0x61)]);
  expect(a.qp.sendCq.ring.entries[63]).toBe(0);
});

test.for([
  ['segmenting what is not TCP', FRAME, { mss: 10 }, 'localQpOperation'],
  ['less than an Ethernet header', FRAME.slice(0, 13), {}, 'localLength'],
  ['more than a jumbo frame', new Uint8Array(10_001), {}, 'localLength'],
])('%s sends nothing', ([, frame, offloads, status]) => {
  expect(rawRig().send(frame, offloads)).toEqual([status]);
});

test('Arbel has no raw packet queue pairs', () => {
  expect(codeOf(() => rig({ family: 'arbel', queuePair: { type: 'rawPacket' } }))).toBe(
    'EOPNOTSUPP',
  );
});

test('a damaged or cut frame goes out whole, or fails with a completion', () => {
  const tunnel = Uint8Array.of(
    ...FRAME.slice(0, 34),
    ...hex('138812b5005f00000800000000000100'),
    ...FRAME.with(23, 6).with(46, 0x50),
  );
  const byte = fc.oneof(
    fc.nat(255),
    fc.constantFrom(0, 4, 6, 17, 41, 47, 0x81, 0x86, 0xdd, 0x4f, 0xf0),
  );
  const damage = fc.array(
    fc.tuple(fc.oneof(fc.nat(100), fc.constantFrom(12, 13, 14, 23, 73)), byte),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(
      damage,
      fc.integer({ min: 14, max: tunnel.length }),
      fc.nat(1),
      (changes, length, segments) => {
        const frame = changes
          .reduce((bytes, [at, value]) => bytes.with(at, value), tunnel)
          .slice(0, length);
        const [status, ...sent] = rawRig().send(frame, { ...ALL, mss: segments * 1000 });
        if (status === 'success') expect(sent.map((each) => each.length)).toEqual([length]);
        else expect([status, segments, sent]).toEqual(['localQpOperation', 1, []]);
      },
    ),
    { numRuns: 1000 },
  );
}, 60_000);
