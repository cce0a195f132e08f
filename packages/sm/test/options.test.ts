import { applyFault, Fabric, fatTree } from '@ibkit/fabric';
import { SubnetManager } from '@ibkit/sm';
import { expect, test } from 'vitest';
import { arrivals, firstHost, sendData, subnet } from './rig.ts';

test("with an LMC, a host's LIDs all arrive, by different spines", () => {
  const { fabric, manager, port, lid, run, client } = subnet({ lmc: 1 });
  expect(manager.sweeps[0]).toMatchObject({ lids: 14, problems: [] });
  expect([lid('host-7') % 2, port('host-7').lmc, port('leaf-0').lmc]).toEqual([0, 1, 0]);
  const { ports } = client('host-0').get('linearForwardingTable', lid('leaf-0'));
  expect([ports[lid('host-7')], ports[lid('host-7') + 1]].sort()).toEqual([3, 4]);
  const arrived = arrivals(fabric);
  for (const offset of [0, 1]) sendData(port('host-0'), lid('host-7') + offset);
  run();
  expect(arrived).toEqual(['host-7', 'host-7']);

  const paths = client('host-0').query('pathRecord', {
    sgid: client('host-0').pathTo(1).sgid,
    dgid: client('host-0').pathTo(lid('host-7')).dgid,
  });
  const offsets = paths.map(({ slid, dlid, preference }) =>
    [slid % 2, dlid % 2, preference].join(''),
  );
  expect(offsets).toEqual(['000', '110', '011', '101']);
});

test('LIDs can run out, and those of absent ports are then used again', () => {
  const fabric = new Fabric(fatTree(28, 2));
  const undo = applyFault(fabric, { kind: 'powerOff', node: 'leaf-27' });
  const { manager, run, lid } = subnet({ lmc: 7 }, fabric);
  // 49,151 LIDs hold 383 ranges of 128.
  expect(manager.sweeps[0]).toMatchObject({ lids: 378 + 41, problems: [] });
  applyFault(fabric, { kind: 'pullCable', node: 'host-9', port: 1 });
  undo();
  run();
  expect(manager.sweeps.at(-1).problems).toEqual(['there are no LIDs left for 8 ports']);
  expect(lid('host-378')).not.toBe(0);
});

test('with an M_Key, others are shut out and the manager is not', () => {
  const { fabric, manager, lid, run, client } = subnet({ mKey: 0xfeedn, mKeyProtection: 2 });
  const stranger = client('host-5', { retries: 0, smKey: 0n });
  expect(() => stranger.get('nodeInfo', lid('leaf-1'))).toThrow(
    'got no response in 1 try of 100 ms',
  );
  expect(manager.traps.map(({ notice }) => notice)).toMatchObject([
    { trapNumber: 256, issuerLid: lid('leaf-1'), details: { lid: lid('host-5') } },
  ]);
  expect(stranger.get('portInfo', lid('leaf-1'), { mKey: 0xfeedn }).mKey).toBe(0xfeedn);
  const shownTo = (asker) =>
    asker.queryOne('portInfoRecord', { endPortLid: lid('host-1') }).portInfo.mKey;
  expect([shownTo(stranger), shownTo(client('host-5'))]).toEqual([0n, 0xfeedn]);

  applyFault(fabric, { kind: 'powerOff', node: 'host-3', forNs: 1e6 });
  run();
  fabric.clock.run({ forNs: 10e9 });
  expect(manager.sweeps.at(-1)).toMatchObject({ activeLinks: 16, problems: [] });
  expect(manager.traps.map(({ notice }) => notice.trapNumber)).toEqual([256, 128, 65, 128, 64]);
});

const partitions = [
  { pKey: 0x7fff, limited: 'all' },
  { pKey: 0x10, full: ['host-1'], limited: ['host-2', 'host-3'] },
];

test('partitions reach the ports, and decide who may talk and who is seen', () => {
  const { fabric, manager, port, lid, run, client } = subnet({ partitions });
  const keys = [0, 1, 2, 4].map((host) => port(`host-${host}`).pKeys);
  expect(keys).toEqual([[0xffff], [0x7fff, 0x8010], [0x7fff, 0x10], [0x7fff]]);
  const two = client('host-2');
  expect(
    two
      .query('nodeRecord')
      .map(({ nodeDescription }) => nodeDescription.description)
      .sort(),
  ).toEqual(['host-0', 'host-1', 'host-2']);
  expect(two.pathTo(lid('host-1')).pKey).toBe(0x10);
  expect(() => two.pathTo(lid('host-3'))).toThrow('no records');

  const arrived = arrivals(fabric);
  sendData(port('host-1'), lid('host-2'), { pKey: 0x8010 });
  sendData(port('host-4'), lid('host-2'), { pKey: 0x8010 });
  run();
  expect(arrived).toEqual(['host-2']);
  expect(
    manager.traps.map(({ notice, issuer }) => [notice.trapNumber, issuer.description]),
  ).toEqual([[259, 'leaf-2']]);
});

test('switches can be left out of it, and a member that is not there is named', () => {
  const { fabric, manager, port, lid, run } = subnet({
    partitions: [{ pKey: 5, full: ['nobody', 0xabcn] }],
    switchesEnforcePartitions: false,
  });
  expect(manager.sweeps[0].problems).toEqual([
    'the partition member "nobody" is not in the subnet',
    'the partition member 0x0000000000000abc is not in the subnet',
  ]);
  const arrived = arrivals(fabric);
  sendData(port('host-4'), lid('host-2'), { pKey: 0x8005 });
  run();
  expect(arrived).toEqual(['host-2']);
});

test('service levels get their lanes, and lanes their shares of a link', () => {
  const vlArbitration = {
    low: [
      { vl: 1, weight: 192 },
      { vl: 2, weight: 64 },
      { vl: 0, weight: 4 },
    ],
  };
  const { fabric, manager, port, lid, run, client } = subnet({
    slToVl: [0, 2, 1, 15],
    vlArbitration,
  });
  expect(manager.sweeps[0].problems).toEqual([]);
  expect(
    client('host-1').query('pathRecord', { slid: lid('host-1'), dlid: lid('host-2'), sl: 3 }),
  ).toEqual([]);
  const lanes = [];
  port('host-1').peer.tap((packet, _, sender) => sender.number === 2 && lanes.push(packet[0] >> 4));
  for (let i = 0; i < 400; i++) {
    sendData(port('host-0'), lid('host-1'), { sl: 1, size: 990 });
    sendData(port('host-6'), lid('host-1'), { sl: 2, size: 990 });
  }
  arrivals(fabric);
  run();
  const share = lanes.slice(64, 384).filter((vl) => vl === 1).length / 320;
  expect(share).toBeCloseTo(0.75, 2);
});

test('a lane that links lack, and one that the administrator needs and never gets, are named', () => {
  const { manager } = subnet({ slToVl: [0, 9], vlArbitration: { low: [{ vl: 1, weight: 1 }] } });
  expect(manager.sweeps[0].problems).toEqual([
    'some links have no lane 9, and use lane 1 for it',
    'vlArbitration gives no turn to lane 0, which SL 0 and the SA use',
  ]);
});

test.for([
  [undefined, [16, 18, 18]],
  [10, [10, 10, 18]],
  ['unlimited', [31, 31, 31]],
])('headOfQueueLife %s', ([headOfQueueLife, expected]) => {
  const client = subnet({ headOfQueueLife }).client('leaf-1');
  const lives = [1, 3].map((modifier) => client.get('portInfo', [], { modifier }).hoqLife);
  expect([...lives, client.get('switchInfo', []).lifeTimeValue]).toEqual(expected);
});

test.for([
  [{ lmc: 8 }, 'lmc must be a whole number from 0 to 7, not 8'],
  [{ mKey: 5 }, 'mKey must be a bigint that fits 64 bits, not 5'],
  [{ routing: 'minhop' }, 'routing must be a function'],
  [{ headOfQueueLife: 20 }, 'headOfQueueLife must be'],
  [{ partitions: [{ pKey: 0x8000 }] }, 'partitions[0].pKey: 0x8000 is no partition'],
  [{ partitions: [{ pKey: 1, full: 'host-1' }] }, 'members must be "all" or a list'],
  [{ LMC: 1 }, 'SubnetManager: there is no key "LMC"; the nearest is "lmc"'],
  [{ partitions: [{ pKey: 1, ful: 'all' }] }, 'partitions[0]: there is no key "ful"'],
  [{ partitions: { pKey: 1 } }, 'partitions must be a list'],
  [{ vlArbitration: { hihg: [] } }, 'the nearest is "high"'],
  [{ vlArbitration: { low: [{ vl: 0, weight: 1, sl: 2 }] } }, 'low[0]: there is no key "sl"'],
  [{ switchesEnforcePartitions: 'no' }, 'must be true or false'],
  [{ slToVl: [0, 16] }, 'slToVl[1] must be'],
  [{ vlArbitration: { high: [{ vl: 0, weight: 256 }] } }, 'vlArbitration.high[0].weight must be'],
])('%o is refused', ([options, message]) => {
  expect(() => new SubnetManager(firstHost(new Fabric(fatTree(4, 2))), options)).toThrow(message);
});
