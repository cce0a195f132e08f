import { applyFault } from '@ibkit/fabric';
import { connect } from '@ibkit/hca';
import { describe, expect, test } from 'vitest';
import { codeOf, FAMILIES, losing, rig } from './rig.ts';

const word = ({ region }, at = 0) => Buffer.from(region.bytes.buffer).readBigUInt64LE(at);

describe.for(FAMILIES)('%s', (family) => {
  test.for([256, 512, 1024, 2048, 4096])('3 MB go both ways at an MTU of %i', (mtu) => {
    const size = 3_000_001;
    const { fabric, a, b } = rig({ family, connection: { mtu }, tapped: false });
    const bytes = Buffer.alloc(size, 'a pattern of prime length, 31 B');
    const [source, there, back] = [
      [a, bytes],
      [b, Buffer.alloc(size)],
      [a, Buffer.alloc(size)],
    ].map(([{ domain }, memory]) => domain.registerMemory(memory));
    a.qp.postSend({ operation: 'write', local: source, remote: there });
    a.qp.postSend({ operation: 'read', local: back, remote: there });
    fabric.clock.run();
    expect(bytes.equals(back.bytes)).toBe(true);
    expect(a.qp.query().sendPsn).toBe(100 + 2 * Math.ceil(size / mtu));
  });

  test('atomics are big-endian on the wire and little-endian in memory, and wrap', () => {
    const { a, b, post, packets, finish } = rig({ family });
    b.region.bytes.set([0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff]);
    post('fetchAdd', 8, { add: 5n });
    post('compareSwap', 8, { local: a.region.segment(8, 8), compare: 4n, swap: 9n });
    post('compareSwap', 8, { local: a.region.segment(16, 8), compare: 3n, swap: 7n });
    expect(finish()).toEqual([['success', 'success', 'success'], []]);
    expect([word(a), word(a, 8), word(a, 16), word(b)]).toEqual([2n ** 64n - 2n, 3n, 3n, 7n]);
    expect(packets.flatMap(({ atomicAckEth }) => atomicAckEth?.originalData ?? [])).toEqual([
      2n ** 64n - 2n,
      3n,
      3n,
    ]);
  });

  test('an atomic whose answer is lost is answered again, and not done again', () => {
    const { a, b, post, trace, finish } = rig({ family, lose: losing(1) });
    const before = word(b);
    post('fetchAdd', 8, { add: 1n });
    expect(finish()).toEqual([['success'], []]);
    expect(trace()).toEqual([
      'FetchAdd 100',
      'AtomicAcknowledge 100',
      'FetchAdd 100',
      'AtomicAcknowledge 100',
    ]);
    expect([word(a), word(b)]).toEqual([before, before + 1n]);
    expect(a.adapter.counters).toMatchObject({ timeouts: 1, retransmits: 1 });
  });

  test('immediate data reaches the completion, and a WRITE leaves the receive buffer alone', () => {
    const { a, b, post, complete } = rig({ family, connection: { mtu: 256, sl: 2 } });
    const untouched = b.region.bytes.slice(1000, 1100);
    b.qp.postReceive({ id: 2n ** 64n - 1n, local: b.region.segment(1000, 100) });
    b.qp.postReceive({ id: 2 });
    post('write', 600, { immediate: 0xffffffff });
    post('send', 0, { immediate: 0 });
    const source = { lid: 1, qpn: a.qp.qpn, sl: 2, pathBits: 0, hasGrh: false };
    const common = { status: 'success', qpn: b.qp.qpn, source };
    expect(complete()[1]).toEqual([
      {
        ...common,
        id: 2n ** 64n - 1n,
        operation: 'receiveWrite',
        length: 600,
        immediate: 0xffffffff,
      },
      { ...common, id: 2, operation: 'receive', length: 0, immediate: 0 },
    ]);
    expect(b.region.bytes.slice(1000, 1100)).toEqual(untouched);
  });

  test('inline data is copied when it is posted, and needs no key', () => {
    const { a, b, finish } = rig({ family, queuePair: { maxInlineData: 912 } });
    const inline = new Uint8Array(912).fill(5);
    a.qp.postSend({ operation: 'write', inline, remote: b.region });
    inline.fill(6);
    expect(finish()[0]).toEqual(['success']);
    expect(b.region.bytes.slice(0, 912)).toEqual(new Uint8Array(912).fill(5));
  });

  test.for([
    [false, ['ReadRequest 100', 'WriteOnly 101']],
    [true, ['ReadRequest 100', 'ReadResponseOnly 100']],
  ])('with fence %s, a WRITE after a READ starts %j', ([fence, start]) => {
    const { post, trace, finish } = rig({ family });
    post('read', 8);
    post('write', 8, { fence });
    finish();
    expect(trace().slice(0, 2)).toEqual(start);
  });

  test('unsignaled work holds its place in the queue until a later completion is polled', () => {
    const { post, finish } = rig({ family, queuePair: { sendDepth: 2 } });
    post('write', 8, { signaled: false });
    expect(finish()[0]).toEqual([]);
    post('write', 8);
    expect(codeOf(() => post('write', 8))).toBe('ENOMEM');
    expect(finish()[0]).toEqual(['success']);
    post('write', 8);
    post('write', 8);
  });

  test('signalAll overrides the request', () => {
    const { post, finish } = rig({ family, queuePair: { signalAll: true } });
    post('write', 8, { signaled: false });
    expect(finish()[0]).toEqual(['success']);
  });

  test('a type 1 window grants a range, and a new binding ends the old key', () => {
    const { a, b, post, finish } = rig({ family });
    const region = b.domain.registerMemory(b.region.bytes, ['localWrite', 'bindWindow']);
    const window = b.domain.createMemoryWindow(1);
    const bind = (target) =>
      b.qp.postSend({ operation: 'bindWindow', window, target, access: ['remoteWrite'] });
    bind(region.segment(100, 50));
    const remote = { address: region.address + 100n, key: window.key };
    expect(finish()).toEqual([[], ['success']]);
    post('write', 50, { remote });
    expect(finish()[0]).toEqual(['success']);
    expect(b.region.bytes.slice(100, 150)).toEqual(a.region.bytes.slice(0, 50));
    expect(codeOf(() => region.deregister())).toBe('EBUSY');
    bind(region.segment(0, 0));
    finish();
    region.deregister();
    post('write', 50, { remote });
    expect([finish()[0], b.events]).toEqual([['remoteAccess'], ['queuePairAccessError']]);
  });

  test.for([
    ['before it', 'write', -1, 8],
    ['past it', 'write', 1, 50],
    ['without the right', 'read', 0, 8],
  ])('a window refuses access %s', ([, operation, offset, length]) => {
    const { b, post, finish } = rig({ family });
    const window = b.domain.createMemoryWindow(1);
    b.qp.postSend({
      operation: 'bindWindow',
      window,
      target: b.region.segment(100, 50),
      access: ['remoteWrite'],
    });
    finish();
    post(operation, length, { remote: { ...b.region.segment(100 + offset), key: window.key } });
    expect(finish()[0]).toEqual(['remoteAccess']);
  });

  test.for([
    ['a region without bindWindow', ['localWrite'], false],
    ['writes to a region without localWrite', ['bindWindow'], false],
    ["another domain's region", undefined, true],
  ])('a window cannot be bound for %s', ([, access, elsewhere]) => {
    const { a, finish } = rig({ family });
    const domain = elsewhere ? a.adapter.createProtectionDomain() : a.domain;
    const target = domain.registerMemory(new Uint8Array(8), access);
    const window = a.domain.createMemoryWindow(1);
    a.qp.postSend({
      operation: 'bindWindow',
      window,
      target,
      access: ['remoteWrite'],
      signaled: false,
    });
    expect(finish()[0]).toEqual(['memoryWindowBind']);
  });

  test('a shared receive queue serves two queue pairs out of order, and reports its limit once', () => {
    const { fabric, a, b } = rig({ family });
    const shared = b.domain.createSharedReceiveQueue({ depth: 3 });
    const pairs = [0, 1].map(() => [
      a.domain.createQueuePair(),
      b.domain.createQueuePair({ sharedReceiveQueue: shared }),
    ]);
    for (const pair of pairs) connect(...pair);
    const offer = (id) => shared.postReceive({ id, local: b.region.segment(id, 1) });
    const send = (pair) => {
      pairs[pair][0].postSend({ operation: 'send', local: a.region.segment(pair, 1) });
      fabric.clock.run();
    };
    const ids = (pair) => pairs[pair][1].receiveCq.poll().map(({ id }) => id);
    for (const id of [0, 1, 2]) offer(id);
    shared.limit = 2;
    send(0);
    expect([codeOf(() => offer(3)), b.events]).toEqual(['ENOMEM', []]);
    // The first WQE stays unpolled while the others go round and round.
    for (let id = 3; id < 12; id++) {
      send(1);
      expect([ids(1), b.region.bytes[id - 2]]).toEqual([[id - 2], a.region.bytes[1]]);
      offer(id);
    }
    expect([ids(0), shared.limit, b.events]).toEqual([[0], 0, ['srqLimitReached']]);
    pairs[1][1].modify({ state: 'error' });
    send(0);
    expect([ids(0), ids(1), b.events.at(-1)]).toEqual([[10], [], 'lastWqeReached']);
  });

  test('a shared WQE comes back from a queue pair that is destroyed in mid-message', () => {
    const { fabric, a, b } = rig({ family });
    const shared = b.domain.createSharedReceiveQueue({ depth: 1 });
    shared.postReceive({ id: 7, local: b.region });
    const sendOnNewPair = () => {
      const [near, far] = [
        a.domain.createQueuePair(),
        b.domain.createQueuePair({ sharedReceiveQueue: shared }),
      ];
      connect(near, far);
      near.postSend({ operation: 'send', local: a.region });
      return far;
    };
    const first = sendOnNewPair();
    fabric.clock.run({ forNs: 5000 });
    expect([b.region.bytes[0], first.receiveCq.poll()]).toEqual([a.region.bytes[0], []]);
    first.destroy();
    const second = sendOnNewPair();
    fabric.clock.run();
    expect(second.receiveCq.poll()).toMatchObject([{ id: 7, length: 65536 }]);
  });

  test("a range of a domain's own memory is reached at its 64-bit address, and named by its iova", () => {
    const { fabric, a, b } = rig({ family });
    const accesses = [];
    const note = (base, offset, _bytes, _at, length, done) => {
      accesses.push([base + BigInt(offset), length]);
      fabric.clock.after(1000, () => done(accesses.length < 3));
    };
    const domain = b.adapter.createProtectionDomain({ read: note, write: note });
    const region = domain.registerRange({
      address: 0xffff_8000_0000_0001n,
      length: 2 ** 40,
      iova: 0x1000n,
    });
    const [near, far] = [a.domain.createQueuePair(), domain.createQueuePair()];
    connect(near, far);
    const remote = { address: 0x1000n + 2n ** 39n, key: region.key };
    near.postSend({ operation: 'write', local: a.region.segment(0, 5000), remote });
    near.postSend({ operation: 'read', local: a.region.segment(0, 8), remote });
    fabric.clock.run();
    expect(accesses).toEqual([
      [0xffff_8080_0000_0001n, 4096],
      [0xffff_8080_0000_1001n, 904],
      [0xffff_8080_0000_0001n, 8],
    ]);
    expect(near.sendCq.poll().map(({ status }) => status)).toEqual(['success', 'remoteOperation']);
    expect(b.events).toEqual(['queuePairFatal']);
  });

  test('UC loses the message with the gap and no other, and keeps the receive for the next', () => {
    const { fabric, a, b, post, packets, complete } = rig({
      family,
      queuePair: { type: 'uc' },
      connection: { mtu: 256 },
    });
    applyFault(fabric, { kind: 'drop', nth: 2 });
    for (const id of [1, 2]) b.qp.postReceive({ id, local: b.region.segment(1000 * id, 1000) });
    post('send', 700);
    post('send', 600, { immediate: 5 });
    post('write', 8, { remote: { address: 0n, key: 1 } });
    post('write', 300, { immediate: 6 });
    const [sent, received] = complete();
    expect(sent.map(({ status }) => status)).toEqual(Array(4).fill('success'));
    expect(received).toMatchObject([
      { id: 1, length: 600, immediate: 5 },
      { id: 2, length: 300, operation: 'receiveWrite' },
    ]);
    expect(b.region.bytes.slice(1000, 1600)).toEqual(a.region.bytes.slice(0, 600));
    expect(packets.map(({ bth }) => bth.opcode).slice(-6)).toEqual([
      0x20, 0x21, 0x23, 0x2a, 0x26, 0x29,
    ]);
  });
});

describe('type 2 windows', () => {
  function bound(more = {}) {
    const hosts = rig();
    const window = hosts.b.domain.createMemoryWindow(2);
    const request = {
      operation: 'bindWindow',
      window,
      target: hosts.b.region.segment(64, 64),
      access: ['remoteRead'],
      key: 0xba,
      ...more,
    };
    hosts.b.qp.postSend(request);
    expect([hosts.finish()[1], window.key & 0xff]).toEqual([['success'], 0xba]);
    const read = (address = request.target.address) =>
      hosts.post('read', 64, { remote: { address, key: window.key } });
    return { ...hosts, window, request, read };
  }

  test('a zero-based one counts from its start', () => {
    const { a, b, read, finish } = bound({ zeroBased: true });
    read(0n);
    expect([finish()[0], a.region.bytes.slice(0, 64)]).toEqual([
      ['success'],
      b.region.bytes.slice(64, 128),
    ]);
  });

  test('a SEND with invalidate closes it, and says so', () => {
    const { b, window, post, read, complete } = bound();
    b.qp.postReceive({ local: b.region });
    read();
    post('send', 5000, { invalidate: window.key });
    read();
    expect(complete()).toMatchObject([
      [{ status: 'success' }, { status: 'success' }, { status: 'remoteAccess' }],
      [{ status: 'success', invalidated: window.key }],
    ]);
  });

  test('a local invalidation closes it, and only then can it be bound again', () => {
    const { b, window, request, finish } = bound();
    b.qp.postSend({ operation: 'localInvalidate', key: window.key });
    b.qp.postSend(request);
    b.qp.postSend(request);
    expect(finish()[1]).toEqual(['success', 'success', 'memoryWindowBind']);
  });

  test('another queue pair can neither use nor invalidate it', () => {
    const { fabric, a, b, window, request } = bound();
    const [near, far, other] = [a, b, b].map(({ domain }) => domain.createQueuePair());
    connect(near, far);
    connect(other, other);
    near.postSend({
      operation: 'read',
      local: a.region.segment(0, 8),
      remote: { ...request.target, key: window.key },
    });
    other.postSend({ operation: 'localInvalidate', key: window.key });
    fabric.clock.run();
    expect([near, other].map(({ sendCq }) => sendCq.poll()[0].status)).toEqual([
      'remoteAccess',
      'memoryWindowBind',
    ]);
  });

  test("a region's key cannot be invalidated, and the sender gets no NAK", () => {
    const { b, post, finish } = bound();
    b.qp.postReceive({});
    post('send', 0, { invalidate: b.region.key });
    expect(finish()).toEqual([['transportRetriesExceeded'], ['memoryWindowBind']]);
  });

  test('Arbel has none', () => {
    const { a, post } = rig({ family: 'arbel' });
    expect(
      [() => a.domain.createMemoryWindow(2), () => post('send', 0, { invalidate: 1 })].map(codeOf),
    ).toEqual(['EOPNOTSUPP', 'EOPNOTSUPP']);
  });
});
