import { readFileSync } from 'node:fs';
import { Fabric, fatTree } from '@ibkit/fabric';
import { SubnetManager } from '@ibkit/sm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sharedFiles } from '#oracle';
import { build, firstHost, line, parse } from './rig.ts';
import { hasCycle, judgeRoutes } from './routes.ts';

function sweep(fabric, port = firstHost(fabric)) {
  const manager = new SubnetManager(port);
  manager.sweep();
  fabric.clock.run();
  return manager.sweeps[0];
}

test.for([
  [4, 2],
  [12, 2],
  [4, 3],
  [10, 3],
])('fat-tree:%dx%d gets shortest routes, perfectly balanced', ([radix, levels]) => {
  const fabric = new Fabric(fatTree(radix, levels));
  const { nodes, links } = fabric;
  expect(sweep(fabric)).toMatchObject({
    nodes: nodes.length,
    lids: nodes.length,
    activeLinks: links.length,
    problems: [],
  });
  const { creditLoop, detours, loads } = judgeRoutes(fabric);
  expect([creditLoop, detours]).toEqual([false, 0]);
  // A link at a leaf carries a host's share of what leaves the leaf; one at a core, the pod.
  const [half, hosts] = [radix / 2, 2 * (radix / 2) ** levels];
  const fairShares = levels === 2 ? [hosts - half] : [hosts - half, hosts - half * half];
  expect(new Set(loads.values())).toEqual(new Set(fairShares));
});

test.for(sharedFiles('topologies'))(
  '$name comes up whole, with shortest routes and no credit loop',
  ({ path }, { skip }) => {
    skip(!path);
    const fabric = new Fabric(parse(readFileSync(path, 'utf8')));
    expect(sweep(fabric)).toMatchObject({
      nodes: fabric.nodes.length,
      activeLinks: fabric.links.length,
      problems: [],
    });
    expect(fabric.links.flat().every(({ state }) => state === 'active')).toBe(true);
    expect(judgeRoutes(fabric)).toMatchObject({ creditLoop: false, detours: 0 });
  },
);

test('any connected fabric gets routes between all ports, with no credit loop', () => {
  const picks = (maxLength, minLength = 0) =>
    fc.array(fc.nat(), { minLength, maxLength, size: 'max' });
  fc.assert(
    fc.property(picks(14), picks(30), picks(12, 1), (parents, extra, hosts) => {
      const count = parents.length + 1;
      const tree = parents.map((parent, s) => [s + 1, parent % (s + 1)]);
      const more = extra.map((pick) => [pick % count, Math.floor(pick / count) % count]);
      const fabric = build(
        count,
        [...tree, ...more],
        hosts.map((pick) => pick % count),
      );
      expect(sweep(fabric)).toMatchObject({ activeLinks: fabric.links.length, problems: [] });
      expect(judgeRoutes(fabric).creditLoop).toBe(false);
    }),
    { numRuns: 80 },
  );
});

test('a ring takes detours, since its shortest routes would wait on each other', () => {
  const fabric = build(6, [...line(6), [5, 0]], [0, 1, 2, 3, 4, 5]);
  sweep(fabric);
  expect(judgeRoutes(fabric)).toMatchObject({ creditLoop: false, detours: 2 });
  expect(hasCycle(new Map([0, 1, 2].map((link) => [link, new Set([(link + 1) % 3])])))).toBe(true);
});

test('parallel cables share the load by their rates', () => {
  const hosts = (s) => [1, 2, 3, 4, 5].map((port) => `[${port}] "${s}${port}"[1]`).join('\n');
  const adapters = (s) =>
    [1, 2, 3, 4, 5].map((port) => `Ca 1 "${s}${port}"\n[1] "${s}"[${port}]`).join('\n');
  const side = (s, peer) =>
    `Switch 8 "${s}"\n${hosts(s)}\n[7] "${peer}"[7] 1xQDR\n[8] "${peer}"[8] 4xQDR\n${adapters(s)}\n`;
  const fabric = new Fabric(parse(side('a', 'b') + side('b', 'a')));
  sweep(fabric);
  const { loads } = judgeRoutes(fabric);
  expect([7, 8].map((port) => loads.get(fabric.findNode('a').port(port)))).toEqual([5, 20]);
});

test("ports keep the file's LIDs, unless two have the same", () => {
  const fabric = new Fabric(
    parse(`Switch 4 "s" # base port 0 lid 700 lmc 0\n[1] "a"[1]\n[2] "b"[1]\n[3] "b"[2]
      Ca 1 "a"\n[1] "s"[1] # lid 8 lmc 2\nCa 2 "b"\n[1] "s"[2] # lid 8 lmc 0\n[2] "s"[3] # lid 65535 lmc 0\n`),
  );
  expect(sweep(fabric).lids).toBe(4);
  const ports = fabric.nodes.flatMap(({ ports }) => ports).filter(({ lid }) => lid);
  expect(ports.map(({ lid, lmc, smLid }) => [lid, lmc, smLid])).toEqual(
    [700, 8, 1, 2].map((lid) => [lid, 0, 8]),
  );
});

test('it runs on a switch, and between two adapters', () => {
  const tree = new Fabric(fatTree(4, 3));
  expect(sweep(tree, tree.findNode('core-1').port(0))).toMatchObject({
    activeLinks: 48,
    problems: [],
  });
  const pair = new Fabric(parse('Ca 2 "a"\n[2] "b"[1]\nCa 1 "b"\n[1] "a"[2]\n'));
  expect(sweep(pair)).toMatchObject({ lids: 2, activeLinks: 1, problems: [] });
});

test('it knows only what SMPs tell it: a node that never answers stays down', () => {
  const fabric = new Fabric(fatTree(4, 2));
  const mute = fabric.findNode('host-5');
  mute.attach({ receivesSmps: true, receive: (_, frame) => frame.release() });
  const { lids, activeLinks, problems } = sweep(fabric);
  expect([lids, activeLinks, mute.port(1).state]).toEqual([13, 15, 'initialize']);
  expect(problems).toEqual([
    'Get(nodeInfo) to directed route 0,1,3,3,2 got no response in 4 tries',
  ]);
});

test('it tries again when every other response is lost', () => {
  const fabric = new Fabric(fatTree(4, 2));
  const home = fabric.findNode('host-0');
  const seen = new Set();
  home.attach({
    receivesSmps: true,
    receive(port, frame) {
      const transaction = frame.packet().subarray(36, 44).join();
      if (seen.has(transaction)) home.smps.receive(port, frame);
      else frame.release();
      seen.add(transaction);
    },
  });
  expect(sweep(fabric)).toMatchObject({ activeLinks: 16, problems: [] });
});

test('what lies beyond 63 hops is reported', () => {
  const { nodes, problems } = sweep(build(70, line(70), [0]));
  expect([nodes, problems]).toEqual([
    64,
    [expect.stringContaining('port 2 of "s62" (0x000000000020003e) is too far away')],
  ]);
});
