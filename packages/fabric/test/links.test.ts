import { LinearForwardingTable, SwitchInfo } from '@ibkit/mad';
import { buildFlowControl, FlowControl, hasValidLpcrc, Lrh, parsePacket } from '@ibkit/packet';
import { describe, expect, test } from 'vitest';
import { activate, ask, cabledPair, dataPacket, record, send, star } from './helpers.ts';

/** A payload of 4096 makes a packet of 4122 bytes, which takes 65 credits and 4124 byte times. */
const FULL = 4096;

function activePair(rate?, options?) {
  const pair = cabledPair(rate, options);
  activate(pair.fabric);
  return pair;
}

test.for([
  ['1xSDR', 2],
  ['4xDDR', 16],
  ['4xQDR', 32],
  ['4xFDR10', 40],
  ['4xFDR', 54.5454],
  ['4xEDR', 100],
  ['2xHDR', 100],
  ['12xNDR', 1200],
  ['4xXDR', 800],
])('%s carries %d Gb/s, after 50 ns of latency', ([rate, gbps]) => {
  const { fabric, a, b } = activePair(rate);
  const arrivals = record(b);
  for (let i = 0; i < 100; i++) send(a, FULL);
  fabric.clock.run();
  expect(arrivals[0].timeNs).toBeCloseTo(50 + (4124 * 8) / gbps, 1);
  expect((arrivals[99].timeNs - 50) / ((100 * 4124 * 8) / gbps)).toBeCloseTo(1, 4);
});

test('a device is handed right CRCs, though the sender never computed them', () => {
  const { fabric, a, b } = activePair();
  const arrivals = record(b);
  send(a, 100);
  fabric.clock.run();
  expect(arrivals[0].bytes).toEqual(dataPacket(100));
});

describe('credits', () => {
  test('a sender stops when the buffer is full, and goes on when it is freed', () => {
    const { fabric, a, b } = activePair('4xQDR', { bufferBlocks: 200 });
    const arrivals = record(b, { hold: true });
    for (let i = 0; i < 5; i++) send(a, FULL);
    fabric.clock.run();
    expect(arrivals).toHaveLength(3);
    const freedNs = fabric.clock.now;
    arrivals[0].frame.release();
    fabric.clock.run();
    expect(arrivals.slice(3).map(({ timeNs }) => timeNs - freedNs)).toEqual([50 + 1031 + 50]);
  });

  test('a starved lane holds up neither another lane nor management', () => {
    const { fabric, a, b } = activePair();
    const arrivals = record(b);
    b.overrideCredits(0, 0);
    fabric.clock.run({ forNs: 50 });
    for (const vl of [0, 1]) send(a, FULL, { vl });
    expect(ask(a, [1], 'nodeInfo').status).toBe(0);
    expect(arrivals.map(({ bytes }) => Lrh.get.vl(bytes))).toEqual([1]);
    b.overrideCredits(0, undefined);
    fabric.clock.run();
    expect(arrivals.map(({ bytes }) => Lrh.get.vl(bytes))).toEqual([1, 0]);
  });

  test('busy lanes take turns', () => {
    const { fabric, a, b } = activePair();
    const arrivals = record(b);
    for (const vl of [0, 0, 0, 0, 3, 3, 3]) send(a, 64, { vl });
    fabric.clock.run();
    expect(arrivals.map(({ bytes }) => Lrh.get.vl(bytes))).toEqual([0, 3, 0, 3, 0, 3, 0]);
  });

  test('a sender that ignores them overruns the buffer', () => {
    const { fabric, a, b } = activePair('4xQDR', { bufferBlocks: 200 });
    const arrivals = record(b, { hold: true });
    for (let i = 0; i < 5; i++) send(a, FULL, {}, { ignoreCredits: true });
    fabric.clock.run();
    expect([arrivals.length, b.counters.bufferOverruns]).toEqual([3, 2]);
  });

  test('they become link packets for a device that watches', () => {
    const { fabric, a, b } = activePair();
    const seen = [];
    record(b);
    a.node.attach({ receive() {}, receiveLinkPacket: (_, packet) => seen.push(packet) });
    for (let i = 0; i < 48; i++) send(a, FULL, { vl: 2 });
    fabric.clock.run();
    expect(seen.every(hasValidLpcrc)).toBe(true);
    expect(FlowControl.decode(seen[0])).toMatchObject({ vl: 2, fccl: 1024 + 65 });
    expect(FlowControl.get.fccl(seen[47])).toBe(1024 + 48 * 65 - 4096);
  });

  test('a forged link packet grants them, unless its CRC is wrong', () => {
    const { fabric, a, b } = activePair();
    const arrivals = record(b, { hold: true });
    b.overrideCredits(0, 0);
    fabric.clock.run({ forNs: 50 });
    for (let i = 0; i < 3; i++) send(a, FULL);
    b.sendLinkPacket(buildFlowControl({ fccl: 500, lpcrc: 0 }));
    fabric.clock.run();
    expect([arrivals.length, a.counters.receiveErrors]).toEqual([0, 1]);
    b.sendLinkPacket(buildFlowControl({ fccl: 130 }));
    fabric.clock.run();
    expect(arrivals).toHaveLength(2);
  });
});

test.for([
  ['a bad VCRC', dataPacket(8, {}, { vcrc: 1 }), 'egp', 'receiveErrors'],
  ['a wrong length', dataPacket(8, { packetLength: 9 }), 'egp', 'receiveErrors'],
  ['another link version', dataPacket(8, { linkVersion: 1 }), 'egp', 'receiveErrors'],
  ['three bytes', Uint8Array.of(0, 2, 3), 'egp', 'receiveErrors'],
  ['no end delimiter', dataPacket(8), 'sdp', 'receiveErrors'],
  ['the mark of a bad packet', dataPacket(8), 'ebp', 'remotePhysicalErrors'],
])('a port discards a packet with %s, and gives its credits back', ([, packet, end, counter]) => {
  const { fabric, a, b } = activePair('4xQDR', { bufferBlocks: 66 });
  const arrivals = record(b);
  for (let i = 0; i < 100; i++) a.send(Object.assign(fabric.frameOf(packet), { end }));
  a.send(fabric.frameOf(dataPacket(FULL)));
  fabric.clock.run();
  expect([arrivals.length, b.counters[counter]]).toEqual([1, 100]);
});

test('a link carries no data before it is active or after it is disabled', () => {
  const { fabric, a, b } = cabledPair();
  const arrivals = record(b);
  send(a, 8);
  activate(fabric);
  for (let i = 0; i < 3; i++) send(a, FULL);
  b.setPhysicalState('disabled');
  fabric.clock.run();
  expect([arrivals.length, a.counters.transmitDiscards, b.counters.receiveErrors]).toEqual([
    0, 3, 1,
  ]);
  expect([a.state, a.physicalState, b.physicalState]).toEqual(['down', 'polling', 'disabled']);
  b.setPhysicalState('polling');
  expect([a.state, b.state, a.physicalState]).toEqual(['initialize', 'initialize', 'linkUp']);
});

describe('a switch', () => {
  function routedStar(rates?) {
    const parts = star(rates);
    ask(parts.a, [1], 'switchInfo', { data: SwitchInfo.encode({ linearFdbTop: 9 }) });
    const ports = Uint8Array.of(255, 1, 2, 3, 255, 7, 255, 255, 255, 0, 2);
    ask(parts.a, [1], 'linearForwardingTable', { data: LinearForwardingTable.encode({ ports }) });
    activate(parts.fabric);
    return { ...parts, startNs: parts.fabric.clock.now };
  }

  test('cuts through, and a tap sees the packet once', () => {
    const { fabric, a, b, c, startNs } = routedStar();
    const [atB, atC, tapped] = [record(b), record(c), []];
    fabric.tap((packet) => tapped.push(parsePacket(packet).vcrc.valid));
    send(a, FULL, { dlid: 3 });
    fabric.clock.run();
    expect([atB.length, atC[0].timeNs - startNs, tapped]).toEqual([
      0,
      50 + 100 + 1031 + 50,
      [true],
    ]);
  });

  test('cannot finish sending a packet before it has all come in', () => {
    const { fabric, a, b, startNs } = routedStar(['1xSDR', '4xQDR', '4xQDR']);
    const arrivals = record(b);
    for (const size of [FULL, 0]) send(a, size, { dlid: 2 });
    fabric.clock.run();
    expect(arrivals.map(({ bytes }) => bytes.length)).toEqual([4122, 26]);
    expect(arrivals[0].timeNs - startNs).toBe(4124 * 4 + 50 + 50);
  });

  test('discards what has no route, lies above the top, would turn back, or meets a dead port', () => {
    const { fabric, a, hub } = routedStar();
    for (const dlid of [4, 10, 1, 5]) send(a, 8, { dlid });
    fabric.clock.run();
    expect([hub.port(1).counters.relayErrors, hub.port(7).counters.transmitDiscards]).toEqual([
      3, 1,
    ]);
  });

  test('passes back-pressure on to the sender', () => {
    const { fabric, a, b } = routedStar();
    const arrivals = record(b, { hold: true });
    for (let i = 0; i < 100; i++) send(a, FULL, { dlid: 2 });
    fabric.clock.run();
    expect([arrivals.length, a.counters.transmittedBytes > 0, a.hasBacklog(0)]).toEqual([
      15,
      true,
      true,
    ]);
    expect(a.peer.counters.receivedPackets - 2).toBe(30);
  });

  test('forwards LID-routed SMPs, and answers its own', () => {
    const { a } = routedStar();
    const description = (lid) =>
      Buffer.from(ask(a, lid, 'nodeDescription').data)
        .toString()
        .replace(/\0+/, '');
    expect([3, 9, 1].map(description)).toEqual(['c', 'the switch', 'a']);
  });
});
