import { applyFault, Fabric, fatTree } from '@ibkit/fabric';
import { expect, test } from 'vitest';
import { limitMtu, subnet } from './rig.ts';

const BYTES = { 3: 1024, 4: 2048, 5: 4096 };
const HOSTS = [0, 1, 2, 5, 6, 7].map((i) => `host-${i}`);

function unevenSubnet() {
  const fabric = new Fabric(fatTree(4, 2));
  limitMtu(fabric.findNode('host-5').port(1), 3);
  limitMtu(fabric.findNode('host-2').port(1), 4);
  const partitions = [
    { pKey: 0x7fff, full: ['host-1'] },
    { pKey: 5, full: ['host-2'], limited: ['host-5', 'host-6'] },
  ];
  return subnet({ lmc: 1, partitions, slToVl: [0, 1, 15] }, fabric);
}

test('`path` gives what a PathRecord query from the source gets', () => {
  const { fabric, manager, client, lid, run } = unevenSubnet();
  const dlids = [...HOSTS.map((name, i) => lid(name) + (i % 2)), lid('spine-1'), 999];
  applyFault(fabric, { kind: 'pullCable', node: 'host-7', port: 1 });
  run();
  const answers = new Set();
  for (const from of HOSTS.slice(0, -1)) {
    for (const dlid of dlids) {
      for (const more of [{}, { pKey: 0x8005 }, { pKey: 9 }, { sl: 1 }, { sl: 2 }]) {
        const query = { slid: lid(from), dlid, ...more };
        const [record] = client(from).query('pathRecord', { ...query, reversible: true });
        const expected = record && { sl: record.sl, mtu: BYTES[record.mtu], pKey: record.pKey };
        expect(manager.path(query), JSON.stringify(query)).toEqual(expected);
        answers.add(JSON.stringify(expected));
      }
    }
  }
  expect(answers.size).toBeGreaterThan(10);
});

test('`path` sends nothing, and refuses a query that it cannot read', () => {
  const { fabric, manager, lid, run } = unevenSubnet();
  const before = [fabric.packetHops, fabric.clock.now];
  const ends = { slid: lid('host-5'), dlid: lid('host-2') };
  expect(manager.path(ends)).toEqual({ sl: 0, mtu: 1024, pKey: 5 });
  run();
  expect([fabric.packetHops, fabric.clock.now]).toEqual(before);
  expect(() => manager.path({ ...ends, pkey: 5 })).toThrow('the nearest is "pKey"');
  expect(() => manager.path({ ...ends, sl: 16 })).toThrow('sl must be');
});
