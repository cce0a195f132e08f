import { applyFault } from '@ibkit/fabric';
import { decodeNotice, MadHeader, Method, MgmtClass, PKeyTable } from '@ibkit/mad';
import { buildPacket, Opcode, parseGid, parsePacket } from '@ibkit/packet';
import { describe, expect, test } from 'vitest';
import { hasTshark, hex, tshark, writeCapture } from '#oracle';
import {
  ask,
  askQp1,
  catchTraps,
  dataPacket,
  portInfo,
  send,
  setPortInfo,
  subnet,
} from './helpers.ts';

const PERFORMANCE = { mgmtClass: MgmtClass.performance, attributeId: 1 };
const GRH = { sgid: parseGid('fe80::b'), dgid: parseGid('fe80::c') };
const GIDS = 'fe80000000000000000000000000000b fe80000000000000000000000000000c';

// Each notice is worked out by hand from IBA 14.2.5.1: type, producer, number, issuer, toggle and
// count, and then the details. Zeros follow. `judged` is what tshark must read from it.
const CAUSES = [
  {
    trap: 128,
    cause: ({ fabric }) => applyFault(fabric, { kind: 'pullCable', node: 'c' }),
    notice: '81 000002 0080 000b 0000  000b',
    judged: { lidaddr: 11 },
  },
  {
    trap: 129,
    cause({ fabric, b }) {
      applyFault(fabric, { kind: 'loss', node: 'c', chance: 1 });
      for (let i = 0; i < 9; i++) send(b, 8, { dlid: 3 });
      applyFault(fabric, { kind: 'repair', afterNs: 400 });
    },
    notice: '81 000001 0081 0003 0000  0000 0003 01',
    judged: { lidaddr: 3, portno: 1 },
  },
  {
    trap: 130,
    cause({ fabric, d }) {
      applyFault(fabric, { kind: 'overrun', node: 's', port: 18 });
      for (let i = 0; i < 600; i++) send(d, 4096, { dlid: 3 });
    },
    notice: '81 000002 0082 000a 0000  0000 000a 12',
    judged: { lidaddr: 10, portno: 18 },
  },
  {
    trap: 131,
    cause: ({ fabric }) => applyFault(fabric, { kind: 'stopFlowControl', node: 'b' }),
    notice: '81 000002 0083 000a 0000  0000 000a 02',
    judged: { lidaddr: 10, portno: 2 },
  },
  {
    trap: 144,
    cause: ({ fabric }) => applyFault(fabric, { kind: 'rename', node: 'c', description: 'new' }),
    notice: '84 000001 0090 0003 0000  0000 0003 0001 06610a48 0001',
    judged: { lidaddr: 3, otherlocalchanges: 1, capabilitymask: 0x06610a48 },
  },
  {
    trap: 144,
    cause: ({ b }) => Object.assign(b, { isSm: true }),
    notice: '84 000001 0090 0002 0000  0000 0002 0000 06610a4a 0000',
    judged: { lidaddr: 2, otherlocalchanges: 0, capabilitymask: 0x06610a4a },
  },
  {
    trap: 144,
    cause: ({ a }) =>
      setPortInfo(a, 11, { linkWidthEnabled: 1, linkSpeedEnabled: 3 }, { attributeModifier: 1 }),
    notice: '84 000002 0090 000b 0000  0000 000b 0001 44601a48 0006',
    judged: { lidaddr: 11, otherlocalchanges: 1 },
  },
  {
    trap: 145,
    cause: ({ fabric }) =>
      applyFault(fabric, { kind: 'setSystemImageGuid', node: 't', guid: '0x0102030405060708' }),
    notice: '84 000002 0091 000b 0000  0000 000b 0000 0102030405060708',
    judged: { lidaddr: 11, systemimageguid: 0x0102030405060708n },
  },
  {
    trap: 256,
    cause({ a, b }) {
      setPortInfo(a, 3, { mKey: 7n, mKeyProtectBits: 2 });
      ask(b, 3, 'portInfo', { attributeModifier: 1, mKey: 0xbadn });
    },
    notice: '82 000001 0100 0003 0000  0000 0002 0000 01 00 0015 00000001 0000000000000bad',
    judged: { lidaddr: 2, method: 1, attributeid: 0x15, attributemodifier: 1, mkey: 0xbad },
  },
  {
    trap: 256,
    cause({ a, b }) {
      setPortInfo(a, 3, { mKey: 7n });
      ask(b, [1, 7, 1], 'ledInfo', { data: Uint8Array.of(0x80) });
    },
    notice:
      '82 000001 0100 0003 0000  0000 ffff ffff 02 00 0031 00000000 0000000000000000 00 83 00020701',
    judged: { lidaddr: 0xffff, drslid: 0xffff, method: 2, drnotice: 1, drhopcount: 3 },
  },
  {
    trap: 257,
    cause: ({ b }) => askQp1(b, { lid: 3, pKey: 0x8123, sl: 5, grh: GRH }, PERFORMANCE),
    notice: `82 000001 0101 0003 0000  0000 0002 0003 00008123 50000001 00000001 ${GIDS}`,
    judged: {
      lidaddr1: 2,
      lidaddr2: 3,
      key: 0x8123,
      sl: 5,
      qp1: 1,
      qp2: 1,
      gidaddr1: 'fe80::b',
      gidaddr2: 'fe80::c',
    },
  },
  {
    trap: 258,
    cause: ({ b }) => askQp1(b, { lid: 11, qKey: 0x11223344 }, PERFORMANCE),
    notice: '82 000002 0102 000b 0000  0000 0002 000b 11223344 00000001 00000001',
    judged: { lidaddr1: 2, lidaddr2: 11, key: 0x11223344, qp1: 1, qp2: 1 },
  },
  {
    trap: 259,
    cause({ fabric, a, b }) {
      setPortInfo(a, 10, { partitionEnforcementInbound: true }, { attributeModifier: 2 });
      const bth = { opcode: Opcode.udSendOnly, pKey: 0x8123, destQp: 0x456 };
      const lrh = { slid: 2, dlid: 3, sl: 1 };
      b.send(fabric.frameOf(buildPacket({ lrh, grh: GRH, bth, deth: { srcQp: 0x789 } })));
    },
    notice: `82 000002 0103 000a 0000  ff00 0002 0003 8123 10000789 00000456 ${GIDS} 000a 02`,
    // tshark 4.0 takes `dataValid` for an IPv6 address, and reads no further.
    judged: {},
  },
];

function provoke({ cause }) {
  const parts = subnet();
  const traps = catchTraps(parts.a, { mKey: 7n });
  const packets = [];
  parts.a.peer.tap((packet) => {
    const { payload } = parsePacket(packet);
    if (MadHeader.get.method(payload) === Method.trap) packets.push(packet.slice());
  });
  cause(parts);
  parts.fabric.clock.run({ forNs: 1e9 });
  return { traps, packets };
}

test.for(CAUSES)('trap $trap reaches the manager once, as $notice', (row) => {
  const { traps } = provoke(row);
  const notice = new Uint8Array(64);
  notice.set(hex(row.notice));
  expect(traps.map(({ data }) => data)).toEqual([notice]);
  expect(traps[0]).toMatchObject({
    mgmtClass: 1,
    attributeId: 2,
    from: decodeNotice(traps[0].data).issuerLid,
  });
});

test.skipIf(!hasTshark())('tshark reads the same from each of them', async () => {
  const expected = CAUSES.map(({ trap, judged }) => ({
    'infiniband.notice.trapnumberdeviceid': trap,
    ...Object.fromEntries(
      Object.entries(judged).map(([name, value]) => [`infiniband.trap.${name}`, value]),
    ),
  }));
  const path = writeCapture(CAUSES.flatMap((row) => provoke(row).packets));
  const frames = await tshark(path, [...new Set(expected.flatMap(Object.keys))]);
  const read = expected.map((fields, i) =>
    Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [
        name,
        value.constructor(frames[i][name] ?? -1),
      ]),
    ),
  );
  expect(read).toEqual(expected);
});

describe('a trap', () => {
  test('is repeated, ever more slowly, until it is repressed, and never holds the clock up', () => {
    const { fabric, a, c } = subnet();
    setPortInfo(a, 3, { subnetTimeout: 10 });
    const traps = catchTraps(a, { repress: false });
    c.node.description = 'new';
    expect([fabric.clock.run(), traps.length]).toEqual([true, 1]);
    fabric.clock.run({ forNs: 8 * 4096 * 1024 });
    const periods = traps.map(({ timeNs }) =>
      Math.round((timeNs - traps[0].timeNs) / (4096 * 1024)),
    );
    expect(periods).toEqual([0, 1, 3, 7]);
    expect(new Set(traps.map(({ transactionId }) => transactionId)).size).toBe(1);

    const { transactionId } = traps[0];
    const repress = (fields) => ask(a, 3, 'notice', { method: Method.trapRepress, ...fields });
    expect(repress({ transactionId: transactionId + 1n })).toBeUndefined();
    expect(fabric.clock.nextEventNs).toBeLessThan(Infinity);
    repress({ transactionId });
    expect(fabric.clock.nextEventNs).toBe(Infinity);
  });

  test('that is lost arrives with its repeat', () => {
    const { fabric, a } = subnet();
    const traps = catchTraps(a);
    applyFault(fabric, { kind: 'drop', match: { method: Method.trap } });
    applyFault(fabric, { kind: 'pullCable', node: 'b' });
    expect([fabric.clock.run(), traps.length]).toEqual([true, 0]);
    fabric.clock.run({ forNs: 1e9 });
    expect(traps).toHaveLength(1);
  });

  test('is followed by the latest of its kind that arose while it was outstanding', () => {
    const { fabric, a, c } = subnet();
    const traps = catchTraps(a);
    c.node.systemImageGuid = 1n;
    fabric.clock.run({ forNs: 600 });
    for (const guid of [2n, 3n]) c.node.systemImageGuid = guid;
    fabric.clock.run({ forNs: 1e9 });
    expect(traps.map(({ data }) => decodeNotice(data).details.systemImageGuid)).toEqual([1n, 3n]);
  });

  test('is not sent by a port that knows of no manager', () => {
    const { fabric, c } = subnet();
    const before = fabric.packetHops;
    c.smLid = 0;
    c.node.description = 'new';
    fabric.clock.run({ forNs: 1e9 });
    expect(fabric.packetHops).toBe(before);
  });
});

test('damaged packets raise trap 129 only when they outnumber sound ones by more than the threshold', () => {
  const { fabric, a, b } = subnet();
  setPortInfo(a, 10, { localPhyErrors: 2 }, { attributeModifier: 2 });
  const traps = catchTraps(a);
  const sendAll = (pattern) => {
    for (const mark of pattern)
      b.send(fabric.frameOf(dataPacket(8, { dlid: 3 }, mark === 'x' ? { vcrc: 0 } : {})));
    fabric.clock.run();
    return [traps.length, b.peer.counters.linkIntegrityErrors];
  };
  expect([sendAll('xx..xx.x'), sendAll('x')]).toEqual([
    [0, 0],
    [1, 1],
  ]);
});

test('overruns raise trap 130 only if they go on for period after period', () => {
  const { fabric, a, b } = subnet();
  const traps = catchTraps(a);
  applyFault(fabric, { kind: 'overrun', port: b.peer });
  for (let i = 0; i < 50; i++) fabric.clock.after(i * 140_000, () => send(b, 8, { dlid: 3 }));
  fabric.clock.run();
  expect([traps.length, b.peer.counters.bufferOverruns]).toEqual([0, 50]);
});

test('a port counts bad keys in its PortInfo, and two limited members cannot talk', () => {
  const { a, b } = subnet();
  const limit = (lid) => ask(a, lid, 'pKeyTable', { data: PKeyTable.encode({ pKeys: [0x7fff] }) });
  limit(3);
  expect(askQp1(b, 3, PERFORMANCE).status).toBe(0);
  limit(2);
  expect([
    askQp1(b, 3, PERFORMANCE),
    askQp1(a, { lid: 3, qKey: 1 }, PERFORMANCE),
    askQp1(b, 3, PERFORMANCE),
  ]).toEqual([undefined, undefined, undefined]);
  expect(portInfo(a, 3)).toMatchObject({ pKeyViolations: 2, qKeyViolations: 1 });
  setPortInfo(a, 3, { pKeyViolations: 0 });
  expect(portInfo(a, 3)).toMatchObject({ pKeyViolations: 0, qKeyViolations: 1 });
});
