import { Fabric, PortProbe, parseTopology } from '@ibkit/fabric';
import { LidRoutedSmp, Method, NodeDescription, SmpAttribute } from '@ibkit/mad';
import { buildPacket, FlowControl } from '@ibkit/packet';
import { expect, test } from 'vitest';

function pair() {
  const text = 'Ca 1 "a"\n[1] "b"[1] 4xQDR\nCa 1 "b"\n[1] "a"[1]\n';
  const fabric = new Fabric(parseTopology({ source: 'pair', text }));
  const [a, b] = fabric.links[0];
  const activate = () => {
    for (const state of ['armed', 'active']) for (const port of [a, b]) port.advanceTo(state);
  };
  const frame = () =>
    fabric.frameOf(buildPacket({ lrh: {}, bth: {}, payload: new Uint8Array(64) }));
  return { fabric, a, b, activate, frame, probe: new PortProbe(a) };
}

test('a probe sees credits, and a limit that comes with the next frame', () => {
  const { fabric, a, b, activate, frame, probe } = pair();
  expect([probe.credits(0), probe.credits(15)]).toEqual([0, Infinity]);
  activate();
  new PortProbe(b).advertiseNext(0, 7);
  a.send(frame());
  expect(probe.credits(0)).toBe(1022);
  fabric.clock.run({ forNs: 1000 });
  expect(probe.credits(0)).toBe(7);
});

test('a probe has the peer repeat its flow control packets', () => {
  const { fabric, a, probe } = pair();
  const lanes = [];
  a.node.attach({
    receive() {},
    receiveLinkPacket: (_, bytes) => lanes.push(FlowControl.get.vl(bytes)),
  });
  probe.repeatFlowControl();
  fabric.clock.run();
  expect(lanes).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test('a probe narrows the link, senses the peer and asks its own agent', () => {
  const { a, b, probe } = pair();
  expect([probe.enableWidth(12), probe.enableWidth(1), probe.hasSignal]).toEqual([
    false,
    true,
    true,
  ]);
  a.setPhysicalState('polling');
  expect(b.rate.width).toBe(1);
  b.setPhysicalState('disabled');
  expect(probe.hasSignal).toBe(false);
  const get = { baseVersion: 1, classVersion: 1, method: Method.get };
  const response = probe.askAgent(
    LidRoutedSmp.encode({ ...get, attributeId: SmpAttribute.nodeDescription }),
  );
  expect(NodeDescription.decode(LidRoutedSmp.get.data(response)).description).toBe('a');
});

test.for([
  ['disparity', 1, 0],
  ['disparityBurst', 4, 1],
])('%s spoils a packet, and leaves the link active', ([end, symbolErrors, linkErrorRecoveries]) => {
  const { fabric, a, b, activate, frame } = pair();
  activate();
  a.send(Object.assign(frame(), { end }));
  fabric.clock.run();
  expect(b.counters).toMatchObject({
    symbolErrors,
    linkErrorRecoveries,
    receiveErrors: 1,
    receivedPackets: 0,
  });
  expect([a.counters.linkErrorRecoveries, b.state]).toEqual([linkErrorRecoveries, 'active']);
});

test('time does not go back when an event runs the clock past the end of the outer run', () => {
  const { clock } = pair().fabric;
  clock.after(1, () => clock.run({ forNs: 100 }));
  clock.run({ forNs: 10 });
  expect(clock.now).toBe(101);
});
