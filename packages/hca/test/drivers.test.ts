// What rdma-core's providers/mlx5 and Linux's drivers refuse, round up and let pass.
import { connect } from '@ibkit/hca';
import { describe, expect, test } from 'vitest';
import { codeOf, FAMILIES, rig } from './rig.ts';

const INIT = { state: 'init', port: 1, pKeyIndex: 0, access: [] };
const RTR = {
  ...{ state: 'readyToReceive', path: { dlid: 2 }, mtu: 1024, remoteQpn: 0x40, receivePsn: 100 },
  ...{ maxIncomingReads: 1, minRnrTimer: 12 },
};
const RTS = {
  ...{ state: 'readyToSend', sendPsn: 100, maxOutstandingReads: 1 },
  ...{ timeout: 14, retryCount: 7, rnrRetryCount: 7 },
};

describe.for(FAMILIES)('%s', (family) => {
  test('a send before readyToSend is refused, and never runs', () => {
    const { a, b, finish, packets } = rig({ family, connection: null });
    b.qp.connect(a.qp.endpoint);
    const write = { operation: 'write', remote: b.region };
    const codes = () => [() => a.qp.postSend(write), () => a.qp.postSends([write])].map(codeOf);
    expect(codes()).toEqual(['EINVAL', 'EINVAL']);
    for (const changes of [INIT, { state: 'error' }, { state: 'reset' }, INIT, RTR]) {
      a.qp.modify(changes);
      expect(codes()).toEqual([changes.state === 'reset' ? 'EINVAL' : 'ENOMEM', 'EINVAL']);
    }
    a.qp.modify(RTS);
    expect([finish(), packets]).toEqual([[[], []], []]);
    a.qp.modify({ state: 'sendQueueDrained' });
    expect(codes()).toEqual([undefined, undefined]);
    a.qp.modify({ state: 'reset' });
    a.qp.modify(INIT);
    expect(codes()).toEqual(['ENOMEM', 'EINVAL']);
  });

  test('a full queue and a send that is too large give ENOMEM, and a receive that is EINVAL', () => {
    const { a, post } = rig({
      family,
      queuePair: { sendDepth: 1, receiveDepth: 1, maxSegments: 1 },
    });
    const two = [a.region, a.region];
    const calls = [
      () => post('send', 0, { local: two }),
      () => a.qp.postSend({ operation: 'send', inline: new Uint8Array(1) }),
      () => a.qp.postReceive({ local: two }),
      () => a.domain.createSharedReceiveQueue().postReceive({ local: two }),
      () => a.domain.createQueuePair().postReceive({}),
    ];
    expect(calls.map(codeOf)).toEqual(['ENOMEM', 'ENOMEM', 'EINVAL', 'EINVAL', 'EINVAL']);
    post('write', 8);
    a.qp.postReceive({});
    expect([() => post('write', 8), () => a.qp.postReceive({})].map(codeOf)).toEqual([
      'ENOMEM',
      'ENOMEM',
    ]);
  });

  test.for([
    [0, 16, family === 'mlx5' ? ['success', 1] : ['localQpOperation', 0]],
    [5, 4, ['success', 'remoteInvalidRequest', 5]],
    [4, 3, ['success', 4]],
    [16, 9, ['success', 16]],
    [1, 0, ['remoteInvalidRequest', 1]],
  ])(
    'with room for %i READs out and %i in',
    ([maxOutstandingReads, maxIncomingReads, expected]) => {
      const connection = { maxOutstandingReads, maxIncomingReads };
      const { a, post, finish, trace } = rig({ family, connection });
      for (let i = 0; i < 20; i++) post('read', 20_000);
      const statuses = finish()[0].filter((status) => status !== 'flushed');
      expect([...new Set(statuses), a.qp.query().maxOutstandingReads]).toEqual(expected);
      let [out, most] = [0, 0];
      for (const packet of trace()) {
        if (packet.startsWith('ReadRequest')) most = Math.max(most, ++out);
        if (packet.startsWith('ReadResponseLast')) out--;
      }
      expect(most).toBe(expected.at(-1));
    },
  );

  test('a receive may run past its region, unless the message does too', () => {
    const outcomes = [5000, 5001].map((length) => {
      const { a, b, post, finish } = rig({ family });
      const memory = new Uint8Array(6000);
      const region = b.domain.registerMemory(memory.subarray(0, 5000));
      b.qp.postReceive({ local: [region.segment(0, 5032), b.region] });
      post('send', length);
      const statuses = finish().flat();
      expect([...memory.subarray(0, 9), memory[5000]]).toEqual([
        ...a.region.bytes.subarray(0, 9),
        0,
      ]);
      return statuses;
    });
    expect(outcomes).toEqual([
      ['success', 'success'],
      ['remoteOperation', 'localProtection'],
    ]);
  });

  test.for(['own', 'shared'])(
    '32,768 requests fit, twice over, with an %s receive queue',
    { timeout: 60_000 },
    (kind) => {
      const { fabric, a, b } = rig({ family, connection: null, tapped: false });
      const depth = a.adapter.limits.queueDepth;
      const sharedReceiveQueue =
        kind === 'shared' ? b.domain.createSharedReceiveQueue({ depth }) : undefined;
      const near = a.domain.createQueuePair({ sendDepth: depth, maxInlineData: 60 });
      const far = b.domain.createQueuePair(
        sharedReceiveQueue ? { sharedReceiveQueue } : { receiveDepth: depth },
      );
      connect(near, far);
      // On mlx5 each takes two blocks, so the ring's 16-bit counter comes round to where it was.
      const send = (id) =>
        near.postSend({ id, operation: 'send', inline: new Uint8Array(60), immediate: id });
      const receive = (id) => (sharedReceiveQueue ?? far).postReceive({ id, local: b.region });
      for (const count of [depth, 3, depth]) {
        for (let id = 0; id < count; id++) for (const post of [receive, send]) post(id);
        if (count === 32_768)
          expect([() => send(0), () => receive(0)].map(codeOf)).toEqual(['ENOMEM', 'ENOMEM']);
        fabric.clock.run();
        const inOrder = ({ id, status, immediate = id }, i) =>
          status === 'success' && id === i && immediate === i;
        expect([near, far].map(({ sendCq }) => sendCq.poll().filter(inOrder).length)).toEqual([
          count,
          count,
        ]);
      }
      expect(depth).toBe(32_768);
    },
  );
});

test('the deepest mlx5 send ring refuses requests that it could not hold', () => {
  const { fabric, a } = rig({ queuePair: { sendDepth: 32_768 }, tapped: false });
  expect(codeOf(() => a.domain.createQueuePair({ sendDepth: 32_768, maxInlineData: 200 }))).toBe(
    'EINVAL',
  );
  const bind = {
    operation: 'bindWindow',
    window: a.domain.createMemoryWindow(1),
    target: a.region,
    access: [],
  };
  let posted = 0;
  while (!codeOf(() => a.qp.postSend(bind))) posted++;
  fabric.clock.run();
  // A bind takes three of the 65,536 blocks.
  const done = a.qp.sendCq.poll().filter(({ status }) => status === 'success').length;
  expect([posted, done, codeOf(() => a.qp.postSend(bind))]).toEqual([21_845, 21_845, undefined]);
}, 60_000);

test('a queue pair cannot take its source GID from an empty entry', () => {
  const { a, b } = rig({ connection: null });
  a.qp.modify(INIT);
  const via = (gidIndex) => () =>
    a.qp.modify({ ...RTR, path: { dlid: 2, global: { dgid: b.adapter.gid(), gidIndex } } });
  expect([via(3), via(0)].map(codeOf)).toEqual(['EINVAL', undefined]);
});
