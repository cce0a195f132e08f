import { applyFault, Fabric, fatTree } from '@ibkit/fabric';
import { shortestPaths } from '@ibkit/sm';
import { describe, expect, test } from 'vitest';
import { subnet } from './rig.ts';
import { hasCycle, readTable } from './routes.ts';

/** For each LID offset and each pair of hosts on different leaves: the links between switches taken. */
function routesOf(fabric, lmc) {
  const hosts = fabric.nodes.filter(({ spec }) => spec.kind === 'adapter').map((n) => n.port(1));
  const switches = fabric.nodes.filter(({ spec }) => spec.kind === 'switch');
  const topLid = Math.max(...hosts.map(({ lid }) => lid)) + 2 ** lmc - 1;
  const tables = new Map(switches.map((node) => [node, readTable(node, topLid)]));
  const leaves = [...new Set(hosts.map(({ peer }) => peer.node))];
  const walk = (node, to, lid) => {
    const out = node.port(tables.get(node)[lid]);
    return out.peer === to
      ? []
      : [`${node.description}:${out.number}`, ...walk(out.peer.node, to, lid)];
  };
  return Array.from({ length: 2 ** lmc }, (_, offset) =>
    leaves.flatMap((leaf) =>
      hosts.filter(({ peer }) => peer.node !== leaf).map((to) => walk(leaf, to, to.lid + offset)),
    ),
  );
}

function loadsOf(routes) {
  const loads = new Map();
  for (const link of routes.flat()) loads.set(link, (loads.get(link) ?? 0) + 1);
  return [...loads.values()].sort((a, b) => a - b);
}

describe.for([
  ['up/down', undefined],
  ['shortest paths', shortestPaths],
])('%s', ([, routing]) => {
  const routes = (radix, levels, lmc) =>
    routesOf(subnet({ lmc, routing }, new Fabric(fatTree(radix, levels))).fabric, lmc);

  test.for([
    [8, 2, 1],
    [8, 2, 2],
    [6, 2, 3],
    [4, 2, 7],
    [4, 3, 2],
    [6, 3, 4],
  ])(
    'on fat-tree:%dx%d with LMC %d, each offset is balanced, on paths of its own',
    ([radix, levels, lmc]) => {
      const [plain] = routes(radix, levels, 0);
      const byOffset = routes(radix, levels, lmc);
      expect(byOffset[0]).toEqual(plain);
      for (const each of byOffset) expect(loadsOf(each)).toEqual(loadsOf(plain));
      const distinct = plain.map((_, pair) => new Set(byOffset.map((all) => `${all[pair]}`)).size);
      // There is a choice of half the radix at each hop on the way up.
      expect(distinct).toEqual(
        plain.map(({ length }) => Math.min(2 ** lmc, (radix / 2) ** (length / 2))),
      );
    },
  );

  test("with cables gone, a port's LIDs still differ, and form no credit loop", () => {
    const { fabric, run } = subnet({ lmc: 1, routing }, new Fabric(fatTree(8, 2)));
    applyFault(fabric, { kind: 'pullCable', node: 'leaf-0', port: 8 });
    applyFault(fabric, { kind: 'pullCable', node: 'leaf-2', port: 7 });
    run();
    const [base, next] = routesOf(fabric, 1);
    expect(base.filter((route, pair) => route[0] === next[pair][0])).toEqual([]);
    const waitsFor = new Map();
    for (const [up, down] of [...base, ...next])
      waitsFor.set(up, (waitsFor.get(up) ?? new Set()).add(down));
    expect(hasCycle(waitsFor)).toBe(false);
  });
});
