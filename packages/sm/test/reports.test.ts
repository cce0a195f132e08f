import { applyFault } from '@ibkit/fabric';
import { Method } from '@ibkit/mad';
import { formatGid } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { madsFrom, subnet, told } from './rig.ts';

const MGID = 'ff12:401b:ffff::1';
const hex = (bytes) => Buffer.from(bytes).toString('hex');
const isReport = ({ method }) => method === Method.report;

test('traps 64 to 67 reach a subscriber with the bytes of IBA 14.2.5.1', () => {
  const { fabric, manager, client, port, gid, run } = subnet();
  client('host-3').subscribe();
  const arriving = madsFrom(port('host-3').peer);
  client('host-5').join(MGID);
  client('host-5').leave(MGID);
  applyFault(fabric, { kind: 'pullCable', node: 'host-6', port: 1, forNs: 1e6 });
  run();
  const notices = arriving.filter(isReport).map(({ bytes }) => hex(bytes.subarray(56, 136)));
  // Generic and of subnet management; from a class manager; the number; LID 1; no toggle or count.
  const notice = (number, about) =>
    `83000004${number}00010000${'00'.repeat(6)}${about}${'00'.repeat(32)}${hex(gid('host-0'))}`;
  const [group, host] = ['ff12401bffff00000000000000000001', hex(gid('host-6'))];
  expect(notices.filter((bytes) => bytes.startsWith('83'))).toEqual([
    notice('0042', group),
    notice('0043', group),
    notice('0041', host),
    notice('0040', host),
  ]);
  expect(manager.traps.map(({ notice }) => notice.trapNumber)).toEqual([66, 67, 128, 65, 128, 64]);
});

test("a node's trap is passed on with its GID, to those who asked for it", () => {
  const { fabric, client, lid, gid, run } = subnet();
  const heard = [];
  const subscriptions = [
    client('host-3').subscribe({ trapNumber: 128 }, (notice) => heard.push(notice)),
    client('host-3').subscribe({ issuerLid: lid('leaf-3') }),
    client('host-0').subscribe({ issuerLid: lid('leaf-2') }),
    client('leaf-1').subscribe({ trapNumber: 65 }),
  ];
  for (const node of ['host-4', 'host-7']) applyFault(fabric, { kind: 'pullCable', node, port: 1 });
  run();
  expect(subscriptions.map(({ notices }) => told(notices))).toEqual([
    ['128', '128'],
    ['128'],
    ['128'],
    ['host-4', 'host-7'].map((name) => `65 ${formatGid(gid(name))}`),
  ]);
  expect(heard.map(({ issuerGid }) => issuerGid)).toEqual([gid('leaf-2'), gid('leaf-3')]);
});

test('a group goes with its last full member', () => {
  const { fabric, client, gid, run } = subnet();
  client('host-5').join(MGID);
  client('host-2').join(MGID, { joinState: 2 });
  const { notices } = client('host-3').subscribe({ issuerLid: 1 });
  applyFault(fabric, { kind: 'powerOff', node: 'host-5' });
  run();
  expect(told(notices)).toEqual([`65 ${formatGid(gid('host-5'))}`, `67 ${MGID}`]);
  expect(client('leaf-1').get('multicastForwardingTable', []).portMasks[1]).toBe(0);
});

test.for([Method.report, Method.reportResponse])(
  'a report is sent until answered, and heard once: method %d lost',
  (method) => {
    const { fabric, manager, client, run } = subnet();
    const { notices } = client('host-3').subscribe();
    const sent = madsFrom(manager.port);
    const node = method === Method.report ? 'host-0' : 'host-3';
    applyFault(fabric, { kind: 'drop', node, match: { method }, count: 5 });
    client('host-5').join(MGID);
    run();
    expect([told(notices), sent.filter(isReport).length]).toEqual([[`66 ${MGID}`], 6]);
  },
);

test('subscriptions are listed, and end when the last equal one is cancelled', () => {
  const { manager, client, gid, run } = subnet();
  const host = client('host-3');
  const [first, second] = [host.subscribe({ trapNumber: 66 }), host.subscribe({ trapNumber: 66 })];
  first.cancel();
  expect(host.query('informInfoRecord', { subscriberGid: gid('host-3') })).toMatchObject([
    { informInfo: { trapNumber: 66, qpn: 1 } },
  ]);
  host.join(MGID);
  second.cancel();
  const sent = madsFrom(manager.port);
  host.join('::');
  run();
  expect([first.notices.length, second.notices.length, sent.filter(isReport)]).toEqual([0, 1, []]);
  expect(host.query('informInfoRecord')).toEqual([]);
  expect(() => host.subscribe({ issuerLid: 99 })).toThrow('invalid request');
});

test('security traps go only to trusted subscribers, and none crosses a partition', () => {
  const partitions = [{ pKey: 0x7fff, full: ['host-1', 'host-2'] }];
  const { fabric, client, lid, run } = subnet({ mKey: 7n, mKeyProtection: 2, partitions });
  const ordinary = client('host-1', { smKey: 0n, retries: 0 });
  expect(() => ordinary.subscribe({ trapNumber: 256 })).toThrow('invalid request');
  const all = [ordinary, client('host-2'), client('host-3')].map((each) => each.subscribe());
  expect(() => ordinary.get('nodeInfo', lid('host-6'))).toThrow('no response');
  applyFault(fabric, { kind: 'powerOff', node: 'host-7' });
  run();
  expect(all.map(({ notices }) => notices.map(({ trapNumber }) => trapNumber))).toEqual([
    [128, 65],
    [256, 128, 65],
    [],
  ]);
});

test('listeners hear each trap and sweep until they are ended', () => {
  const { fabric, manager, run } = subnet();
  const [traps, sweeps] = [[], []];
  const ends = [manager.onTrap((t) => traps.push(t)), manager.onSweep((s) => sweeps.push(s))];
  applyFault(fabric, { kind: 'pullCable', node: 'host-6', port: 1 });
  run();
  expect([traps, sweeps]).toEqual([manager.traps, manager.sweeps.slice(1)]);
  for (const end of ends) end();
  applyFault(fabric, { kind: 'plugCable', node: 'host-6', port: 1 });
  run();
  expect([traps.length, manager.trapCount, sweeps.length, manager.sweepCount]).toEqual([
    2, 4, 1, 3,
  ]);
});
