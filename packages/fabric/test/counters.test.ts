import { applyFault, readCounters } from '@ibkit/fabric';
import {
  ClassPortInfo,
  MadStatus,
  Method,
  MgmtClass,
  PerformanceAttribute,
  PortCounters,
  PortCountersExtended,
  PortRcvErrorDetails,
  PortXmitDiscardDetails,
} from '@ibkit/mad';
import { Lrh } from '@ibkit/packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasTshark, tshark, writeCapture } from '#oracle';
import { ask, askQp1, dataPacket, send, setPortInfo, subnet } from './helpers.ts';

const mgmtClass = MgmtClass.performance;

function query(from, lid, layout, request, method = Method.get) {
  const header = { mgmtClass, method, attributeId: PerformanceAttribute[layout.name] };
  return layout.decode(askQp1(from, lid, header, layout.encode(request)).data);
}

test('after any run, both ends of each healthy link agree with each other and with its capture', () => {
  const message = fc.record({
    from: fc.nat(3),
    dlid: fc.constantFrom(1, 2, 3, 4, 5, 11),
    size: fc.nat(4096),
    sl: fc.nat(15),
    atNs: fc.nat(20_000),
  });
  fc.assert(
    fc.property(fc.array(message, { minLength: 20, maxLength: 80 }), fc.nat(), (messages, seed) => {
      const { fabric, a, b, c, d } = subnet({ seed, bufferBlocks: 100 });
      applyFault(fabric, { kind: 'loss', port: d, chance: 0.3 });
      applyFault(fabric, { kind: 'duplicate', chance: 0.1 });
      const healthy = fabric.links.filter((ends) => !ends.includes(d)).flat();
      const captures = healthy.map((port) => {
        const capture = { words: 0, packets: 0 };
        port.tap((packet) => {
          capture.words += Lrh.get.packetLength(packet);
          capture.packets++;
        });
        return capture;
      });
      for (const { from, dlid, size, sl, atNs } of messages) {
        const port = [a, b, c, d][from];
        fabric.clock.after(atNs, () => send(port, size, { dlid, sl, vl: port.vlFor(sl) }));
      }
      askQp1(b, 3, { mgmtClass, attributeId: 1 });
      const sent = healthy
        .map(readCounters)
        .map((ours) => ({ words: ours.portXmitData, packets: ours.portXmitPkts }));
      const received = healthy
        .map(({ peer }) => readCounters(peer))
        .map((theirs) => ({ words: theirs.portRcvData, packets: theirs.portRcvPkts }));
      expect([sent, received]).toEqual([captures, captures]);
    }),
    { numRuns: 30 },
  );
});

test.skipIf(!hasTshark())(
  "tshark finds a link's packet lengths adding up to the counters in the MADs",
  async () => {
    const { fabric, a, b, d } = subnet();
    const packets = [];
    d.peer.tap((packet) => packets.push(packet.slice()));
    for (const size of [0, 1, 255, 1000, 4096]) send(b, size, { dlid: 4 });
    fabric.clock.run();
    a.peer.tap((packet) => packets.push(packet.slice()));
    for (const layout of [PortCounters, PortCountersExtended])
      query(a, 10, layout, { portSelect: 18 });

    const counters = ['portcounters', 'portcounters_ext'].flatMap((layout) =>
      ['portxmitdata', 'portxmitpkts'].map((name) => `infiniband.${layout}.${name}`),
    );
    const frames = await tshark(writeCapture(packets), ['infiniband.lrh.pktlen', ...counters]);
    const words = frames
      .slice(0, 5)
      .reduce((sum, frame) => sum + Number(frame['infiniband.lrh.pktlen']), 0);
    expect(counters.map((name) => Number({ ...frames[5], ...frames[6] }[name]))).toEqual([
      words,
      5,
      words,
      5,
    ]);
    expect(words).toBe(5 * 6 + 0 + 1 + 64 + 250 + 1024);
  },
);

test('PortXmitWait counts the time without credit in ticks of 4 ns, even while it goes on', () => {
  const { fabric, a, b } = subnet();
  for (let i = 0; i < 100; i++) send(a, 4096, { dlid: 2 });
  fabric.clock.run();
  expect([a, b.peer].map((port) => readCounters(port).portXmitWait)).toEqual([0, 0]);
  applyFault(fabric, { kind: 'withholdCredits', port: a.peer, forNs: 9000 });
  fabric.clock.run({ forNs: 1000 });
  send(a, 8, { dlid: 2 });
  fabric.clock.run({ forNs: 4000 });
  expect(readCounters(a).portXmitWait).toBe(1000);
  fabric.clock.run();
  expect(query(b, 1, PortCounters, { portSelect: 1 }).portXmitWait).toBe(
    Math.floor((8000 + 50) / 4),
  );
});

test('two senders to one host wait for about as long as they send', () => {
  const { fabric, a, b } = subnet();
  for (let i = 0; i < 500; i++) for (const port of [a, b]) send(port, 4096, { dlid: 4 });
  fabric.clock.run();
  expect((4 * readCounters(a).portXmitWait) / (500 * 1031)).toBeCloseTo(0.95, 1);
});

test('a counter stops at the top of its field, and counts on in the wider one', () => {
  const { fabric, a, b, d } = subnet();
  const set = (counter, value) =>
    applyFault(fabric, { kind: 'setCounter', port: d.peer, counter, value });
  set('portXmitData', 2 ** 32 - 10);
  set('PortXmitPkts', '0xffffffffffffffff');
  set('localLinkIntegrityErrors', 16);
  send(b, 100, { dlid: 4 });
  fabric.clock.run();
  expect(query(a, 10, PortCounters, { portSelect: 18 })).toMatchObject({
    portXmitData: 2 ** 32 - 1,
    localLinkIntegrityErrors: 15,
    excessiveBufferOverrunErrors: 0,
  });
  expect(query(a, 10, PortCountersExtended, { portSelect: 18 })).toMatchObject({
    portXmitData: 2n ** 32n + 21n,
    portXmitPkts: 2n ** 64n - 1n,
    localLinkIntegrityErrors: 16n,
  });
});

// The bits are those that perfquery and ibqueryerrors send.
test.for([
  [PortCounters, { counterSelect: 0x0009 }, ['symbolErrorCounter', 'portRcvErrors']],
  [
    PortCounters,
    { counterSelect: 0xf000 },
    ['portXmitData', 'portRcvData', 'portXmitPkts', 'portRcvPkts'],
  ],
  [PortCounters, { counterSelect: 0x0800, counterSelect2: 1 }, ['vl15Dropped', 'portXmitWait']],
  [PortCountersExtended, { counterSelect: 0x81 }, ['portXmitData', 'portMulticastRcvPkts']],
  [PortCountersExtended, { counterSelect2: 0x2004 }, ['linkDownedCounter', 'qp1Dropped']],
])('a Set clears the counters that it selects: %$', ([layout, selects, cleared]) => {
  const { fabric, a, d } = subnet();
  const names = Object.keys(readCounters(d));
  for (const counter of names)
    applyFault(fabric, { kind: 'setCounter', port: d.peer, counter, value: 3 });
  const zeros = (values) => names.filter((name) => Number(values[name]) === 0).sort();
  const request = { portSelect: 18, ...selects };
  expect(zeros(query(a, 10, layout, request))).toEqual([]);
  expect(zeros(query(a, 10, layout, request, Method.set))).toEqual(cleared.toSorted());
  expect(zeros(query(a, 10, layout, { portSelect: 18 }))).toEqual(cleared.toSorted());
  expect(
    zeros(
      query(a, 10, layout === PortCounters ? PortCountersExtended : PortCounters, {
        portSelect: 18,
      }),
    ),
  ).toEqual([]);
});

test('port 255 is the sum of all ports, and clears them all', () => {
  const { fabric, a } = subnet();
  for (const port of [2, 20])
    applyFault(fabric, {
      kind: 'setCounter',
      node: 's',
      port,
      counter: 'portRcvErrors',
      value: port,
    });
  const errors = (request, method?) => query(a, 10, PortCounters, request, method).portRcvErrors;
  expect([
    errors({ portSelect: 255 }),
    errors({ portSelect: 255, counterSelect: 8 }, Method.set),
    errors({ portSelect: 20 }),
  ]).toEqual([22, 0, 0]);
  const info = ClassPortInfo.decode(askQp1(a, 10, { mgmtClass, attributeId: 1 }).data);
  expect(info).toMatchObject({ classVersion: 1, capabilityMask: 0x9300, capabilityMask2: 2 });
});

test.for([
  ['badVersion', { classVersion: 2 }, 1],
  ['unsupportedMethod', { method: Method.getTable }, 1],
  ['unsupportedAttribute', { attributeId: 0x10 }, 1],
  ['invalidValue', {}, 2],
])('the agent answers with status %s', ([status, header, portSelect]) => {
  const response = askQp1(
    subnet().a,
    3,
    { mgmtClass, attributeId: 0x12, ...header },
    PortCounters.encode({ portSelect }),
  );
  expect(response.status).toBe(MadStatus[status]);
});

test('errors and discards are told apart by their causes', () => {
  const { fabric, a, b, d } = subnet();
  ask(a, 10, 'slToVlMappingTable', { attributeModifier: 0x0207, data: Uint8Array.of(0xf0) });
  setPortInfo(a, 10, { neighborMtu: 1, hoqLife: 0 }, { attributeModifier: 18 });
  applyFault(fabric, { kind: 'withholdCredits', port: d });
  const packets = [
    dataPacket(8, {}, { vcrc: 0 }),
    dataPacket(8, { linkVersion: 1 }),
    dataPacket(8, { dlid: 9 }),
    dataPacket(8, { dlid: 3 }),
    dataPacket(8, { dlid: 2 }),
    dataPacket(1024, { dlid: 4 }),
    dataPacket(8, { dlid: 4 }),
  ];
  for (const [i, packet] of packets.entries())
    for (let n = 0; n <= i; n++) b.send(fabric.frameOf(packet));
  fabric.clock.run();
  applyFault(fabric, { kind: 'pullCable', port: d });
  send(b, 8, { dlid: 4 });
  fabric.clock.run();
  const counts = (...request) => Object.values(query(a, 10, ...request)).slice(2);
  expect(counts(PortRcvErrorDetails, { portSelect: 2 })).toEqual([1, 2, 0, 3, 4, 5]);
  expect(counts(PortXmitDiscardDetails, { portSelect: 18 })).toEqual([1, 6, 0, 7]);
  expect(counts(PortXmitDiscardDetails, { portSelect: 18, counterSelect: 9 }, Method.set)).toEqual([
    0, 6, 0, 0,
  ]);
});
