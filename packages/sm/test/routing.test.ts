import { Fabric, fatTree } from '@ibkit/fabric';
import { SubnetManager, shortestPaths } from '@ibkit/sm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { arrivals, build, firstHost, ring, sendData, subnet } from './rig.ts';
import { judgeRoutes } from './routes.ts';

/** On a ring of five, each host sends 200 packets to the host two further on. */
function crowdRing(options) {
  const { fabric, manager, port, lid, run } = subnet(options, ring(5));
  const arrived = arrivals(fabric);
  for (let i = 0; i < 1000; i++)
    sendData(port(`h${i % 5}`), lid(`h${(i + 2) % 5}`), { size: 4096 });
  run();
  const ports = fabric.links.flat();
  const discards = ports.reduce((sum, { counters }) => sum + counters.transmitDiscards, 0);
  const stuck = ports.filter((each) => each.hasBacklog(0));
  return { sweep: manager.sweeps[0], arrived: arrived.length, discards, stuck };
}

test('a ring with shortest paths deadlocks, on the links that the sweep names', () => {
  const { sweep, arrived, stuck } = crowdRing({
    routing: shortestPaths,
    headOfQueueLife: 'unlimited',
  });
  expect(arrived).toBeLessThan(1000);
  const { creditLoop, problems } = sweep;
  expect(creditLoop.map(({ to }) => to.guid)).toEqual(
    [1, 2, 3, 4, 0].map((i) => creditLoop[i].from.guid),
  );
  expect(problems).toEqual([
    expect.stringMatching(
      /^the routes have a credit loop: ("s\d"\[\d\])( -> "s\d"\[\d\]){4} -> \1$/,
    ),
  ]);
  // The routes have a loop each way round, and this traffic takes one of them.
  const cables = (names) => new Set(names.map((pair) => pair.sort().join()));
  const between = stuck.filter(({ node }) => node.spec.kind === 'switch');
  expect(
    cables(between.map(({ node, peer }) => [node.description, peer.node.description])),
  ).toEqual(cables(creditLoop.map(({ from, to }) => [from.description, to.description])));
});

test('the head-of-queue lifetime breaks that deadlock, by dropping packets', () => {
  const { arrived, discards, stuck } = crowdRing({ routing: shortestPaths });
  expect([arrived + discards, discards > 0, stuck]).toEqual([1000, true, []]);
});

test('with the default routes the same traffic all arrives', () => {
  const { sweep, arrived } = crowdRing({ headOfQueueLife: 'unlimited' });
  expect([arrived, sweep.problems]).toEqual([1000, []]);
});

test('shortest paths on a fat tree are balanced, and have no loop between hosts', () => {
  const { fabric, manager } = subnet({ routing: shortestPaths }, new Fabric(fatTree(6, 2)));
  expect(manager.sweeps[0]).toMatchObject({ activeLinks: 36, problems: [] });
  const { detours, loads } = judgeRoutes(fabric);
  expect([detours, new Set(loads.values())]).toEqual([0, new Set([15])]);
});

test('it reports a credit loop exactly when the tables read back have one', () => {
  const verdicts = new Set();
  fc.assert(
    fc.property(
      fc.integer({ min: 3, max: 10 }),
      fc.array(fc.nat(), { maxLength: 4 }),
      (count, extra) => {
        const all = [...Array(count).keys()];
        const chords = extra.map((pick) => [pick % count, Math.floor(pick / count) % count]);
        const fabric = build(count, [...all.map((s) => [s, (s + 1) % count]), ...chords], all);
        // Only the routes to hosts are left to be judged.
        const routing = (graph) => {
          const choose = shortestPaths(graph);
          return (from, to) => (to.isHost ? choose(from, to) : undefined);
        };
        const { manager, client } = subnet({ routing }, fabric);
        const switches = fabric.nodes.filter(({ spec }) => spec.kind === 'switch');
        const read = (s) => client(`s${s}`).get('linearForwardingTable', []).ports;
        const { creditLoop } = judgeRoutes(
          fabric,
          new Map(switches.map((node, s) => [node, read(s)])),
        );
        expect(manager.sweeps[0].creditLoop !== undefined).toBe(creditLoop);
        verdicts.add(creditLoop);
      },
    ),
    { numRuns: 45 },
  );
  expect(verdicts.size).toBe(2);
});

test("a function's choices are what the switches do", () => {
  const routing = () => (from, to) =>
    from.links.find((link) => link.to === to.switch) ?? from.links.at(-1);
  const { fabric, port, lid, run } = subnet({ routing });
  const received = (name) => fabric.findNode(name).port(2).counters.receivedPackets;
  const before = ['spine-0', 'spine-1'].map(received);
  for (const host of [0, 1, 4, 5, 6, 7]) sendData(port('host-2'), lid(`host-${host}`));
  run();
  expect(['spine-0', 'spine-1'].map((name, i) => received(name) - before[i])).toEqual([0, 6]);
});

test('routes that end early or go round are counted', () => {
  const routing = (graph) => {
    const choose = shortestPaths(graph);
    return (from, to) => {
      if (to.description === 'h1' && from.description === 's0') return undefined;
      const circles = to.description === 'h2' && from.description !== 's2';
      return circles ? from.links.find((link) => link.to !== to.switch) : choose(from, to);
    };
  };
  expect(subnet({ routing }, ring(3)).manager.sweeps[0].problems).toEqual([
    expect.stringMatching(
      /^3 of the routes do not arrive, the first from "s0" \(0x\w+\) to LID \d$/,
    ),
  ]);
});

test("a function's mistake comes out of the clock, and the manager can sweep again", () => {
  const fabric = ring(3);
  let choose = () => 1;
  const manager = new SubnetManager(firstHost(fabric), { routing: () => choose });
  manager.sweep();
  expect(() => fabric.clock.run()).toThrow(
    /the route from "s1" .* is not one of that switch's links/,
  );
  choose = shortestPaths();
  manager.sweep();
  fabric.clock.run();
  expect(manager.sweeps).toMatchObject([{ activeLinks: 6, problems: [] }]);
});
