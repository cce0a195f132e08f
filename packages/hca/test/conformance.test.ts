// What google/rdma-unit-test and rdma-core's pyverbs tests expect of a device, where no other test
// here says the same. docs/verbs-conformance.md lists where we differ.
import { describe, expect, test } from 'vitest';
import { FAMILIES, OPERANDS, rig } from './rig.ts';

const FETCHES = ['read', 'fetchAdd', 'compareSwap'];
const RIGHTS = {
  write: 'remoteWrite',
  read: 'remoteRead',
  fetchAdd: 'remoteAtomic',
  compareSwap: 'remoteAtomic',
};

/** Each gives 8 bytes that a host's queue pair may not use. */
const SPOILERS = {
  'a wrong key': ({ region }) => ({ ...region.segment(0, 8), key: region.key ^ 1 }),
  'a range before the region': ({ region }) => region.segment(-8, 8),
  'a range after the region': ({ region }) => region.segment(region.length, 8),
  "another domain's region": ({ adapter, region }) =>
    adapter.createProtectionDomain().registerMemory(region.bytes).segment(0, 8),
  'a deregistered region': ({ domain, region }) => {
    const gone = domain.registerMemory(region.bytes);
    gone.deregister();
    return gone.segment(0, 8);
  },
};

describe.for(FAMILIES)('%s', (family) => {
  const small = (options) => rig({ family, size: 64, tapped: false, ...options });

  /** Posts one unsignaled request, since an error completes all the same. */
  function attempt(operation, prepare, options) {
    const hosts = small(options);
    const { a, b } = hosts;
    const before = [a, b].map(({ region }) => region.bytes.join());
    hosts.post(operation, 8, { ...OPERANDS[operation], signaled: false, ...prepare(hosts) });
    const statuses = hosts.finish();
    const changed = [a, b].map(({ region }, side) => region.bytes.join() !== before[side]);
    return { statuses, states: [a.qp.state, b.qp.state], changed, events: b.events };
  }

  describe.for(Object.entries(SPOILERS))('%s', ([, spoil]) => {
    test('here fails this side only, but after an atomic has acted there', () => {
      for (const operation of ['send', ...Object.keys(RIGHTS)])
        expect(attempt(operation, ({ a }) => ({ local: spoil(a) }))).toEqual({
          statuses: [['localProtection'], []],
          states: ['error', 'readyToSend'],
          changed: [false, operation === 'fetchAdd'],
          events: [],
        });
    });

    test('there fails both sides, and raises an event there', () => {
      for (const operation of Object.keys(RIGHTS))
        expect(attempt(operation, ({ b }) => ({ remote: spoil(b) }))).toEqual({
          statuses: [['remoteAccess'], []],
          states: ['error', 'error'],
          changed: [false, false],
          events: ['queuePairAccessError'],
        });
    });

    test('on both sides is found first where the data starts', () => {
      for (const operation of Object.keys(RIGHTS)) {
        const { statuses } = attempt(operation, ({ a, b }) => ({
          local: spoil(a),
          remote: spoil(b),
        }));
        expect(statuses[0]).toEqual([operation === 'write' ? 'localProtection' : 'remoteAccess']);
      }
    });

    test('in a receive fails both sides', () => {
      expect(attempt('send', ({ b }) => b.qp.postReceive({ local: spoil(b) }))).toMatchObject({
        statuses: [['remoteOperation'], ['localProtection']],
        states: ['error', 'error'],
        changed: [false, false],
      });
    });

    test('does not matter to an empty message', () => {
      for (const operation of ['write', 'read']) {
        const { statuses } = attempt(operation, ({ a, b }) => ({
          local: { ...spoil(a), length: 0 },
          remote: spoil(b),
          signaled: true,
        }));
        expect(statuses).toEqual([['success'], []]);
      }
    });
  });

  test('each operation needs its own right there, and localWrite here if it fetches', () => {
    for (const [operation, needed] of Object.entries(RIGHTS)) {
      const status = (side, name, access) =>
        attempt(operation, (hosts) => {
          const { domain, region } = hosts[side];
          const segment = domain.registerMemory(region.bytes, access).segment(0, 8);
          return { [name]: segment, signaled: true };
        }).statuses[0][0];
      for (const right of new Set(Object.values(RIGHTS)))
        expect(status('b', 'remote', ['localWrite', right])).toBe(
          right === needed ? 'success' : 'remoteAccess',
        );
      expect(status('a', 'local', [])).toBe(
        FETCHES.includes(operation) ? 'localProtection' : 'success',
      );
    }
  });

  test("an atomic's alignment is checked before either key, and its size before all", () => {
    const misaligned = ({ a, b }) => ({
      local: SPOILERS['a wrong key'](a),
      remote: { ...b.region.segment(1), key: 1 },
    });
    const tooLong = (hosts) => ({ ...misaligned(hosts), local: hosts.a.region.segment(0, 9) });
    expect([misaligned, tooLong].map((it) => attempt('compareSwap', it).statuses[0][0])).toEqual([
      'remoteInvalidRequest',
      'localLength',
    ]);
  });

  test('UD has no WRITE, READ or atomics', () => {
    for (const operation of Object.keys(RIGHTS))
      expect(
        attempt(operation, ({ toB }) => ({ to: toB() }), { queuePair: { type: 'ud' } }),
      ).toMatchObject({
        statuses: [['localQpOperation'], []],
        states: ['sendQueueError', 'readyToSend'],
      });
  });

  test('a datagram that is too long for its receive leaves that for the next', () => {
    const { b, post, toB, complete } = small({ queuePair: { type: 'ud' } });
    b.qp.postReceive({ local: b.region.segment(0, 50) });
    for (const length of [11, 10]) post('send', length, { to: toB() });
    expect(complete()[1]).toMatchObject([{ status: 'success', length: 50 }]);
  });

  test.for(['reset', 'error'])('a peer in %s does not answer', (state) => {
    expect(attempt('write', ({ b }) => b.qp.modify({ state })).statuses).toEqual([
      ['transportRetriesExceeded'],
      [],
    ]);
  });

  test('a peer that gets ready before the retries run out takes the request', () => {
    const { fabric, a, b, post, finish } = small({ connection: null });
    a.qp.connect(b.qp.endpoint);
    post('write', 8);
    fabric.clock.after(3e9, () => b.qp.connect(a.qp.endpoint));
    expect(finish()).toEqual([['success'], []]);
  });

  test('RC and UD ignore each other', () => {
    const { fabric, a, b } = small({ connection: null });
    const ud = b.domain.createQueuePair({ type: 'ud' });
    ud.activate({ qKey: 1 });
    a.qp.connect(ud.endpoint);
    const to = { handle: b.domain.createAddressHandle({ dlid: 1 }), qpn: a.qp.qpn, qKey: 1 };
    ud.postReceive({ local: b.region });
    a.qp.postReceive({ local: a.region });
    ud.postSend({ operation: 'send', to });
    a.qp.postSend({ operation: 'send' });
    fabric.clock.run();
    expect([a.qp, ud].map(({ sendCq }) => sendCq.poll().map(({ status }) => status))).toEqual([
      ['transportRetriesExceeded', 'flushed'],
      ['success'],
    ]);
  });

  test("a shared receive uses the keys of its queue's domain, not its queue pair's", () => {
    const statuses = [true, false].map((isOwn) => {
      const { fabric, a, b, post } = small({ connection: null });
      const domain = b.adapter.createProtectionDomain();
      const sharedReceiveQueue = domain.createSharedReceiveQueue();
      const qp = b.domain.createQueuePair({ sharedReceiveQueue });
      a.qp.connect(qp.endpoint);
      qp.connect(a.qp.endpoint);
      const local = isOwn ? domain.registerMemory(b.region.bytes) : b.region;
      sharedReceiveQueue.postReceive({ local });
      post('send', 8);
      fabric.clock.run();
      return qp.receiveCq.poll()[0].status;
    });
    expect(statuses).toEqual(['success', 'localProtection']);
  });

  test('a bad key in a WRITE with immediate data fails the receive only if it is one packet', () => {
    const outcomes = [256, 257].map((length) => {
      const { b, post, finish } = small({ size: 257, connection: { mtu: 256 } });
      b.qp.postReceive({});
      post('write', length, { immediate: 1, remote: { address: 0n, key: 1 } });
      return [...finish().flat(), ...b.events];
    });
    expect(outcomes).toEqual([
      ['remoteAccess', 'localAccess'],
      ['remoteAccess', 'flushed', 'queuePairAccessError'],
    ]);
  });

  test('a bind in the error state is flushed, and one across domains fails', () => {
    const bind = (prepare) =>
      attempt('bindWindow', ({ a }) => ({
        window: a.domain.createMemoryWindow(1),
        target: a.region,
        access: ['remoteRead'],
        ...prepare(a, a.adapter.createProtectionDomain()),
      })).statuses[0][0];
    expect([
      bind(({ qp }) => qp.modify({ state: 'error' })),
      bind((_, other) => ({ window: other.createMemoryWindow(1) })),
      bind(({ region }, other) => ({ target: other.registerMemory(region.bytes) })),
    ]).toEqual(['flushed', 'memoryWindowBind', 'memoryWindowBind']);
  });
});
