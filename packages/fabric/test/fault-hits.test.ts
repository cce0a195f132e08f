import { applyFault, findBlockage } from '@ibkit/fabric';
import { expect, test } from 'vitest';
import { activate, cabledPair, record, send, subnet } from './helpers.ts';

/** Five packets from `a` to `c`, over three links. */
function underFaults(...faults) {
  const { fabric, a, c } = subnet();
  const arrivals = record(c);
  const applied = faults.map((fault) => applyFault(fabric, fault));
  for (let i = 0; i < 5; i++) send(a, 100, { dlid: c.lid });
  fabric.clock.run();
  const hits = applied.map(({ hits }) => hits);
  return { hits, arrived: arrivals.length, dropped: fabric.droppedPackets };
}

test.for([
  [{ kind: 'drop', node: 'a', nth: 2, count: 3 }, 3, 2, 3],
  [{ kind: 'drop', node: 'a', nth: 6 }, 0, 5, 0],
  [{ kind: 'drop', match: { dlid: 2 } }, 0, 5, 0],
  [{ kind: 'corrupt', node: 's', port: 7, count: 2 }, 2, 3, 2],
  [{ kind: 'duplicate' }, 1, 6, 0],
  [{ kind: 'delay', delayNs: 10, count: Infinity }, 5, 5, 0],
  [{ kind: 'loss', node: 'c', chance: 1 }, 5, 0, 5],
  [{ kind: 'bitErrors', node: 'b', rate: 1 }, 0, 5, 0],
  [{ kind: 'overrun', node: 'c' }, 5, 0, 5],
  [{ kind: 'overrun', node: 'b' }, 0, 5, 0],
  [{ kind: 'rename', node: 'b', description: 'x', afterNs: 1e6 }, 1, 5, 0],
  [{ kind: 'plugCable', node: 'b' }, 0, 5, 0],
  [{ kind: 'powerOn', node: 'b' }, 0, 5, 0],
  [{ kind: 'repair' }, 0, 5, 0],
])('%j has %i hits; %i packets arrive and %i are dropped', ([fault, hits, arrived, dropped]) => {
  expect(underFaults(fault)).toEqual({ hits: [hits], arrived, dropped });
});

test('faults that pick the same packet all act on it', () => {
  const drop = { kind: 'drop', node: 'a' };
  expect(underFaults(drop, { kind: 'delay', node: 'a', delayNs: 5 }, drop)).toEqual({
    hits: [1, 1, 1],
    arrived: 4,
    dropped: 1,
  });
});

test('a packet for a node with no device counts as dropped', () => {
  const { fabric, a, b } = subnet();
  send(a, 100, { dlid: b.lid });
  fabric.clock.run();
  expect([fabric.droppedPackets, b.counters.vanishedPackets]).toEqual([1, 1]);
});

test.for(['pullCable', 'powerOff'])(
  'a %s lasts until the last of those that overlap ends',
  (kind) => {
    const { fabric, b } = cabledPair();
    applyFault(fabric, { kind, node: 'b', forNs: 1000 });
    applyFault(fabric, { kind, node: 'b', afterNs: 100, forNs: 100 });
    fabric.clock.run({ forNs: 999 });
    expect(b.state).toBe('down');
    fabric.clock.run();
    expect(b.state).toBe('initialize');
  },
);

test('a cable that was plugged back can be pulled for a while again', () => {
  const { fabric, b } = cabledPair();
  applyFault(fabric, { kind: 'pullCable', port: b });
  expect(applyFault(fabric, { kind: 'plugCable', port: b }).hits).toBe(1);
  applyFault(fabric, { kind: 'pullCable', port: b, forNs: 10 });
  fabric.clock.run();
  expect(b.state).toBe('initialize');
});

test.for([
  ['creditsWithheld', ({ fabric, c }) => applyFault(fabric, { kind: 'withholdCredits', port: c })],
  ['noFlowControl', ({ fabric, c }) => applyFault(fabric, { kind: 'stopFlowControl', port: c })],
  ['framesHeld', ({ c }) => record(c, { hold: true })],
])('the front of a queue that reaches back to the sender is found: %s', ([cause, block]) => {
  const net = subnet();
  const { fabric, a, b, c } = net;
  block(net);
  for (let i = 0; i < 100; i++) send(a, 4096, { dlid: c.lid });
  fabric.clock.run();
  const { from, to, ...rest } = findBlockage(a, c.lid, 0);
  expect([from === c.peer, to === c, rest]).toEqual([true, true, { vl: 0, cause }]);
  expect([findBlockage(a, c.lid, 1), findBlockage(b, a.lid, 0)]).toEqual([undefined, undefined]);
});

test('a port is busy for each byte at the rate that the link had then', () => {
  const { fabric, a } = cabledPair('4xQDR');
  activate(fabric);
  send(a, 3974);
  fabric.clock.run({ forNs: 400 });
  expect(a.busyNs).toBeCloseTo(400);
  fabric.clock.run();
  applyFault(fabric, { kind: 'degrade', port: a, width: 1 });
  activate(fabric);
  send(a, 3974);
  fabric.clock.run();
  // 4,002 bytes, padding included, at 32 and then at 8 Gb/s.
  expect(a.busyNs).toBeCloseTo(1000.5 + 4002);
});
