import { inspect } from 'node:util';
import { applyFault, Random } from '@ibkit/fabric';
import { MgmtClass, MulticastForwardingTable, PerformanceAttribute } from '@ibkit/mad';
import { Lrh } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { ask, askQp1, cabledPair, dataPacket, record, send, subnet } from './helpers.ts';

const GROUP = 0xc021;
const ROUTES = {
  s: { 1: 1, 2: 2, 3: 7, 4: 18, 10: 0, 11: 7, [GROUP]: [1, 2, 7] },
  t: { 1: 7, 2: 7, 3: 1, 4: 7, 10: 7, 11: 0, [GROUP]: [1, 7] },
};

/** Every hop of a busy run, with its time and bytes, and every port's counters. */
function capture(deviceFor?) {
  const { fabric, a, b, c, d, s, t } = subnet({ bufferBlocks: 100 });
  const ports = fabric.nodes.flatMap((node) => node.ports);
  // A slow host, so that packets go from a slow link to a fast one and back.
  applyFault(fabric, { kind: 'degrade', port: d, width: 1 });
  for (const state of ['armed', 'active']) for (const port of [d, d.peer]) port.advanceTo(state);
  const join = (lid, mask) =>
    ask(a, lid, 'multicastForwardingTable', {
      attributeModifier: 1,
      data: MulticastForwardingTable.encode({ portMasks: [0, mask] }),
    });
  join(10, 0b1000_0110);
  join(11, 0b1000_0010);
  ask(a, 10, 'slToVlMappingTable', { attributeModifier: 0x0102, data: Uint8Array.of(0x5f) });
  if (deviceFor) for (const node of [s, t]) node.attach(deviceFor(node));

  const hops = [];
  for (const [i, port] of ports.entries())
    port.tap((packet, timeNs) =>
      hops.push(`${timeNs} ${i} ${Buffer.from(packet).toString('hex')}`),
    );
  fabric.tap((_, timeNs) => hops.push(`${timeNs} new`));
  const random = new Random(5);
  const pick = (list) => list[random.below(list.length)];
  for (let i = 0; i < 300; i++) {
    const [from, sl, length] = [pick([a, b, c, d]), random.below(3), 4 * random.below(300)];
    const lrh = { dlid: pick([1, 2, 3, 4, 9, 10, GROUP]), sl, vl: sl };
    fabric.clock.after(random.below(30_000), () =>
      i % 7 ? send(from, length, lrh) : from.send(fabric.frameOf(dataPacket(length, lrh))),
    );
  }
  const counters = {
    mgmtClass: MgmtClass.performance,
    attributeId: PerformanceAttribute.portCounters,
  };
  const answers = [ask(a, [1, 7, 1], 'nodeInfo'), ask(b, 11, 'nodeInfo'), askQp1(c, 10, counters)];
  expect(answers.map((answer) => answer?.status)).toEqual([0, 0, 0]);
  return { hops, counters: ports.map((port) => ({ ...port.counters })) };
}

const LIKE_A_SWITCH = { cutsThrough: true, receivesFromPort0: true };

const withOwnRoutes = (node, wishes = LIKE_A_SWITCH) => ({
  ...wishes,
  receive(port, frame) {
    const numbers = ROUTES[node.spec.id][Lrh.get.dlid(frame.buffer)];
    const route = Array.isArray(numbers)
      ? numbers.map((number) => node.port(number)).filter((out) => out !== port)
      : node.port(numbers);
    node.crossbar.forward(port, frame, route);
  },
});

const wrappingTheRelay = ({ device }) => ({
  ...device,
  receive: (...all) => device.receive(...all),
});

test.for([
  ['has its own routes', withOwnRoutes],
  ["calls the switch's relay", wrappingTheRelay],
])("a user's switch that %s gives the capture of the built-in one", ([, deviceFor]) => {
  const builtIn = capture();
  expect(builtIn.hops.length).toBeGreaterThan(800);
  expect(capture(deviceFor)).toEqual(builtIn);
});

test('a switch that does not ask to cut through is slower', () => {
  const storing = capture((node) => withOwnRoutes(node, { receivesFromPort0: true }));
  expect(storing.hops).not.toEqual(capture().hops);
});

test.for([
  [true, [1, 0]],
  [false, [1]],
])('with receivesFromPort0 %s, a device gets packets on ports %j', ([receivesFromPort0, ports]) => {
  const { a, s } = subnet();
  const [relay, seen] = [s.device, []];
  s.attach({
    receivesFromPort0,
    receive(port, frame) {
      seen.push(port.number);
      relay.receive(port, frame);
    },
  });
  expect([ask(a, 10, 'nodeInfo').status, seen]).toEqual([0, ports]);
});

test("a crossbar refuses another node's ports, and only a switch has one", () => {
  const { fabric, a, s, t } = subnet();
  const frame = fabric.frameOf(dataPacket(8, { dlid: 2 }));
  for (const route of [t.port(1), [s.port(2), a], 2])
    expect(() => s.crossbar.forward(s.port(1), frame, route)).toThrow('takes only its own ports');
  expect(() => s.crossbar.choose(a, frame)).toThrow('takes only its own ports');
  expect(a.node.crossbar).toBeUndefined();
  expect(() => a.node.attach(s.device)).toThrow('only a switch has a relay');
});

test('a device may carry a frame from one fabric into another', () => {
  const [near, far] = [subnet(), subnet()];
  near.b.node.attach({ receive: (_, frame) => far.a.send(frame) });
  const arrivals = record(far.b);
  // More than a buffer holds, so the first fabric must have got its credits back.
  for (let i = 0; i < 40; i++) send(near.a, 4096, { dlid: 2 });
  for (const { fabric } of [near, far]) fabric.clock.run();
  expect(arrivals.map(({ bytes }) => bytes)).toEqual(Array(40).fill(dataPacket(4096, { dlid: 2 })));
});

test("a port's counters are live, and list and print as a record does", () => {
  const { fabric, a } = cabledPair();
  const { counters } = a;
  send(a, 8, { vl: 15 });
  counters.relayErrors += 2;
  fabric.clock.run();
  expect(JSON.parse(JSON.stringify(a.counters))).toMatchObject({
    transmittedBytes: 34,
    relayErrors: 2,
  });
  expect(Object.keys(counters)).toHaveLength(22);
  expect(inspect(counters)).toContain('transmittedPackets: 1');
});
