import { applyFault, Fabric, fatTree } from '@ibkit/fabric';
import { ManagementClient, ManagementError } from '@ibkit/sm';
import { expect, test } from 'vitest';
import { firstHost, sendData, subnet } from './rig.ts';

test('directed routes work before there is a subnet manager, and the administrator does not', () => {
  const client = new ManagementClient(firstHost(new Fabric(fatTree(4, 2))));
  const names = [[], [1], [1, 3], [1, 3, 4, 2]].map(
    (route) => client.get('nodeDescription', route).description,
  );
  expect(names).toEqual(['host-0', 'leaf-0', 'spine-0', 'host-7']);
  expect(() => client.query('nodeRecord')).toThrow('no subnet manager has set this port up');
});

test('a call runs the clock no further than its answer', () => {
  const { fabric, client, lid } = subnet();
  const startNs = fabric.clock.now;
  fabric.clock.after(1e9, () => {});
  expect(client('host-1').get('portInfo', lid('leaf-3'), { modifier: 2 }).portState).toBe('active');
  expect(fabric.clock.now - startNs).toBeLessThan(3000);
});

test('a Set changes only what it is given', () => {
  const { manager, client, lid, port, run } = subnet();
  const host = client('host-1');
  const before = host.get('portInfo', lid('leaf-3'), { modifier: 1 });
  expect(host.set('portInfo', lid('leaf-3'), { hoqLife: 9 }, { modifier: 1 })).toEqual({
    ...before,
    hoqLife: 9,
  });
  host.set('portInfo', lid('leaf-3'), { portPhysicalState: 'disabled' }, { modifier: 1 });
  run();
  expect([port('host-6').state, manager.sweeps[1].changes.nodesLost.length]).toEqual(['down', 1]);
});

test('counters are read and reset', () => {
  const { client, lid, port, run } = subnet();
  const leaf = client('leaf-3');
  leaf.resetCounters(lid('leaf-3'), 2);
  for (let i = 0; i < 3; i++) sendData(port('host-2'), lid('host-7'), { size: 100 });
  run();
  // Each has 28 bytes of headers and 4 of ICRC, which makes 33 words.
  expect(client('host-1').counters(lid('leaf-3'), 2)).toMatchObject({
    portXmitPkts: 3,
    portXmitData: 99,
    portRcvPkts: 0,
  });
  expect(leaf.extendedCounters(lid('leaf-3'), 2)).toMatchObject({
    portXmitPkts: 3n,
    portXmitData: 99n,
  });
});

test('a lost request is sent again; a refusal and a silence are errors that say what was asked', () => {
  const { fabric, client, lid } = subnet();
  const host = client('host-1');
  applyFault(fabric, { kind: 'drop', node: 'host-1', count: 3 });
  expect(host.get('nodeInfo', lid('spine-0')).numPorts).toBe(4);
  const refusal = new ManagementError(
    'SubnGet(SwitchInfo) to LID 1 was refused: unsupported attribute for this method (status 0xc)',
    0xc,
  );
  expect(() => host.get('switchInfo', 1)).toThrow(refusal);
  expect(() => host.get('nodeInfo', [1, 9])).toThrow(
    'SubnGet(NodeInfo) to directed route 0,1,9 got no response in 4 tries of 100 ms',
  );
  expect(() => host.queryOne('nodeRecord')).toThrow(
    'SubnAdmGet(NodeRecord) to LID 1 was refused: too many records (status 0x400)',
  );
});

test("a listener can ask questions, also on the manager's own port and in mid-sweep", () => {
  const { fabric, manager, client } = subnet();
  const [host, names] = [client('host-0'), []];
  host.subscribe({ trapNumber: 128 }, ({ issuerLid }) => {
    for (let i = 0; i < 100; i++) names[i] = host.get('nodeDescription', issuerLid).description;
  });
  applyFault(fabric, { kind: 'pullCable', node: 'host-7', port: 1 });
  fabric.clock.run({ forNs: 1e6 });
  expect([new Set(names), manager.sweeps[1].problems]).toEqual([new Set(['leaf-3']), []]);
});

test('mistakes are named before anything is sent', () => {
  const { fabric, client } = subnet();
  const [host, hops] = [client('host-1'), fabric.packetHops];
  expect(() => host.get('portinfo', 1)).toThrow(
    'portinfo is not an attribute; there are nodeDescription,',
  );
  expect(() => host.get('portInfo', 0)).toThrow(
    'a LID must be a whole number from 1 to 49151, not 0',
  );
  expect(() => host.get('portInfo', [0, 1])).toThrow('a port on a directed route must be');
  expect(() => host.set('portInfo', 1, { hoq: 1 })).toThrow('a portInfo has no field hoq');
  expect(() => host.set('portInfo', 1, { hoqLife: 32 })).toThrow(
    'portInfo.hoqLife: 32 does not fit',
  );
  expect(() => host.query('nodeRecord', { nodeInfo: { guid: 1n } })).toThrow(
    'has no field nodeInfo.guid',
  );
  for (const [mistake, nearest] of [
    [() => client('host-1', { timeout: 5 }), '"timeoutNs"'],
    [() => host.get('portInfo', 1, { modifer: 1 }), '"modifier"'],
    [() => host.set('portInfo', 1, {}, { mkey: 1n }), '"mKey"'],
    [() => host.subscribe({ trap: 128 }), '"trapNumber"'],
    [() => host.pathTo(1, { pkey: 5 }), 'pKey'],
    [() => host.join('ff12::1', { qkey: 5 }), 'qKey'],
    [() => host.register({ serviceID: 1n }), 'serviceId'],
    [() => host.queryOne('nodeRecord', { nodeInfo: { nodeGUID: 1n } }), 'nodeInfo.nodeGuid'],
  ]) {
    expect(mistake).toThrow(`the nearest is ${nearest}`);
  }
  expect(() => host.query('nodeRecord', 5)).toThrow('expected an object');
  expect(() => host.query('nodeRecord', { nodeInfo: 5 })).toThrow('expected an object');
  expect(() => new ManagementClient(undefined)).toThrow('a management client needs a port');
  expect(() => new ManagementClient(fabric.findNode('leaf-0').port(1))).toThrow('runs on port 0');
  expect(fabric.packetHops).toBe(hops);
});
