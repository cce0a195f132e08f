import { applyFault, Fabric, fatTree } from '@ibkit/fabric';
import { LidRoutedSmp, Method, SMP_DATA_OFFSET, SmpAttribute } from '@ibkit/mad';
import { SubnetManager } from '@ibkit/sm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { build, firstHost, madsFrom, parse, ring, subnet } from './rig.ts';
import { judgeRoutes } from './routes.ts';

const named = (list) => list.map(({ description }) => description);
const ends = ({ from, to }) => `${from.description}[${from.port}] ${to.description}[${to.port}]`;
const lids = ({ nodes }) => nodes.map(({ ports }) => ports[0].lid);
const isTableWrite = ({ attributeId }) => attributeId === SmpAttribute.linearForwardingTable;

test('a pulled cable: the traps are repressed and logged, and one sweep routes round it', () => {
  const { fabric, manager, run, lid, client } = subnet();
  const [before, sent, pulledNs] = [lids(fabric), madsFrom(manager.port), fabric.clock.now];
  applyFault(fabric, { kind: 'pullCable', node: 'leaf-0', port: 3 });
  expect(run()).toBe(true);

  const [trap] = manager.traps;
  expect(trap.issuer.description).toBe('leaf-0');
  expect(trap.notice).toMatchObject({ trapNumber: 128, details: { switchLid: lid('leaf-0') } });
  expect(trap.timeNs - pulledNs).toBeLessThan(2000);
  const repress = sent.find(({ method }) => method === Method.trapRepress);
  expect(LidRoutedSmp.get.data(repress.bytes)).toEqual(trap.bytes);

  expect(manager.sweeps).toHaveLength(2);
  expect(manager.sweeps[1]).toMatchObject({ cause: 'trap', activeLinks: 15, problems: [] });
  expect(manager.sweeps[1].changes.linksDown.map(ends)).toEqual(['leaf-0[3] spine-0[1]']);
  expect([judgeRoutes(fabric).creditLoop, lids(fabric)]).toEqual([false, before]);
  expect(client('host-0').get('switchInfo', lid('leaf-0')).portStateChange).toBe(false);

  // The far switch's trap was lost with the link. Its repeat is repressed too, and then all is quiet.
  fabric.clock.run({ forNs: 100e9 });
  expect(named(manager.traps.map(({ issuer }) => issuer))).toEqual(['leaf-0', 'spine-0']);
  expect(manager.sweeps.at(-1).routeBlocks).toBe(0);
});

test('a sweep that finds nothing new sets nothing', () => {
  const { manager, run } = subnet({ partitions: [], slToVl: [0, 1], vlArbitration: {} });
  const sent = madsFrom(manager.port);
  manager.sweep();
  run();
  expect(new Set(sent.map(({ method }) => method))).toEqual(new Set([Method.get]));
});

test("a host that leaves and comes back changes only its own LID's routes", () => {
  const { fabric, manager, run, lid, client } = subnet({}, new Fabric(fatTree(16, 2)));
  const tables = () => client('host-0').query('linearForwardingTableRecord');
  const [before, oldLid] = [tables(), lid('host-70')];
  const undo = applyFault(fabric, { kind: 'powerOff', node: 'host-70' });
  run();
  expect(named(manager.sweeps[1].changes.nodesLost)).toEqual(['host-70']);
  // One block of three, in each of 24 switches.
  expect(manager.sweeps[1].routeBlocks).toBe(24);
  undo();
  run();
  expect(named(manager.sweeps[2].changes.nodesFound)).toEqual(['host-70']);
  expect([lid('host-70'), manager.sweeps[2].routeBlocks]).toEqual([oldLid, 24]);
  expect(tables().map(({ lid }) => lid)).toEqual(before.map(({ lid }) => lid));
  expect(new Set(judgeRoutes(fabric).loads.values())).toEqual(new Set([120]));
});

test.for([1e3, 1e9])('a switch that is off for %d ns gets its LID and its routes back', (forNs) => {
  const { fabric, manager, run } = subnet();
  const before = lids(fabric);
  applyFault(fabric, { kind: 'powerOff', node: 'spine-1', forNs });
  run();
  expect(manager.sweeps.at(-1)).toMatchObject({ activeLinks: 16, problems: [] });
  expect(manager.sweeps.at(-1).changes.linksUp).toHaveLength(4);
  expect([lids(fabric), new Set(judgeRoutes(fabric).loads.values())]).toEqual([
    before,
    new Set([6]),
  ]);
});

test('whenever in a sweep a switch dies, the subnet is whole again within 10 ms', () => {
  let abandoned = 0;
  for (let afterNs = 100e3; afterNs < 190e3; afterNs += 3e3) {
    const { fabric, manager, run } = subnet({}, new Fabric(fatTree(4, 3)));
    applyFault(fabric, { kind: 'powerOff', node: 'core-0' });
    applyFault(fabric, { kind: 'powerOff', node: 'core-3', afterNs });
    run();
    expect(manager.sweeps.at(-1)).toMatchObject({ nodes: 34, activeLinks: 40, problems: [] });
    expect(fabric.clock.now).toBeLessThan(10e6);
    expect(manager.traps.filter(({ notice }) => notice.trapNumber === 65)).toHaveLength(2);
    expect(judgeRoutes(fabric).creditLoop).toBe(false);
    abandoned += manager.sweeps.filter((sweep) => sweep.abandoned).length;
  }
  expect(abandoned).toBeGreaterThan(0);
});

test('a change during bring-up, when no trap can be sent yet, is still noticed', () => {
  const causes = new Set();
  for (let afterNs = 0; afterNs < 40e3; afterNs += 1e3) {
    const fabric = new Fabric(fatTree(4, 2));
    applyFault(fabric, { kind: 'pullCable', node: 'leaf-2', port: 4, afterNs });
    const { sweeps } = subnet({}, fabric).manager;
    expect(sweeps.at(-1)).toMatchObject({ activeLinks: 15, problems: [] });
    expect(judgeRoutes(fabric).creditLoop).toBe(false);
    causes.add(sweeps[1]?.cause);
  }
  expect(causes).toContain('portStateChange');
});

test('a block that four tries could not confirm is written by the next sweep', () => {
  const fabric = new Fabric(fatTree(4, 2));
  const match = { attributeId: SmpAttribute.linearForwardingTable, method: Method.getResponse };
  applyFault(fabric, { kind: 'drop', node: 'leaf-3', port: 3, match, count: 4 });
  const { sweeps } = subnet({}, fabric).manager;
  expect(sweeps[0].problems[0]).toMatch(/^Set\(linearForwardingTable\) .* no response in 4 tries$/);
  expect(sweeps[1]).toMatchObject({
    cause: 'retry',
    routeBlocks: 1,
    activeLinks: 16,
    problems: [],
  });
});

test.for([
  ['its cable', { kind: 'pullCable', node: 'host-0', port: 1 }],
  ['its switch', { kind: 'powerOff', node: 'leaf-0' }],
  ['its own node', { kind: 'powerOff', node: 'host-0' }],
])('it comes back with %s, and has declared nobody gone', ([, fault]) => {
  const { fabric, manager } = subnet();
  const before = lids(fabric);
  applyFault(fabric, { ...fault, forNs: 1e9 });
  fabric.clock.run({ forNs: 1.2e9 });
  expect(manager.sweeps.at(-1)).toMatchObject({ activeLinks: 16, problems: [] });
  expect(fabric.links.flat().every(({ state }) => state === 'active')).toBe(true);
  expect(lids(fabric)).toEqual(before);
  expect(manager.traps.filter(({ notice }) => notice.trapNumber < 128)).toEqual([]);
});

test('between two adapters, where nothing sends a trap, it watches its own port', () => {
  const pair = new Fabric(parse('Ca 1 "a"\n[1] "b"[1]\nCa 1 "b"\n[1] "a"[1]\n'));
  const { manager } = subnet({}, pair);
  applyFault(pair, { kind: 'pullCable', node: 'a', port: 1, forNs: 250e6 });
  pair.clock.run({ forNs: 1e9 });
  expect(
    manager.sweeps.map(({ cause, activeLinks, problems }) => [cause, activeLinks, ...problems]),
  ).toEqual([
    ['requested', 1],
    ['ownLink', 0, "the subnet manager's own link is down"],
    ['ownLink', 1],
  ]);
});

test('a renamed node is read again', () => {
  const { fabric, manager, run, lid, client } = subnet();
  const nodeLid = lid('host-3');
  applyFault(fabric, { kind: 'rename', node: 'host-3', description: 'gpu-3' });
  run();
  expect(named(manager.sweeps[1].changes.nodesRenamed)).toEqual(['gpu-3']);
  const record = client('host-1').queryOne('nodeRecord', { lid: nodeLid });
  expect(record.nodeDescription.description).toBe('gpu-3');
});

test('while routes change, the switches at no moment hold a credit loop between them', () => {
  const fabric = ring(7);
  const undo = applyFault(fabric, { kind: 'pullCable', node: 's0', port: 1 });
  const { manager, run } = subnet({}, fabric);
  const { tables } = judgeRoutes(fabric);
  // Each response shows what a switch holds from then on.
  const loops = [];
  fabric.tap((packet, _, sender) => {
    const smp = LidRoutedSmp.decode(packet, 28);
    const isOwn = packet[28 + 6] === packet[28 + 7];
    if (!isTableWrite(smp) || smp.method !== Method.getResponse || !isOwn) return;
    tables.get(sender.node).set(packet.subarray(28 + SMP_DATA_OFFSET, 28 + SMP_DATA_OFFSET + 64));
    loops.push(judgeRoutes(fabric, tables).creditLoop);
  });
  undo();
  run();
  expect(manager.sweeps[1].routeBlocks).toBeGreaterThan(7);
  expect(loops).toEqual(Array(manager.sweeps[1].routeBlocks).fill(false));
});

test('after any faults, all that is still connected has routes, with no credit loop', () => {
  const picks = (maxLength, minLength = 0) =>
    fc.array(fc.nat(), { minLength, maxLength, size: 'max' });
  const fault = fc.record({
    pick: fc.nat(),
    isSwitch: fc.boolean(),
    afterNs: fc.nat(400e3),
    forNs: fc.option(fc.nat(300e3), { nil: undefined, freq: 2 }),
  });
  fc.assert(
    fc.property(
      picks(9, 2),
      picks(14),
      picks(8),
      fc.array(fault, { minLength: 1, maxLength: 4 }),
      (parents, extra, hosts, faults) => {
        const count = parents.length + 1;
        const tree = parents.map((parent, s) => [s + 1, parent % (s + 1)]);
        const more = extra.map((pick) => [pick % count, Math.floor(pick / count) % count]);
        const fabric = build(count, [...tree, ...more], [0, ...hosts.map((pick) => pick % count)]);
        const { manager } = subnet({}, fabric);
        const cables = fabric.links.filter((link) => !link.includes(manager.port));
        for (const { pick, isSwitch, ...times } of faults) {
          const [port] = cables[pick % cables.length];
          const what = isSwitch
            ? { kind: 'powerOff', node: `s${1 + (pick % (count - 1))}` }
            : { kind: 'pullCable', node: port.node, port: port.number };
          applyFault(fabric, { ...what, ...times });
        }
        fabric.clock.run();
        const { creditLoop, links } = judgeRoutes(fabric);
        expect(creditLoop).toBe(false);
        expect(links.every(({ state }) => state === 'active')).toBe(true);
      },
    ),
    { numRuns: 80 },
  );
});

test('once stopped it leaves traps alone, and another can take its place', () => {
  const { fabric, manager, run, client, lid } = subnet();
  expect(() => new SubnetManager(manager.port)).toThrow('already runs on this port');
  manager.stop();
  applyFault(fabric, { kind: 'pullCable', node: 'host-7', port: 1 });
  run();
  expect([manager.sweeps.length, manager.traps.length]).toEqual([1, 0]);
  expect(() => client('host-1').get('smInfo', lid('host-0'))).toThrow('unsupported attribute');
  expect(() => manager.sweep()).toThrow('has been stopped');
  const next = new SubnetManager(firstHost(fabric));
  next.sweep();
  run();
  expect(next.sweeps.at(-1)).toMatchObject({ activeLinks: 15, problems: [] });
});
