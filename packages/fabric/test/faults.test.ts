import { applyFault, checkFault, Fabric, FaultError, readCounters } from '@ibkit/fabric';
import { NodeInfo, SwitchInfo } from '@ibkit/mad';
import { buildPacket, formatGuid, Opcode, parsePacket } from '@ibkit/packet';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ask, cabledPair, catchTraps, parse, record, send, subnet } from './helpers.ts';

/** Sends packets numbered from 0, from `b` over both switches to `c`; gives the numbers that arrive. */
function stream({ fabric, b, c }, count, size = 8) {
  const arrivals = record(c);
  for (let psn = 0; psn < count; psn++) {
    const packet = buildPacket({
      lrh: { dlid: 3 },
      bth: { opcode: Opcode.rcSendOnly, psn },
      payload: new Uint8Array(size),
    });
    const frame = fabric.allocateFrame(packet.length);
    frame.buffer.set(packet.subarray(0, -6));
    b.send(frame);
  }
  fabric.clock.run();
  return arrivals.map(({ bytes }) => parsePacket(bytes).bth.psn);
}

const errorsOf = ({ links }) =>
  links.flat().reduce((sum, { counters }) => sum + counters.receiveErrors, 0);

describe('a packet fault', () => {
  test.for([
    [{ kind: 'drop', nth: 2 }, [0, 2, 3, 4], 0],
    [{ kind: 'drop', nth: 2, count: 3, node: 't', port: 1 }, [0, 4], 0],
    [{ kind: 'drop', node: 'c', count: Infinity }, [0, 1, 2, 3, 4], 0],
    [{ kind: 'drop', match: { opcode: 'rcAcknowledge' } }, [0, 1, 2, 3, 4], 0],
    [{ kind: 'corrupt', match: { opcode: 'rcSendOnly', psn: 3 } }, [0, 1, 2, 4], 1],
    [
      { kind: 'corrupt', match: (packet) => parsePacket(packet).bth.psn % 2, nth: 2 },
      [0, 1, 2, 4],
      1,
    ],
    [{ kind: 'duplicate', match: { psn: 1 }, count: Infinity }, [0, 1, 1, 2, 3, 4], 0],
    [{ kind: 'delay', delayNs: 1000, node: 's', port: 7 }, [1, 2, 3, 4, 0], 0],
  ])('%j lets %j arrive', ([fault, arrived, errors]) => {
    const parts = subnet();
    applyFault(parts.fabric, fault);
    expect([stream(parts, 5), errorsOf(parts.fabric)]).toEqual([arrived, errors]);
  });

  test.for([
    [{ kind: 'loss', chance: 0.1 }, 0.9 ** 3],
    [{ kind: 'loss', chance: 0.1, node: 'c' }, 0.9],
    [{ kind: 'drop', chance: 0.25 }, 0.75],
    [{ kind: 'bitErrors', rate: 1e-4, node: 's', port: 7 }, (1 - 1e-4) ** (8 * 282)],
  ])('%j spares a share of %d, and costs no credits', ([fault, share]) => {
    const parts = subnet({ bufferBlocks: 66 });
    const undo = applyFault(parts.fabric, fault);
    const { length } = stream(parts, 3000, 256);
    expect(Math.abs(length / 3000 - share)).toBeLessThan(0.03);
    expect(errorsOf(parts.fabric)).toBe(fault.kind === 'drop' ? 0 : 3000 - length);
    expect(readCounters(parts.t.port(7)).symbolErrorCounter).toBe(fault.rate ? 3000 - length : 0);
    undo();
    expect(stream(parts, 3, 4096)).toEqual([0, 1, 2]);
  });

  test('depends on the seed, and not on a capture, which shows packets as they were sent', () => {
    const run = (seed, captured) => {
      const parts = subnet({ seed });
      applyFault(parts.fabric, { kind: 'loss', chance: 0.2 });
      if (captured) parts.fabric.tap((packet) => captured.push(parsePacket(packet).vcrc.valid));
      return [stream(parts, 60), parts.fabric.clock.now];
    };
    const captured = [];
    expect(run(1, captured)).toEqual(run(1, undefined));
    expect(run(2, undefined)).not.toEqual(run(1, undefined));
    expect(captured).toEqual(Array(60).fill(true));
  });
});

describe('a cable', () => {
  test('that is pulled stays down whatever its ports do, and trains when it is back', () => {
    const { fabric, b } = subnet();
    applyFault(fabric, { kind: 'pullCable', node: 's', port: 2 });
    b.setPhysicalState('polling');
    expect([b.state, b.peer.state, readCounters(b).linkDownedCounter]).toEqual(['down', 'down', 1]);
    applyFault(fabric, { kind: 'plugCable', node: 'b' });
    expect([b.state, b.peer.state]).toEqual(['initialize', 'initialize']);
  });

  test('flaps on time, and each change is reported', () => {
    const { fabric, a, b } = subnet();
    const traps = catchTraps(a);
    const startNs = fabric.clock.now;
    const changes = [];
    b.node.attach({
      receive() {},
      portChanged: () => changes.push(`${b.state} ${(fabric.clock.now - startNs) / 1e6}`),
    });
    applyFault(fabric, { kind: 'flap', node: 'b', afterNs: 5e6, downNs: 1e6, upNs: 2e6, times: 2 });
    fabric.clock.run();
    expect([changes, traps.length]).toEqual([
      ['down 5', 'initialize 6', 'down 8', 'initialize 9'],
      4,
    ]);
  });

  test('that is degraded trains to less, until that is undone', () => {
    const { fabric, a } = cabledPair('4xHDR');
    applyFault(fabric, { kind: 'degrade', node: 'a', width: 1, speed: 'EDR', forNs: 10 });
    expect(a.peer.rate).toEqual({ width: 1, speed: 'EDR' });
    fabric.clock.run();
    expect([a.rate, a.counters.linkDowns]).toEqual([{ width: 4, speed: 'HDR' }, 2]);
  });

  test('can be moved to another port', () => {
    const { fabric, a, b, s } = subnet();
    applyFault(fabric, { kind: 'pullCable', node: 'b' });
    applyFault(fabric, { kind: 'addCable', node: 'b', to: { node: 't', port: 5 } });
    expect(NodeInfo.get.portGuid(ask(a, [1, 7, 5], 'nodeInfo').data)).toBe(b.guid);
    expect([s.port(2).peer, fabric.links.length, b.rate.speed]).toEqual([undefined, 5, 'QDR']);
  });
});

test('a switch that is off is silent, and comes back knowing nothing', () => {
  const parts = subnet();
  const { fabric, a, c, t } = parts;
  const traps = catchTraps(a);
  applyFault(fabric, { kind: 'powerOff', node: 't', afterNs: 5000 });
  expect(stream(parts, 20, 4096)).toEqual([0, 1, 2, 3]);
  expect([
    t.powered,
    c.state,
    ask(t.port(0), [], 'nodeInfo'),
    traps.map(({ from }) => from),
  ]).toEqual([false, 'down', undefined, [10]]);
  applyFault(fabric, { kind: 'powerOn', node: 't' });
  expect([c.state, t.port(0).lid, readCounters(t.port(1)).portXmitPkts]).toEqual([
    'initialize',
    0,
    0,
  ]);
  expect(SwitchInfo.decode(ask(a, [1, 7], 'switchInfo').data)).toMatchObject({
    linearFdbTop: 0,
    portStateChange: true,
  });
});

test.for([
  ['withholdCredits', 0],
  ['stopFlowControl', 15],
])('%s stops a sender after %d packets, and none is lost', ([kind, before]) => {
  const parts = subnet();
  const undo = applyFault(parts.fabric, { kind, node: 'c' });
  expect(stream(parts, 40, 4096)).toHaveLength(before);
  undo();
  expect(stream(parts, 0)).toHaveLength(40 - before);
});

test('a port that ignores credits overruns a congested neighbour', () => {
  const { fabric, b } = subnet();
  applyFault(fabric, { kind: 'withholdCredits', node: 'd' });
  for (let i = 0; i < 40; i++) send(b, 4096, { dlid: 4 });
  fabric.clock.run();
  applyFault(fabric, { kind: 'ignoreCredits', node: 'b' });
  fabric.clock.run();
  expect(b.peer.counters.bufferOverruns).toBe(40 - 15);
});

test('a repair undoes the faults of a link, of a node or of the whole fabric', () => {
  const { fabric, b, c, d } = subnet();
  for (const node of ['b', 'c']) applyFault(fabric, { kind: 'pullCable', node });
  applyFault(fabric, { kind: 'powerOff', node: 'd' });
  const upAfter = (site) => {
    applyFault(fabric, { kind: 'repair', ...site });
    return [b, c, d].map(({ state }) => state !== 'down');
  };
  expect([{ node: 's', port: 2 }, { node: 't' }, {}].map(upAfter)).toEqual([
    [true, false, false],
    [true, true, false],
    [true, true, true],
  ]);
});

test('a fault that is called off never strikes, and takes no time', () => {
  const { fabric, b } = subnet();
  const startNs = fabric.clock.now;
  applyFault(fabric, { kind: 'pullCable', port: b, afterNs: 1e9 })();
  expect([fabric.clock.run(), fabric.clock.now, b.state]).toEqual([true, startNs, 'active']);
});

test('a node is found by its GUID, that of a port, or a new name', () => {
  const { fabric, c } = subnet();
  for (const [i, node] of [formatGuid(c.node.spec.guid), c.guid.toString(16), 'name 1'].entries()) {
    applyFault(fabric, { kind: 'rename', node, description: `name ${i}` });
    expect(c.node.description).toBe(`name ${i}`);
  }
});

test.for([
  [null, /^a fault's kind cannot be undefined; the kinds are addCable, bitErrors, /],
  [{ kind: 'constructor' }, /^a fault's kind cannot be "constructor"/],
  [{ kind: 'loss' }, 'loss: chance must be a number from 0 to 1, but is missing'],
  [{ kind: 'loss', chance: '1%' }, 'loss: chance must be a number from 0 to 1, not "1%"'],
  [
    { kind: 'pullCable', nod: 'a' },
    'pullCable: "nod" is not one of its fields: kind, node, port, afterNs, forNs',
  ],
  [{ kind: 'pullCable' }, 'pullCable: it needs a node'],
  [
    { kind: 'pullCable', node: 'x\x1b' },
    /^pullCable: no node has the id, description or GUID "x[ -~\ufffd]+"$/,
  ],
  [{ kind: 'pullCable', node: 's' }, 'pullCable: it needs a port, since "s" has 4 cables'],
  [{ kind: 'pullCable', node: 's', port: 21 }, 'pullCable: "s" has ports 0 to 20, and no port 21'],
  [{ kind: 'pullCable', node: 's', port: 3 }, 'pullCable: port 3 of "s" has no cable'],
  [{ kind: 'powerOff', node: 's', port: 3 }, 'powerOff: it is for a whole node, not a port'],
  [{ kind: 'powerOn', node: 's', forNs: 3 }, 'powerOn: it cannot be undone, so it takes no forNs'],
  [
    { kind: 'degrade', node: 'a', speed: 'EDR' },
    'degrade: the link is 4xQDR, so it cannot fall to 4xEDR',
  ],
  [{ kind: 'degrade', node: 'a', width: 3 }, 'degrade: width must be one of 1, 2, 4, 8, 12, not 3'],
  [
    { kind: 'drop', match: { psn: -1 } },
    'drop: match.psn must be a whole number from 0 to 16777215, not -1',
  ],
  [
    { kind: 'addCable', node: 's', port: 3, to: { node: 'c' } },
    'addCable: port 1 of "c" already has a cable',
  ],
  [
    { kind: 'setCounter', node: 'a', counter: 'portRcvErrors', value: -1 },
    /value must be a whole number/,
  ],
])('%j is refused', ([fault, message]) => {
  expect(() => applyFault(subnet().fabric, fault)).toThrow(message);
});

test('a description that several nodes share is refused', () => {
  const fabric = new Fabric(
    parse('Ca 1 "a" # "twin"\n[1] "b"[1]\nCa 1 "b" # "twin"\n[1] "a"[1]\n'),
  );
  expect(() => checkFault(fabric, { kind: 'powerOff', node: 'twin' })).toThrow(
    '2 nodes are called "twin": give an id, such as "a"',
  );
});

test('any faults either are refused or leave the clock able to end, with every buffer free after a repair', () => {
  const extras = {
    flap: { downNs: 700, upNs: 900, times: 3 },
    degrade: { width: 1 },
    loss: { chance: 0.5 },
    delay: { delayNs: 3000, count: 5 },
    duplicate: { count: 5 },
    rename: { description: 'x' },
    addCable: { to: { node: 't', port: 2 } },
  };
  const kinds = [
    ...Object.keys(extras),
    ...'pullCable plugCable powerOff powerOn drop withholdCredits ignoreCredits overrun stopFlowControl repair'.split(
      ' ',
    ),
  ];
  const site = fc.constantFrom(
    {},
    { node: 'b' },
    { node: 'c' },
    { node: 't' },
    { node: 's', port: 7 },
  );
  const fault = fc
    .tuple(fc.constantFrom(...kinds), site, fc.nat(20_000))
    .map(([kind, where, afterNs]) => ({ kind, afterNs, ...where, ...extras[kind] }));
  fc.assert(
    fc.property(fc.array(fault, { maxLength: 8 }), (faults) => {
      const parts = subnet({ bufferBlocks: 100 });
      const { fabric } = parts;
      for (const each of faults) {
        try {
          applyFault(fabric, each);
        } catch (error) {
          expect(error).toBeInstanceOf(FaultError);
        }
      }
      stream(parts, 25, 4096);
      applyFault(fabric, { kind: 'repair' });
      const ports = fabric.links.flat();
      for (const port of ports) if (port.state === 'initialize') port.advanceTo('armed');
      for (const port of ports) if (port.state === 'armed') port.advanceTo('active');
      // A buffer has room for just one of these, so any credit that has leaked leaves it waiting.
      for (const port of ports) send(port, 4096, { dlid: 60 });
      expect(fabric.clock.run({ maxEvents: 1e5 })).toBe(true);
      expect(
        fabric.links.flat().filter((port) => port.state === 'down' || port.hasBacklog(0)).length,
      ).toBe(0);
    }),
    { numRuns: 150 },
  );
});
