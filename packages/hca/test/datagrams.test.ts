import { Fabric, parseTopology } from '@ibkit/fabric';
import { Adapter, connect } from '@ibkit/hca';
import { describe, expect, test } from 'vitest';
import { hex } from '#oracle';
import { codeOf, FAMILIES, Q_KEY, rig } from './rig.ts';

const GROUP = hex('ff12401bffff00000000000000000001');

describe.for(FAMILIES)('%s', (family) => {
  const udRig = (more) => rig({ family, queuePair: { type: 'ud' }, ...more });

  test.for([false, true])(
    'a datagram lands 40 bytes in, after its GRH if it has one: %s',
    (hasGrh) => {
      const { a, b, wire, post, toB, complete } = udRig();
      const before = b.region.bytes.slice(0, 40);
      const global = { dgid: b.adapter.gid(), trafficClass: 0xff, flowLabel: 0x12345, hopLimit: 3 };
      b.qp.postReceive({ local: [b.region.segment(0, 30), b.region.segment(30, 111)] });
      post('send', 101, { to: toB({ sl: 4, global: hasGrh ? global : undefined }), immediate: 9 });
      expect(complete()).toMatchObject([
        [{ status: 'success', length: 101 }],
        [{ length: 141, immediate: 9, source: { lid: 1, qpn: a.qp.qpn, sl: 4, hasGrh } }],
      ]);
      // 12 bytes of BTH, 8 of DETH, 4 immediate, 104 of payload and 4 of ICRC make 0x84.
      const grh = Uint8Array.of(...hex('6ff1234500841b03'), ...a.adapter.gid(), ...b.adapter.gid());
      expect(b.region.bytes.slice(0, 40)).toEqual(hasGrh ? grh : before);
      expect(b.region.bytes.slice(40, 141)).toEqual(a.region.bytes.slice(0, 101));
      expect(wire[0][0] >> 4).toBe(4);
    },
  );

  test.for([
    ['a wrong Q_Key', 8, { qKey: 5 }],
    ['no such queue pair', 8, { qpn: 0xdeadbeef }],
    ['no room for the GRH', 100, {}],
  ])('one with %s is dropped, and the receive stays for the next', ([, length, change]) => {
    const { b, post, toB, complete } = udRig();
    b.qp.postReceive({ id: 1, local: b.region.segment(0, 100) });
    post('send', length, { to: { ...toB(), ...change } });
    post('send', 60, { to: { ...toB(), qKey: 0x8000_0000 } });
    expect(complete()).toMatchObject([
      [{ status: 'success' }, { status: 'success' }],
      [{ id: 1, length: 100 }],
    ]);
    expect(b.adapter.counters.droppedPackets).toBe(1);
  });

  test.for([
    ['send', 4097, 'localLength'],
    ['write', 8, 'localQpOperation'],
  ])(
    'a %s of %i bytes stops the send queue alone, until it is restarted',
    ([operation, length, status]) => {
      const { a, b, post, toB, finish } = udRig({ delayNs: 50 });
      a.qp.postReceive({ local: a.region });
      post(operation, length, { to: toB() });
      post('send', 8, { to: toB() });
      expect([finish()[0], a.qp.state]).toEqual([[status, 'flushed'], 'sendQueueError']);
      b.qp.postSend({
        operation: 'send',
        to: { handle: b.domain.createAddressHandle({ dlid: 1 }), qpn: a.qp.qpn, qKey: Q_KEY },
      });
      a.qp.modify({ state: 'readyToSend' });
      post('send', 4096, { to: toB() });
      expect(finish()[0]).toEqual(['success', 'success']);
    },
  );

  test("each attached queue pair gets one copy of a multicast, the sender's neighbours too", () => {
    const { fabric, a, b, post, toB } = udRig({ delayNs: 50 });
    const members = [a, b, b, b].map(({ domain, region }) => {
      const qp = domain.createQueuePair({ type: 'ud' });
      qp.activate({ qKey: Q_KEY });
      for (let i = 0; i < 2; i++) qp.postReceive({ local: region.segment(1000) });
      for (let i = 0; i < 2; i++) qp.attachMulticast(GROUP, 0xc001);
      return qp;
    });
    expect(codeOf(() => members[3].destroy())).toBe('EBUSY');
    members[3].detachMulticast(GROUP, 0xc001);
    post('send', 8, { to: { ...toB({ dlid: 0xc001, global: { dgid: GROUP } }), qpn: 0xffffff } });
    fabric.clock.run();
    expect(members.map(({ receiveCq }) => receiveCq.poll().length)).toEqual([1, 1, 1, 0]);
    expect(b.region.bytes.slice(1024, 1040)).toEqual(GROUP);
    members[3].destroy();
  });

  test("only Arbel's WQE shows that an address handle is another domain's", () => {
    const { a, post, toB, finish } = udRig();
    post('send', 8, {
      to: { ...toB(), handle: a.adapter.createProtectionDomain().createAddressHandle({ dlid: 2 }) },
    });
    expect(finish()[0]).toEqual([family === 'arbel' ? 'localQpOperation' : 'success']);
  });
});

test.for([
  [0x8005, 0x8005, 'success'],
  [0x0005, 0x8005, 'success'],
  [0x0005, 0x0005, 'transportRetriesExceeded'],
  [0x8005, 0x8006, 'transportRetriesExceeded'],
])('P_Keys %i and %i give %s', ([near, far, status]) => {
  const { a, b, post, packets, finish } = rig({ connection: { pKeyIndex: 1 } });
  a.adapter.port.pKeys = [0xffff, near];
  b.adapter.port.pKeys = [0xffff, far];
  post('write', 8);
  expect([finish()[0], packets[0].bth.pKey]).toEqual([[status], near]);
});

test('a bad P_Key and a bad Q_Key raise traps 257 and 258', () => {
  const { fabric, a, b, post, toB } = rig({ queuePair: { type: 'ud' } });
  b.adapter.port.smLid = 1;
  const traps = new Set();
  a.adapter.node.smps.serve((mad) => traps.add(Buffer.from(mad).readUInt16BE(68)));
  post('send', 8, { to: { ...toB(), qKey: 1 } });
  fabric.clock.run();
  a.adapter.port.pKeys = [0x8001];
  post('send', 8, { to: toB() });
  fabric.clock.run({ forNs: 5e9 });
  expect([...traps].sort()).toEqual([257, 258]);
});

test('with LMC, path bits choose the source LID, and the receiver learns its own', () => {
  const { a, b, post, toB, complete } = rig({ queuePair: { type: 'ud' } });
  Object.assign(a.adapter.port, { lid: 4, lmc: 2 });
  Object.assign(b.adapter.port, { lid: 8, lmc: 2 });
  b.qp.postReceive({ local: b.region });
  post('send', 8, { to: toB({ dlid: 10, pathBits: 3 }) });
  expect(complete()[1][0].source).toMatchObject({ lid: 7, pathBits: 2 });
});

test("a cable between an adapter's two ports carries their queue pairs' packets", () => {
  const fabric = new Fabric(
    parseTopology({ source: 'loop', text: 'Ca 2 "a"\n[1] "a"[2]\n[2] "a"[1]\n' }),
  );
  const { ports } = fabric.nodes[0];
  for (const port of ports) port.lid = port.number;
  for (const state of ['armed', 'active']) for (const port of ports) port.advanceTo(state);
  const domain = new Adapter(fabric.nodes[0]).createProtectionDomain();
  const [near, far] = [1, 2].map((port) => domain.createQueuePair({ port }));
  connect(near, far);
  near.postSend({ operation: 'write', remote: { address: 0n, key: 0 } });
  fabric.clock.run();
  expect([
    near.sendCq.poll()[0].status,
    ...ports.map(({ counters }) => counters.transmittedPackets),
  ]).toEqual(['success', 1, 1]);
});
