import { applyFault } from '@ibkit/fabric';
import { MgmtClass, parseMad } from '@ibkit/mad';
import { hasValidIcrc, hasValidVcrc, Lrh, parsePacket } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { ask, askQp1, record, send, subnet } from './helpers.ts';

/** `b` turns each packet round, after `look` has seen it. */
function echo(prepare, look = (_) => {}) {
  const { fabric, a, b } = subnet();
  const arrivals = record(a);
  b.node.attach({
    receive(port, frame) {
      look(frame);
      Lrh.set.dlid(frame.buffer, 0, a.lid);
      frame.buffer[30] = 0x5a;
      port.send(frame);
    },
  });
  prepare(fabric, b);
  send(a, 64, { dlid: b.lid });
  fabric.clock.run();
  return arrivals.map(({ bytes, timeNs }) => ({ bytes, timeNs }));
}

test.for([
  ["the fabric's tap", (fabric) => fabric.tap(() => {})],
  ["a port's tap", (_, b) => b.peer.tap(() => {})],
  ['a fault that only looks', (fabric) => applyFault(fabric, { kind: 'drop', match: () => false })],
  ["the device's own look", () => {}, (frame) => frame.packet()],
])('an edited frame arrives the same with %s', ([, prepare, look]) => {
  const arrivals = echo(prepare, look);
  const [{ bytes }] = arrivals;
  expect(arrivals).toEqual(echo(() => {}));
  expect([bytes[30], hasValidVcrc(bytes), hasValidIcrc(bytes)]).toEqual([0x5a, true, true]);
});

test('a frame that a device readdresses is a packet of its own', () => {
  const dlids = [];
  echo((fabric) => fabric.tap((packet) => dlids.push(Lrh.get.dlid(packet))));
  expect(dlids).toEqual([2, 1]);
});

test.for([
  ['an SMP by LID', ({ a }) => ask(a, a.lid, 'nodeInfo')],
  ['an SMP by an empty directed route', ({ a }) => ask(a, [], 'nodeInfo')],
  ["a switch's SMP", ({ s }) => ask(s.port(0), 10, 'nodeInfo')],
  ['a GMP', ({ a }) => askQp1(a, a.lid, { mgmtClass: MgmtClass.performance, attributeId: 1 })],
])('a tap sees %s to the port itself, and the response, though no link does', ([, query]) => {
  const net = subnet();
  const methods = [];
  const stop = net.fabric.tap((packet) => {
    expect(hasValidVcrc(packet)).toBe(true);
    methods.push(parseMad(parsePacket(packet).payload).methodName);
  });
  const fault = applyFault(net.fabric, { kind: 'drop' });
  expect(query(net).status).toBe(0);
  stop();
  query(net);
  expect([methods, fault.hits, net.fabric.packetHops]).toEqual([['Get', 'GetResp'], 0, 0]);
});
