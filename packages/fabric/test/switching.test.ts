import { applyFault, Fabric, findCreditDeadlock } from '@ibkit/fabric';
import * as mad from '@ibkit/mad';
import { buildPacket, buildRawPacket, Opcode, parsePacket } from '@ibkit/packet';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  activate,
  ask,
  cabledPair,
  dataPacket,
  lanesOf,
  parse,
  record,
  route,
  send,
  setPortInfo,
  subnet,
} from './helpers.ts';

const onPort = (attributeModifier) => ({ attributeModifier });

describe('VL arbitration', () => {
  /** Fills lanes 0 and 1 with packets of these sizes, and gives those that arrive while both are busy. */
  function contest({ low = [], high = [], vlHighLimit = 0 }, sizes, bytesEach) {
    const { fabric, a, b } = cabledPair();
    activate(fabric);
    for (const [block, table] of [
      [1, low],
      [3, high],
    ]) {
      const data = mad.VlArbitrationTable.encode({
        entries: table.map(([vl, weight]) => ({ vl, weight })),
      });
      ask(a, [], 'vlArbitrationTable', { attributeModifier: block << 16, data });
    }
    setPortInfo(a, [], { vlHighLimit });
    const arrivals = [];
    b.node.attach({
      receive(_, frame) {
        if (a.hasBacklog(0) && a.hasBacklog(1))
          arrivals.push({ vl: frame.buffer[0] >> 4, length: frame.length });
        frame.release();
      },
    });
    for (const [vl, size] of sizes.entries()) {
      const packet = dataPacket(size, { vl });
      for (let sent = 0; sent < bytesEach; sent += size) a.send(fabric.frameOf(packet));
    }
    fabric.clock.run();
    return arrivals;
  }

  test('shares a saturated link in the proportion of the weights, within 5%', () => {
    const [weight, size] = [fc.integer({ min: 16, max: 255 }), fc.constantFrom(1024, 2048, 4096)];
    fc.assert(
      fc.property(weight, weight, size, size, (weight0, weight1, size0, size1) => {
        const arrivals = contest(
          {
            low: [
              [0, weight0],
              [1, weight1],
            ],
          },
          [size0, size1],
          2 ** 21,
        );
        const bytes = [0, 0];
        for (const { vl, length } of arrivals) bytes[vl] += length;
        expect(Math.abs(bytes[0] / bytes[1] / (weight0 / weight1) - 1)).toBeLessThan(0.05);
      }),
      { numRuns: 12 },
    );
  });

  // A packet with 1000 bytes of payload takes 17 blocks, so the fourth passes 4096 bytes.
  test.for([
    [0, '1010101010'],
    [1, '1111011110'],
    [255, '1111111111'],
  ])('with a high limit of %d sends %s', ([vlHighLimit, order]) => {
    const arrivals = contest({ high: [[1, 1]], low: [[0, 1]], vlHighLimit }, [1000, 1000], 20_000);
    expect(
      arrivals
        .slice(1, 11)
        .map(({ vl }) => vl)
        .join(''),
    ).toBe(order);
  });

  test('never sends a lane that has no weight', () => {
    const { fabric, a, b } = subnet();
    ask(a, 10, 'vlArbitrationTable', {
      attributeModifier: 0x0001_0002,
      data: Uint8Array.of(0, 0, 1, 1),
    });
    const arrivals = record(b);
    for (const sl of [0, 1, 2]) send(a, 8, { dlid: 2, sl, vl: sl });
    expect([fabric.clock.run(), lanesOf(arrivals)]).toEqual([true, [1]]);
  });
});

test('a switch maps a service level to a lane by the ports in and out, and mends the VCRC', () => {
  const { fabric, a, b, d } = subnet();
  ask(a, 10, 'slToVlMappingTable', { attributeModifier: 0x0102, data: Uint8Array.of(0x5f) });
  const arrivals = record(b);
  a.send(fabric.frameOf(dataPacket(8, { dlid: 2 })));
  send(a, 8, { dlid: 2 });
  send(a, 8, { dlid: 2, sl: 1 });
  fabric.clock.run();
  send(d, 8, { dlid: 2 });
  fabric.clock.run();
  expect([lanesOf(arrivals), a.peer.counters.relayErrors]).toEqual([[5, 5, 0], 1]);
  expect(arrivals[0].bytes).toEqual(dataPacket(8, { dlid: 2, vl: 5 }));
  expect(arrivals[1].bytes).toEqual(arrivals[0].bytes);
});

describe('multicast', () => {
  function grouped(options?) {
    const parts = subnet(options);
    const join = (lid, position, mask) => {
      const data = mad.MulticastForwardingTable.encode({ portMasks: [0, mask] });
      ask(parts.a, lid, 'multicastForwardingTable', {
        attributeModifier: position * 2 ** 28 + 1,
        data,
      });
    };
    join(10, 0, 0b1000_0110);
    join(10, 1, 0b100);
    join(11, 0, 0b1000_0010);
    return parts;
  }

  test('reaches every member but the sender, and a tap sees it once', () => {
    const { fabric, a, b, c, d } = grouped();
    const arrivals = [a, b, c, d].map((port) => record(port));
    let tapped = 0;
    fabric.tap(() => tapped++);
    send(b, 100, { dlid: 0xc021 });
    send(b, 100, { dlid: 0xc020 });
    fabric.clock.run();
    const packet = dataPacket(100, { dlid: 0xc021 });
    expect(arrivals.map((ofPort) => ofPort.map(({ bytes }) => bytes))).toEqual([
      [packet],
      [],
      [packet],
      [packet],
    ]);
    expect([tapped, b.peer.counters.relayErrors, c.counters.receivedMulticastPackets]).toEqual([
      2, 1, 1,
    ]);
  });

  test('is held back by the slowest member, and loses nothing', () => {
    const { fabric, b, c, d } = grouped({ bufferBlocks: 200 });
    const [atC, atD] = [record(c), record(d)];
    const release = applyFault(fabric, { kind: 'withholdCredits', port: d });
    fabric.clock.run({ forNs: 50 });
    for (let i = 0; i < 20; i++) send(b, 4096, { dlid: 0xc021 });
    fabric.clock.run();
    expect([atC.length, atD.length]).toEqual([3, 0]);
    release();
    fabric.clock.run();
    expect([atC.length, atD.length]).toEqual([20, 20]);
  });

  test('above the top goes to the default ports', () => {
    const { fabric, a, b, d } = grouped();
    const settings = {
      linearFdbTop: 63,
      multicastFdbTop: 0xc020,
      defaultMulticastPrimaryPort: 2,
      defaultMulticastNotPrimaryPort: 1,
    };
    ask(a, 10, 'switchInfo', { data: mad.SwitchInfo.encode(settings) });
    const arrivals = [a, b, d].map((port) => record(port));
    for (const port of [b, d]) send(port, 8, { dlid: 0xc021, slid: port.lid });
    fabric.clock.run();
    expect(
      arrivals.map((ofPort) => ofPort.map(({ bytes }) => parsePacket(bytes).lrh.slid)),
    ).toEqual([[2], [4], []]);
  });
});

test.for([
  ['partitionEnforcementInbound', 1, 'receiveConstraintErrors', [0x0001, 0x8001, 0x0002]],
  ['partitionEnforcementOutbound', 2, 'transmitConstraintErrors', [0x0001, 0x8001, 0x8002]],
])('%s lets through only what the P_Key table allows', ([flag, number, counter, passed]) => {
  const { fabric, a, b, s } = subnet();
  ask(a, 10, 'pKeyTable', {
    attributeModifier: number << 16,
    data: mad.PKeyTable.encode({ pKeys: [0x8001, 2] }),
  });
  setPortInfo(a, 10, { [flag]: true }, onPort(number));
  const arrivals = record(b);
  for (const pKey of [0x0001, 0x8001, 0x0002, 0x8002, 0x8003, 0x8000]) {
    a.send(
      fabric.frameOf(buildPacket({ lrh: { dlid: 2 }, bth: { opcode: Opcode.rcSendOnly, pKey } })),
    );
  }
  fabric.clock.run();
  expect(arrivals.map(({ bytes }) => parsePacket(bytes).bth.pKey)).toEqual(passed);
  expect(s.port(number).counters[counter]).toBe(3);
});

test.for([
  ['filterRawInbound', 1],
  ['filterRawOutbound', 2],
])('%s stops raw packets and no others', ([flag, number]) => {
  const { fabric, a, b } = subnet();
  const arrivals = record(b);
  const raw = buildRawPacket({ lrh: { dlid: 2 }, rwh: {}, payload: new Uint8Array(8) });
  a.send(fabric.frameOf(raw));
  setPortInfo(a, 10, { [flag]: true }, onPort(number));
  for (const packet of [raw, dataPacket(8, { dlid: 2 })]) a.send(fabric.frameOf(packet));
  fabric.clock.run();
  expect(arrivals.map(({ bytes }) => bytes.length)).toEqual([22, 34]);
});

test('a packet longer than the MTU is neither sent on nor taken in', () => {
  const { fabric, a, b } = subnet();
  setPortInfo(a, 10, { neighborMtu: 2 }, onPort(2));
  const [atA, atB] = [record(a), record(b)];
  for (const size of [512, 1024]) {
    send(a, size, { dlid: 2 });
    send(b, size, { dlid: 1 });
  }
  fabric.clock.run();
  expect([atA.length, atB.length, b.peer.counters]).toMatchObject([
    1,
    1,
    { transmitDiscards: 1, receiveErrors: 1 },
  ]);
});

test.for([
  ['icrc', dataPacket(8, { dlid: 2 }, { icrc: 1 })],
  ['dlid', dataPacket(8, { dlid: 3 })],
  ['dlid', dataPacket(8, { dlid: 0xffff })],
  ['length', dataPacket(4200, { dlid: 2 })],
  ['length', buildRawPacket({ lrh: { dlid: 2 }, rwh: {} })],
  ['vl', dataPacket(8, { dlid: 2, vl: 9 })],
])('an end port discards a packet for its %s, and shows it to its device', ([reason, packet]) => {
  const { fabric, b } = subnet();
  const seen = [];
  b.node.attach({ receive: () => seen.push('passed'), discarded: (_, __, why) => seen.push(why) });
  b.peer.send(Object.assign(fabric.frameOf(packet), { ignoreCredits: true }));
  fabric.clock.run();
  expect([seen, b.counters.receiveErrors]).toEqual([[reason], 1]);
});

describe('the head-of-queue lifetime', () => {
  function blocked(changes) {
    const { fabric, a, b } = subnet();
    setPortInfo(a, 10, changes, onPort(2));
    applyFault(fabric, { kind: 'withholdCredits', port: b });
    fabric.clock.run({ forNs: 50 });
    const startNs = fabric.clock.now;
    for (let i = 0; i < 10; i++) send(a, 8, { dlid: 2 });
    fabric.clock.run();
    return {
      lifetimes: Math.round((fabric.clock.now - startNs) / (4096 * 2 ** 8)),
      discards: b.peer.counters.transmitDiscards,
    };
  }

  test.for([
    ['discards one packet each time that it passes', { hoqLife: 8 }, 10, 10],
    ['discards them all once the lane has stalled', { hoqLife: 8, vlStallCount: 3 }, 3, 10],
    ['is endless above 19', { hoqLife: 20 }, 0, 0],
  ])('%s', ([, changes, lifetimes, discards]) => {
    expect(blocked(changes)).toEqual({ lifetimes, discards });
  });

  test('stalls a lane only for expiries in a row, with no packet sent between them', () => {
    const { fabric, a, b } = subnet();
    const arrivals = record(b);
    setPortInfo(a, 10, { hoqLife: 8, vlStallCount: 2 }, onPort(2));
    for (let round = 0; round < 3; round++) {
      const undo = applyFault(fabric, { kind: 'withholdCredits', port: b });
      fabric.clock.run({ forNs: 50 });
      send(a, 8, { dlid: 2 });
      fabric.clock.run();
      undo();
      send(a, 8, { dlid: 2 });
      fabric.clock.run();
    }
    expect([arrivals.length, b.peer.counters.transmitDiscards]).toEqual([3, 3]);
  });
});

describe('a ring of five switches', () => {
  /** Each host sends to the one `distance` ahead, always the same way round. */
  function flood(distance, prepare = (_) => {}) {
    const text = [0, 1, 2, 3, 4].map(
      (i) =>
        `Switch 3 "s${i}"\n[1] "h${i}"[1]\n[2] "s${(i + 1) % 5}"[3]\n[3] "s${(i + 4) % 5}"[2]\nCa 1 "h${i}"\n[1] "s${i}"[1] # lid ${i + 1} lmc 0\n`,
    );
    const fabric = new Fabric(parse(text.join('')), { bufferBlocks: 140 });
    const switches = fabric.nodes.filter(({ spec }) => spec.kind === 'switch');
    for (const [i, hub] of switches.entries())
      route(hub, { 1: 2, 2: 2, 3: 2, 4: 2, 5: 2, [i + 1]: 1 });
    activate(fabric);
    prepare(switches);
    for (const [i, hub] of switches.entries()) {
      for (let n = 0; n < 30; n++) send(hub.port(1).peer, 4096, { dlid: ((i + distance) % 5) + 1 });
    }
    return fabric;
  }

  test('deadlocks on shortest paths, and the cycle is named in order', () => {
    const fabric = flood(2);
    fabric.clock.run();
    const cycle = findCreditDeadlock(fabric);
    expect(
      cycle.map(({ from, vl }) => `${from.node.spec.id}[${from.number}] ${vl}`).sort(),
    ).toEqual([0, 1, 2, 3, 4].map((i) => `s${i}[2] 0`));
    expect(cycle.map(({ to }) => to.node)).toEqual(
      [...cycle.slice(1), cycle[0]].map(({ from }) => from.node),
    );
  });

  test('is found deadlocked at some moment only if it stays so', () => {
    const outcomes = [1, 2, 3].map((distance) => {
      const fabric = flood(distance);
      let history = '';
      while (!fabric.clock.run({ maxEvents: 1 })) history += findCreditDeadlock(fabric) ? 'x' : '.';
      return history.replace(/(.)\1+/g, '$1');
    });
    expect(outcomes).toEqual(['.', '.x', '.x']);
  });

  test('is not deadlocked by a host that withholds credit', () => {
    const fabric = flood(1, ([first]) =>
      applyFault(first.fabric, { kind: 'withholdCredits', node: 'h0' }),
    );
    fabric.clock.run();
    expect([fabric.findNode('h4').port(1).hasBacklog(0), findCreditDeadlock(fabric)]).toEqual([
      true,
      undefined,
    ]);
  });

  test('is freed by a head-of-queue lifetime, at the cost of packets', () => {
    const fabric = flood(2, (switches) => {
      for (const hub of switches) setPortInfo(hub.port(0), [], { hoqLife: 8 }, onPort(2));
    });
    fabric.clock.run();
    const ports = fabric.links.flat();
    expect([findCreditDeadlock(fabric), ports.some((port) => port.hasBacklog(0))]).toEqual([
      undefined,
      false,
    ]);
    expect(ports.some(({ counters }) => counters.transmitDiscards > 0)).toBe(true);
  });
});
