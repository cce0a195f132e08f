import { applyFault, Fabric, fatTree } from '@ibkit/fabric';
import { formatGid, parseGid } from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { arrivals, build, parse, sendData, subnet } from './rig.ts';

const MGID = 'ff12:401b:ffff::1';

function hearers({ fabric, port, run }, sender, { mlid, mgid }) {
  const arrived = arrivals(fabric);
  sendData(port(sender), mlid, { dgid: mgid });
  run();
  return arrived.sort();
}

test('a packet reaches each receiving member once, from the moment its join returns', () => {
  const rig = subnet({}, new Fabric(fatTree(4, 3)));
  const group = rig.client('host-1').join(MGID, { qKey: 0xb1b });
  expect(group).toMatchObject({
    mlid: 0xc001,
    qKey: 0xb1b,
    mtu: 5,
    scope: 2,
    joinState: 1,
    portGid: rig.gid('host-1'),
  });
  for (const host of [0, 6, 15]) expect(rig.client(`host-${host}`).join(MGID).qKey).toBe(0xb1b);
  rig.client('host-9').join(MGID, { joinState: 4 });
  expect(hearers(rig, 'host-1', group)).toEqual(['host-0', 'host-15', 'host-6']);
  expect(hearers(rig, 'host-9', group)).toEqual(['host-0', 'host-1', 'host-15', 'host-6']);
  rig.client('host-6').leave(MGID);
  expect(hearers(rig, 'host-1', group)).toEqual(['host-0', 'host-15']);
  expect(rig.client('host-0').pathTo(MGID)).toMatchObject({ dlid: 0xc001, mtu: 5, pKey: 0xffff });
});

test('trees use ports past 15 and groups past the first block, and are rebuilt after a fault', () => {
  const rig = subnet({}, new Fabric(fatTree(20, 2)));
  const groups = Array.from({ length: 34 }, () => rig.client('host-2').join('::'));
  const group = groups[32];
  expect([group.mlid, formatGid(group.mgid)]).toEqual([0xc021, 'ff12:a01b:fe80::21']);
  rig.client('host-199').join(group.mgid);
  for (const spine of [0, 1]) {
    expect(hearers(rig, 'host-2', group)).toEqual(['host-199']);
    applyFault(rig.fabric, { kind: 'powerOff', node: `spine-${spine}` });
    applyFault(rig.fabric, { kind: 'powerOff', node: 'leaf-19', forNs: 1e3 });
    rig.run();
  }
  expect(hearers(rig, 'host-199', group)).toEqual(['host-2']);
});

test('on any fabric, a group is exactly its members', () => {
  const picks = (maxLength, minLength = 0) =>
    fc.array(fc.nat(), { minLength, maxLength, size: 'max' });
  fc.assert(
    fc.property(picks(8), picks(12), picks(8, 2), fc.nat(), (parents, extra, hosts, chosen) => {
      const count = parents.length + 1;
      const tree = parents.map((parent, s) => [s + 1, parent % (s + 1)]);
      const more = extra.map((pick) => [pick % count, Math.floor(pick / count) % count]);
      const rig = subnet(
        {},
        build(
          count,
          [...tree, ...more],
          hosts.map((pick) => pick % count),
        ),
      );
      const members = hosts.map((_, h) => `h${h}`).filter((_, h) => h === 1 || (chosen >> h) & 1);
      const [group] = members.map((name) => rig.client(name).join(MGID));
      expect(hearers(rig, 'h1', group)).toEqual(members.filter((name) => name !== 'h1'));
    }),
    { numRuns: 30 },
  );
});

test('only a trusted query lists members, and join states add up', () => {
  const { client, gid } = subnet();
  client('host-1').join(MGID);
  client('host-2').join(MGID, { joinState: 2 });
  expect(client('host-2').join(MGID, { joinState: 4 }).joinState).toBe(6);
  client('host-2').leave(MGID, 2);
  client('host-1').join(MGID, { portGid: gid('host-5') });
  const list = (smKey) =>
    client('host-3', { smKey })
      .query('mcMemberRecord', { mgid: parseGid(MGID) })
      .map(({ portGid, joinState, proxyJoin }) => [portGid, joinState, proxyJoin]);
  expect(list(1n)).toEqual([
    [gid('host-1'), 1, false],
    [gid('host-2'), 4, false],
    [gid('host-5'), 1, true],
  ]);
  expect(list(0n)).toEqual([[new Uint8Array(16), 0, false]]);
});

test('joins and leaves that cannot be are refused, and leave no group behind', () => {
  const net =
    'Switch 4 "s"\n[1] "a"[1] 4xEDR\n[2] "b"[1] 4xQDR\nCa 1 "a"\n[1] "s"[1] 4xEDR\nCa 1 "b"\n[1] "s"[2] 4xQDR\n';
  const { client } = subnet({}, new Fabric(parse(net)));
  const [a, b] = [client('a'), client('b')];
  // 40 Gb/s, which every host can do, unless more is asked for.
  expect([a.join(MGID).rate, a.join('ff12::2', { rate: 16 }).rate]).toEqual([7, 16]);
  const refused = [
    () => b.join('ff12::2'),
    () => b.join('ff12::3', { rate: 16 }),
    () => b.join('ff12::3', { joinState: 2 }),
    () => b.join('ff12::3', { pKey: 0x8001 }),
    () => b.join('fe80::3'),
    () => b.join('ff22::3'),
    () => b.join('ff12:a01b::3'),
    () => b.join(MGID, { qKey: 5 }),
    () => b.join(MGID, { mtu: 2 }),
    () => b.join(MGID, { joinState: 0 }),
    () => b.leave(MGID),
    () => a.leave(MGID, 3),
  ];
  for (const attempt of refused) expect(attempt).toThrow('invalid request');
  expect(a.query('mcMemberRecord')).toHaveLength(3);
});

test("IPoIB's broadcast group is there before its first member, and after its last", () => {
  const rig = subnet();
  const broadcast = 'ff12:401b:ffff::ffff:ffff';
  const [group] = ['host-1', 'host-6'].map((name) =>
    rig.client(name).join(broadcast, { joinState: 2 }),
  );
  expect(group).toMatchObject({ mlid: 0xc000, qKey: 0xb1b, mtu: 4, rate: 3 });
  expect(hearers(rig, 'host-1', group)).toEqual(['host-6']);
  for (const name of ['host-1', 'host-6']) rig.client(name).leave(broadcast, 2);
  expect([rig.client('host-1').queryOne('mcMemberRecord').mlid, rig.manager.traps]).toEqual([
    0xc000,
    [],
  ]);
});

test('a new IPoIB group must be like its broadcast group, and `join` makes it so', () => {
  const client = subnet().client('host-1');
  expect(() => client.join(MGID, { qKey: 5 })).toThrow('invalid request');
  expect(() => client.join('ff15:601b:ffff::1')).toThrow('invalid request');
  client.join('ff15:401b:ffff::ffff:ffff', { qKey: 7, sl: 2 });
  expect([client.join(MGID), client.join('ff15:601b:ffff::1')]).toMatchObject([
    { qKey: 0xb1b, sl: 0 },
    { qKey: 7, sl: 2 },
  ]);
});
