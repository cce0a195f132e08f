import { VerbsError } from '@ibkit/hca';
import { expect, test } from 'vitest';
import { hex } from '#oracle';
import { rig } from './rig.ts';

/** With no receive queue to speak of, the send ring starts at byte 64 of the rings. */
const SMALL = { queuePair: { sendDepth: 2, receiveDepth: 0 } };
const digits = (value, count) => value.toString(16).padStart(count, '0');

test('a WRITE is an mlx5 WQE in memory, and its completion an mlx5 CQE', () => {
  const { fabric, a, b } = rig(SMALL);
  a.qp.postSend({ operation: 'write', local: a.region.segment(16, 300), remote: b.region });
  expect(a.qpRings.slice(64, 112)).toEqual(
    hex(`00 0000 08  000040 03  00 0000 08  00000000
      ${digits(b.region.address, 16)} ${digits(b.region.key, 8)} 00000000
      0000012c ${digits(a.region.key, 8)} ${digits(a.region.address + 16n, 16)}`),
  );
  expect(a.qpRings.slice(-8)).toEqual(hex('00000000 00000001'));
  fabric.clock.run();
  expect([a.cqRing.slice(44, 48), a.cqRing.slice(56, 64)]).toEqual([
    hex('0000012c'),
    hex('08 000040 0000 00 00'),
  ]);
});

test('the adapter does what the bytes say, not what was posted', () => {
  const { a, b, trace, finish } = rig(SMALL);
  a.qp.postSend({ operation: 'write', local: a.region.segment(0, 8), remote: b.region });
  a.qpRings[64 + 3] = 0x10;
  finish();
  expect(trace()).toEqual(['ReadRequest 100', 'ReadResponseOnly 100']);
});

test.for([
  ['opcode', 3, 0x7f],
  ['index', 2, 5],
  ['queue pair', 6, 1],
  ['size of 0', 7, 0],
  ['size past what was posted', 7, 9],
])('a WQE with a wrong %s gives an error CQE', ([, at, byte]) => {
  const { fabric, a, b, finish } = rig(SMALL);
  a.qp.postSend({ operation: 'write', local: a.region, remote: b.region });
  a.qpRings[64 + at] = byte;
  fabric.clock.run();
  expect([a.cqRing[55], a.cqRing[63]]).toEqual([0x02, 0xd0]);
  expect(finish()).toEqual([['localQpOperation'], []]);
});

test('the owner bit flips with each lap, and counters wrap at 16 bits', () => {
  const { fabric, a, b, packets } = rig({ queuePair: { sendDepth: 1, receiveDepth: 1 } });
  const owners = [];
  let inOrder = 0;
  for (let id = 0; id < 66000; id++) {
    b.qp.postReceive({ id, local: b.region });
    a.qp.postSend({ id, operation: 'send', local: [] });
    fabric.clock.run();
    if (id < 6) owners.push(a.cqRing[64 * (id % 2) + 63] & 1);
    if (a.qp.sendCq.poll()[0].id === id && b.qp.receiveCq.poll()[0].id === id) inOrder++;
    packets.length = 0;
  }
  expect([owners, inOrder]).toEqual([[0, 0, 1, 1, 0, 0], 66000]);
});

test('a later completion retires unsignaled requests', () => {
  const { fabric, a, b } = rig(SMALL);
  const write = (id, signaled) =>
    a.qp.postSend({ id, signaled, operation: 'write', local: [], remote: b.region });
  write(1, false);
  write(2, true);
  expect(() => write(3, true)).toThrow('the queue is full');
  fabric.clock.run();
  expect(a.qp.sendCq.poll()).toMatchObject([{ id: 2 }]);
  write(3, true);
  write(4, true);
});

test('a completion queue that overruns says so, after what it holds', () => {
  const { fabric, a, b } = rig();
  const sendCq = a.adapter.createCompletionQueue(2);
  const [near, far] = [a.domain.createQueuePair({ sendCq }), b.domain.createQueuePair()];
  near.connect(far.endpoint);
  far.connect(near.endpoint);
  for (let i = 0; i < 3; i++) near.postSend({ operation: 'write', local: [], remote: b.region });
  fabric.clock.run();
  expect(sendCq.poll()).toHaveLength(2);
  expect(() => sendCq.poll()).toThrow('overran');
});

test('a destroyed queue pair falls silent', () => {
  const { fabric, a, b, packets, finish } = rig();
  a.qp.postSend({ operation: 'write', local: a.region, remote: b.region });
  fabric.clock.after(2000, () => a.qp.destroy());
  expect([finish(), packets.length < 5, fabric.clock.now < 1e6]).toEqual([[[], []], true, true]);
});

test.for([
  [
    ({ domain }) => domain.createQueuePair().postSend({ operation: 'send', local: [] }),
    'connect the queue pair',
  ],
  [({ qp }) => qp.postSend({ operation: 'read', local: [] }), 'a read needs a remote address'],
  [
    ({ qp, region }) => qp.postReceive({ local: [region, region, region] }),
    'more than maxSegments',
  ],
  [({ qp }) => qp.connect(qp.endpoint), 'that is ready'],
  [
    ({ qp, domain }) => domain.createQueuePair().connect(qp.endpoint, { mtu: 1500 }),
    'mtu must be one of',
  ],
  [({ domain }) => domain.registerMemory(new Uint8Array(1), ['remoteWrite']), 'needs localWrite'],
  [({ qp }) => qp.sendCq.destroy(), 'still uses'],
])('misuse is refused at once: %#', ([misuse, message]) => {
  const { a } = rig();
  expect(() => misuse(a)).toThrow(VerbsError);
  expect(() => misuse(a)).toThrow(message);
});
