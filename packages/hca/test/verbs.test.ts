import { applyFault } from '@ibkit/fabric';
import { connect } from '@ibkit/hca';
import { describe, expect, test } from 'vitest';
import { codeOf, FAMILIES, OPERANDS, rig } from './rig.ts';

describe('states', () => {
  // The required attributes of ibv_modify_qp(3).
  const PEER = { path: { dlid: 2 }, mtu: 1024, remoteQpn: 0x40, receivePsn: 100 };
  const STEPS = {
    rc: [
      { port: 1, pKeyIndex: 0, access: [] },
      { ...PEER, maxIncomingReads: 1, minRnrTimer: 12 },
      { sendPsn: 100, maxOutstandingReads: 1, retryCount: 7, rnrRetryCount: 7, timeout: 14 },
    ],
    uc: [{ port: 1, pKeyIndex: 0, access: [] }, PEER, { sendPsn: 100 }],
    ud: [{ port: 1, pKeyIndex: 0, qKey: 0x123 }, {}, { sendPsn: 0x45 }],
    rawPacket: [{ port: 1 }, {}, {}],
  };
  const STATES = ['init', 'readyToReceive', 'readyToSend'];

  test.for(Object.keys(STEPS))(
    '%s needs each attribute of each step, and takes no others',
    (type) => {
      const { qp } = rig({ queuePair: { type }, connection: null }).a;
      for (const [i, needs] of STEPS[type].entries()) {
        const [before, state] = [qp.query(), STATES[i]];
        for (const name of Object.keys(needs))
          expect(() => qp.modify({ state, ...needs, [name]: undefined })).toThrow(`needs ${name}`);
        const stranger = type === 'ud' ? { access: [] } : { qKey: 1 };
        expect(() => qp.modify({ state, ...needs, ...stranger })).toThrow('cannot set');
        expect(() => qp.modify({ state: STATES[(i + 1) % 3] })).toThrow('cannot go');
        expect(qp.query()).toEqual(before);
        qp.modify({ state, ...needs });
        expect(qp.query()).toMatchObject({ state, ...needs });
      }
    },
  );

  test('a responder works from readyToReceive, and sends from readyToSend', () => {
    const { a, b, finish } = rig({ connection: null });
    b.qp.connect(a.qp.endpoint);
    expect(
      [() => a.qp.postReceive({}), () => a.qp.postSend({ operation: 'send' })].map(codeOf),
    ).toEqual(['EINVAL', 'EINVAL']);
    a.qp.modify({ state: 'init', ...STEPS.rc[0] });
    a.qp.postReceive({});
    a.qp.modify({ state: 'readyToReceive', ...STEPS.rc[1] });
    b.qp.postSend({ operation: 'send' });
    expect([finish(), a.events]).toEqual([
      [['success'], ['success']],
      ['communicationEstablished'],
    ]);
    a.qp.modify({ state: 'readyToSend', ...STEPS.rc[2] });
    a.qp.postSend({ operation: 'write', remote: b.region });
    expect(finish()).toEqual([['success'], []]);
  });

  test.for(['rc', 'uc'])('%s drains what it has begun, and holds the rest', (type) => {
    const { fabric, a, post, finish } = rig({ queuePair: { type } });
    post('write', 65536);
    post('write', 8);
    fabric.clock.run({ forNs: 3000 });
    a.qp.modify({ state: 'sendQueueDrained', notifyDrained: true });
    expect([a.qp.query().draining, codeOf(() => a.qp.modify({ pKeyIndex: 0 }))]).toEqual([
      true,
      'EBUSY',
    ]);
    expect([finish()[0], a.events, a.qp.query().draining]).toEqual([
      ['success'],
      ['sendQueueDrained'],
      false,
    ]);
    a.qp.modify({ path: { dlid: 2, sl: 1 } });
    a.qp.modify({ state: 'readyToSend' });
    expect(finish()[0]).toEqual(['success']);
  });

  test.for(FAMILIES)(
    '%s: a reset at any moment drops work and completions, and it can start again',
    (family) => {
      for (let atNs = 0; atNs < 12_000; atNs += 370) {
        const { fabric, a, b, post, complete } = rig({
          family,
          delayNs: 200,
          size: 9000,
          tapped: false,
        });
        for (const operation of ['send', 'read', 'fetchAdd', 'send']) {
          b.qp.postReceive({ local: b.region });
          post(operation, operation === 'fetchAdd' ? 8 : 9000, OPERANDS[operation]);
        }
        fabric.clock.run({ forNs: atNs });
        for (const { qp } of [a, b]) qp.modify({ state: 'reset' });
        fabric.clock.run();
        connect(a.qp, b.qp);
        b.qp.postReceive({ id: 8, local: b.region });
        post('send', 10, { id: 9 });
        expect(complete()).toMatchObject([[{ id: 9, status: 'success' }], [{ id: 8, length: 10 }]]);
      }
    },
  );

  test.for(FAMILIES)(
    '%s: an error at any moment completes each request once, in order',
    (family) => {
      for (let atNs = 0; atNs < 12_000; atNs += 370) {
        const { fabric, a, b, post, complete } = rig({
          family,
          delayNs: 200,
          size: 9000,
          tapped: false,
        });
        for (const [id, operation] of ['send', 'read', 'send', 'send'].entries()) {
          b.qp.postReceive({ id, local: b.region });
          post(operation, 9000, { id });
        }
        fabric.clock.run({ forNs: atNs });
        for (const { qp } of [a, b]) qp.modify({ state: 'error' });
        for (const completions of complete()) {
          expect(completions.map(({ id }) => id)).toEqual([0, 1, 2, 3]);
          expect(completions.map(({ status }) => status).join(' ')).toMatch(
            /^(success ?)*(flushed ?)*$/,
          );
        }
      }
    },
  );
});

describe('completion queues', () => {
  test.for(FAMILIES)(
    '%s: an overrun keeps what fitted, and fails the queue pairs',
    async (family) => {
      const { fabric, a, b } = rig({ family });
      const sendCq = a.adapter.createCompletionQueue(3);
      const qp = a.domain.createQueuePair({ sendCq });
      connect(qp, b.domain.createQueuePair());
      for (let id = 0; id < 6; id++) qp.postSend({ id, operation: 'write', remote: b.region });
      fabric.clock.run();
      expect([sendCq.poll(1).length, sendCq.poll().map(({ id }) => id), sendCq.overrun]).toEqual([
        1,
        [1, 2, 3],
        true,
      ]);
      expect([qp.state, a.events]).toEqual(['error', ['completionQueueError', 'queuePairFatal']]);
      await expect(sendCq.next()).rejects.toMatchObject({ code: 'EOVERFLOW' });
    },
  );

  test.for([
    [[false], {}, 1],
    [[true], {}, 0],
    [[true], { solicited: true }, 1],
    [[true], { local: 'too long' }, 1],
    [[false, true], {}, 1],
    [[true, false], {}, 1],
  ])(
    'armed with solicitedOnly %j, two sends with %j call back %i times',
    ([arms, { solicited, local }, expected]) => {
      const { b, post, finish } = rig();
      let calls = 0;
      for (const solicitedOnly of arms) b.qp.receiveCq.arm(() => calls++, { solicitedOnly });
      for (let i = 0; i < 2; i++) {
        b.qp.postReceive({});
        post('send', local ? 1 : 0, { solicited });
        finish();
      }
      expect(calls).toBe(expected);
    },
  );
});

test('a port reports going down, coming back, and a new P_Key table', () => {
  const { fabric, a, b } = rig();
  applyFault(fabric, { kind: 'pullCable', node: 'a', forNs: 1000 });
  fabric.clock.run();
  for (const state of ['armed', 'active'])
    for (const { adapter } of [a, b]) adapter.port.advanceTo(state);
  a.adapter.port.pKeys = [0xffff, 0x8001];
  fabric.clock.run();
  expect(a.events).toEqual(['portError', 'portActive', 'pKeyChange']);
});

test("the limits are those of the ports' tables, and can be reached", () => {
  for (const family of FAMILIES) {
    const { adapter, domain } = rig({ family }).a;
    const { pKeys, queueDepth, segments, inlineData } = adapter.limits;
    adapter.port.pKeys = Array(pKeys).fill(1);
    expect(() => (adapter.port.pKeys = Array(pKeys + 1).fill(1))).toThrow(RangeError);
    for (const [name, most] of Object.entries({
      sendDepth: queueDepth,
      receiveDepth: queueDepth,
      maxSegments: segments,
      maxInlineData: inlineData,
    })) {
      domain.createQueuePair({ [name]: most });
      expect(() => domain.createQueuePair({ [name]: most + 1 })).toThrow(name);
    }
  }
});

test('nothing goes while something rests on it, and nothing works once it is gone', () => {
  const { adapter } = rig().a;
  const domain = adapter.createProtectionDomain();
  const sendCq = adapter.createCompletionQueue();
  const shared = domain.createSharedReceiveQueue();
  const qp = domain.createQueuePair({ sendCq, sharedReceiveQueue: shared });
  const region = domain.registerMemory(new Uint8Array(0));
  expect([sendCq, shared].map((object) => codeOf(() => object.destroy()))).toEqual([
    'EBUSY',
    'EBUSY',
  ]);
  for (const object of [
    qp,
    shared,
    domain.createMemoryWindow(1),
    domain.createAddressHandle({ dlid: 1 }),
    region,
  ]) {
    expect(codeOf(() => domain.destroy())).toBe('EBUSY');
    for (let i = 0; i < 2; i++) object === region ? region.deregister() : object.destroy();
  }
  domain.destroy();
  sendCq.destroy();
  const uses = [
    () => qp.query(),
    () => shared.postReceive({}),
    () => domain.createQueuePair(),
    () => sendCq.arm(() => {}),
  ];
  expect(uses.map(codeOf)).toEqual(Array(4).fill('ENOENT'));
});

test.for([
  ['needs localWrite', ({ a }) => a.domain.registerMemory(new Uint8Array(1), ['remoteAtomic'])],
  ['not "remoteExecute"', ({ a }) => a.domain.registerMemory(new Uint8Array(1), ['remoteExecute'])],
  [
    'past the last address',
    ({ a }) => a.domain.registerRange({ address: 2n ** 64n - 1n, length: 2 }),
  ],
  ['depth must be', ({ a }) => a.adapter.createCompletionQueue(0)],
  ["its own adapter's", ({ a, b }) => a.domain.createQueuePair({ sendCq: b.qp.sendCq })],
  ['register the memory first', ({ post }) => post('send', 0, { local: new Uint8Array(1) })],
  ['needs a remote address', ({ post }) => post('read', 0, { remote: undefined })],
  ['add must be a bigint', ({ post }) => post('fetchAdd', 8, { add: 1 })],
  ['immediate must be', ({ post }) => post('send', 8, { immediate: -1 })],
  ['not "sned"', ({ post }) => post('sned', 8)],
  ['not readyToSend', ({ a, b }) => connect(a.qp, b.qp)],
  ['only a ud queue pair', ({ a }) => a.qp.attachMulticast(new Uint8Array(16).fill(0xff), 0xc000)],
])('a call is refused with EINVAL and "%s"', ([message, call]) => {
  const hosts = rig();
  expect(() => call(hosts)).toThrow(
    expect.objectContaining({ code: 'EINVAL', message: expect.stringContaining(message) }),
  );
  hosts.post('write', 8);
  expect(hosts.finish()).toEqual([['success'], []]);
});

test('postSends takes all of its requests or none, and size counts what waits to be polled', () => {
  const { a, b, fabric } = rig({ queuePair: { sendDepth: 3 } });
  const write = (id) => ({
    id,
    operation: 'write',
    local: a.region.segment(0, 8),
    remote: b.region,
  });
  expect(codeOf(() => a.qp.postSends([write(1), { operation: 'read' }]))).toBe('EINVAL');
  expect(codeOf(() => a.qp.postSends([2, 3, 4, 5].map(write)))).toBe('ENOMEM');
  a.qp.postSends([6, 7, 8].map(write));
  expect(a.qp.sendCq.size).toBe(0);
  fabric.clock.run();
  expect(a.qp.sendCq.size).toBe(3);
  expect(a.qp.sendCq.poll(2).map(({ id }) => id)).toEqual([6, 7]);
  expect(a.qp.sendCq.size).toBe(1);
});

test('each listener of a completion queue is called until it is taken off', () => {
  const { a, post, finish } = rig();
  const calls = [];
  const stop = a.qp.sendCq.onCompletion(() => calls.push('first'));
  a.qp.sendCq.onCompletion(() => calls.push('second'));
  for (let round = 0; round < 2; round++) {
    post('write', 8);
    finish();
    stop();
  }
  expect(calls).toEqual(['first', 'second', 'second']);
});

test('connecting to a queue pair that is taken changes neither', () => {
  const { a, b } = rig();
  const spare = a.domain.createQueuePair();
  expect([codeOf(() => connect(spare, b.qp)), spare.state]).toEqual(['EINVAL', 'reset']);
});

test('a region in the place of a receive request is refused, not posted as an empty one', () => {
  const { b } = rig();
  expect(codeOf(() => b.qp.postReceive(b.region))).toBe('EINVAL');
});

test.for([0, 3])('an rnrRetryCount of %i sends a message that many times more', (rnrRetryCount) => {
  const { post, finish, trace } = rig({ connection: { rnrRetryCount } });
  post('send', 8);
  expect(finish()).toEqual([['rnrRetriesExceeded'], []]);
  expect(trace().filter((packet) => packet === 'SendOnly 100')).toHaveLength(rnrRetryCount + 1);
});
