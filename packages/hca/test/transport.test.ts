import { connect } from '@ibkit/hca';
import { Syndrome } from '@ibkit/packet';
import { describe, expect, test } from 'vitest';
import { losing, rig } from './rig.ts';

const post = (a, b, operation, length, more = {}) =>
  a.qp.postSend({ operation, local: a.region.segment(0, length), remote: b.region, ...more });

describe('segmentation, by IBA 9.4', () => {
  test('a WRITE has its RETH first, and one ACK for its last PSN', () => {
    const { a, b, packets, trace, finish } = rig({ connection: { mtu: 256 } });
    const after = b.region.bytes.slice(701);
    post(a, b, 'write', 701);
    expect(finish()).toEqual([['success'], []]);
    expect(trace()).toEqual([
      'WriteFirst 100',
      'WriteMiddle 101',
      'WriteLast 102',
      'Acknowledge 102',
    ]);
    expect(packets).toMatchObject([
      {
        lrh: { slid: 1, dlid: 2 },
        reth: { virtualAddress: b.region.address, rKey: b.region.key, dmaLength: 701 },
      },
      { bth: { ackRequest: false, destQp: b.qp.qpn }, payload: { length: 256 } },
      { bth: { ackRequest: true, padCount: 3 }, payload: { length: 189 } },
      { bth: { destQp: a.qp.qpn }, aeth: { syndrome: 0x1f, msn: 1 } },
    ]);
    expect(b.region.bytes).toEqual(Uint8Array.of(...a.region.bytes.slice(0, 701), ...after));
  });

  test('a READ takes a PSN for each of its responses, across the wrap', () => {
    const { a, b, packets, trace, finish } = rig({
      queuePair: { psn: 0xfffffe },
      connection: { mtu: 256 },
    });
    post(a, b, 'read', 700);
    post(a, b, 'read', 0);
    expect(finish()).toEqual([['success', 'success'], []]);
    expect(trace()).toEqual([
      'ReadRequest 16777214',
      'ReadRequest 1',
      'ReadResponseFirst 16777214',
      'ReadResponseMiddle 16777215',
      'ReadResponseLast 0',
      'ReadResponseOnly 1',
    ]);
    expect(packets.slice(2).map(({ aeth }) => aeth?.msn)).toEqual([1, undefined, 1, 2]);
    expect(a.region.bytes.slice(0, 700)).toEqual(b.region.bytes.slice(0, 700));
  });

  test('a SEND is gathered, and scattered into the next receive', () => {
    const { fabric, a, b } = rig({ connection: { mtu: 256 } });
    b.qp.postReceive({ id: 7, local: [b.region.segment(5000, 10), b.region.segment(0, 1000)] });
    a.qp.postSend({
      id: 9,
      operation: 'send',
      local: [a.region.segment(900, 300), a.region.segment(0, 212)],
    });
    fabric.clock.run();
    expect(a.qp.sendCq.poll()).toEqual([
      { id: 9, status: 'success', operation: 'send', length: 512, qpn: a.qp.qpn },
    ]);
    expect(b.qp.receiveCq.poll()).toMatchObject([{ id: 7, operation: 'receive', length: 512 }]);
    expect([...b.region.bytes.slice(5000, 5010), ...b.region.bytes.slice(0, 502)]).toEqual([
      ...a.region.bytes.slice(900, 1200),
      ...a.region.bytes.slice(0, 212),
    ]);
  });

  test('no more READs are out than allowed', () => {
    const { a, b, trace, finish } = rig({ connection: { maxOutstandingReads: 1 } });
    for (let i = 0; i < 2; i++) post(a, b, 'read', 8);
    finish();
    expect(trace()).toEqual([
      'ReadRequest 100',
      'ReadResponseOnly 100',
      'ReadRequest 101',
      'ReadResponseOnly 101',
    ]);
  });

  test('two queue pairs of one port talk without the wire, though a tap sees them', () => {
    const { fabric, a, packets } = rig();
    const hops = fabric.packetHops;
    const [near, far] = [a.domain.createQueuePair(), a.domain.createQueuePair()];
    connect(near, far);
    near.postSend({
      operation: 'write',
      local: a.region.segment(0, 9000),
      remote: a.region.segment(10000),
    });
    fabric.clock.run();
    expect([near.sendCq.poll()[0].status, fabric.packetHops]).toEqual(['success', hops]);
    // Three packets of the WRITE, and its ACK.
    expect(packets).toHaveLength(4);
    expect(a.region.bytes.slice(10000, 19000)).toEqual(a.region.bytes.slice(0, 9000));
  });
});

describe('recovery', () => {
  test('a gap gets one NAK, and the requester goes back to it', () => {
    const { a, b, packets, trace, finish } = rig({ connection: { mtu: 256 }, lose: losing(1) });
    post(a, b, 'write', 1024);
    expect(finish()).toEqual([['success'], []]);
    expect(trace().slice(4)).toEqual([
      'Acknowledge 101',
      'WriteMiddle 101',
      'WriteMiddle 102',
      'WriteLast 103',
      'Acknowledge 103',
    ]);
    expect([packets[4].aeth.syndrome, a.adapter.counters.retransmits]).toEqual([
      Syndrome.psnSequenceError,
      3,
    ]);
  });

  test('a lost ACK costs a timeout, and the SEND is not delivered twice', () => {
    const { fabric, a, b, finish } = rig({ connection: { timeout: 10 }, lose: losing(1) });
    const startNs = fabric.clock.now;
    for (let i = 0; i < 2; i++) b.qp.postReceive({ local: b.region });
    post(a, b, 'send', 8);
    expect(finish()).toEqual([['success'], ['success']]);
    expect((fabric.clock.now - startNs) / (4096 * 1024)).toBeCloseTo(1, 3);
  });

  test('a READ asks again for only what is missing', () => {
    const { a, b, packets, finish } = rig({ connection: { mtu: 256 }, lose: losing(2) });
    post(a, b, 'read', 1000);
    expect(finish()).toEqual([['success'], []]);
    expect(packets.filter(({ reth }) => reth)[1]).toMatchObject({
      bth: { psn: 101 },
      reth: { virtualAddress: b.region.address + 256n, dmaLength: 744 },
    });
    expect(a.region.bytes.slice(0, 1000)).toEqual(b.region.bytes.slice(0, 1000));
  });

  test('a SEND waits for a receive to be posted', () => {
    const { fabric, a, b, packets, finish } = rig();
    post(a, b, 'send', 8);
    fabric.clock.after(1_000_000, () => b.qp.postReceive({ local: b.region }));
    expect(finish()).toEqual([['success'], ['success']]);
    expect(packets.flatMap(({ aeth }) => aeth?.syndrome ?? [])).toEqual([0x2c, 0x2c, 0x1f]);
  });

  test('a message that takes longer than its timeout asks for ACKs on the way, and is sent once', () => {
    // 1 MiB takes 270 µs on this cable, and the timeout is 66 µs.
    const { a, b, packets, finish } = rig({
      size: 2 ** 20,
      connection: { timeout: 4, retryCount: 0 },
    });
    post(a, b, 'write', 2 ** 20);
    expect(finish()).toEqual([['success'], []]);
    expect(packets.filter(({ payload }) => payload.length > 0)).toHaveLength(256);
  });

  test('an RNR NAK shows that the peer is there, so losses on either side of it do not add up', () => {
    // The SEND is lost, refused, lost again and taken: two losses, with one retry allowed.
    const { fabric, a, b, trace, finish } = rig({
      connection: { timeout: 4, retryCount: 1 },
      lose: losing(0, 3),
    });
    post(a, b, 'send', 8);
    fabric.clock.run({ until: () => a.adapter.counters.rnrNaks > 0 });
    b.qp.postReceive({ local: b.region });
    expect(finish()).toEqual([['success'], ['success']]);
    expect(trace().filter((packet) => packet === 'SendOnly 100')).toHaveLength(4);
  });

  test('a dead link ends in retries exceeded, after each retry', () => {
    const { a, b, trace, finish } = rig({ connection: { retryCount: 2 }, lose: () => true });
    post(a, b, 'write', 8);
    expect([finish(), trace().length]).toEqual([[['transportRetriesExceeded'], []], 3]);
  });
});

describe('a request that fails completes in its turn, and flushes what follows', () => {
  const elsewhere = ({ adapter }) =>
    adapter.createProtectionDomain().registerMemory(new Uint8Array(8));
  const readOnly = ({ domain }) => domain.registerMemory(new Uint8Array(8), ['remoteRead']);
  const writeOnly = ({ domain }) =>
    domain.registerMemory(new Uint8Array(8), ['localWrite', 'remoteWrite']);
  const gone = ({ domain }) => {
    const region = domain.registerMemory(new Uint8Array(8));
    region.deregister();
    return region;
  };

  test.for([
    [
      'a wrong R_Key',
      'write',
      (_, b) => ({ remote: { ...b.region, key: b.region.key ^ 1 } }),
      'remoteAccess',
    ],
    [
      'a range past the end',
      'read',
      (_, b) => ({ remote: b.region.segment(65530) }),
      'remoteAccess',
    ],
    [
      'a range before the start',
      'write',
      (_, b) => ({ remote: b.region.segment(-1) }),
      'remoteAccess',
    ],
    ["another domain's memory", 'write', (_, b) => ({ remote: elsewhere(b) }), 'remoteAccess'],
    ['no right to write', 'write', (_, b) => ({ remote: readOnly(b) }), 'remoteAccess'],
    ['no right to read', 'read', (_, b) => ({ remote: writeOnly(b) }), 'remoteAccess'],
    ['a stale L_Key', 'write', (a) => ({ local: gone(a) }), 'localProtection'],
    ['a READ into read-only memory', 'read', (a) => ({ local: readOnly(a) }), 'localProtection'],
    ['no receive, ever', 'send', () => ({}), 'rnrRetriesExceeded'],
  ])('%s', ([, operation, fault, status]) => {
    const { a, b, finish } = rig();
    post(a, b, 'write', 9000);
    post(a, b, operation, 8, { ...fault(a, b), signaled: false });
    post(a, b, 'write', 8);
    expect(finish()).toEqual([['success', status, 'flushed'], []]);
    post(a, b, 'write', 8);
    a.qp.postReceive({ local: a.region });
    expect([a.qp.state, finish()]).toEqual(['error', [['flushed', 'flushed'], []]]);
  });

  test.for([
    ['too small', (b) => b.region.segment(0, 4097), 'remoteInvalidRequest', 'localLength'],
    ['not writable', readOnly, 'remoteOperation', 'localProtection'],
  ])('a receive that is %s', ([, buffer, atSender, atReceiver]) => {
    const { a, b, finish } = rig();
    b.qp.postReceive({ local: buffer(b) });
    b.qp.postReceive({ local: b.region });
    post(a, b, 'send', 5000);
    expect(finish()).toEqual([[atSender], [atReceiver, 'flushed']]);
  });

  test.for([
    ['write', 'a', 'localProtection'],
    ['write', 'b', 'remoteAccess'],
    ['read', 'a', 'localProtection'],
    ['read', 'b', 'remoteAccess'],
  ])('a %s whose memory at %s goes away midway', ([operation, side, status]) => {
    const hosts = rig();
    post(hosts.a, hosts.b, operation, 65536);
    hosts.fabric.clock.after(5000, () => hosts[side].region.deregister());
    expect(hosts.finish()[0]).toEqual([status]);
  });
});
