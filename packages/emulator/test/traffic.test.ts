import { readFileSync } from 'node:fs';
import { bringUp, connect } from '@ibkit/emulator';
import { fatTree } from '@ibkit/fabric';
import { Bth, Lrh, Reth } from '@ibkit/packet';
import { expect, test } from 'vitest';
import { scratchPath } from '#oracle';

/** LRH, BTH, ICRC and VCRC, and the two delimiters. */
const OVERHEAD = 8 + 12 + 4 + 2 + 2;

test.for([
  [1, 'SDR', 2, 'write', 65536],
  [4, 'QDR', 32, 'write', 65536],
  [4, 'FDR', 54.545, 'send', 65536],
  [4, 'EDR', 100, 'read', 65536],
  [4, 'NDR', 400, 'write', 65536],
  [12, 'NDR', 1200, 'read', 65536],
  [4, 'EDR', 100, 'send', 256],
])(
  'one flow over %dx%s reaches %d Gb/s less headers: %s of %d',
  ([width, speed, gbps, operation, size]) => {
    const subnet = bringUp({ topology: fatTree(4, 3, { width, speed }) });
    const count = size === 256 ? 20000 : 600;
    const { throughputGbps } = subnet.runTraffic({ pattern: 'pair', operation, size, count });
    const payload = Math.min(size, 4096);
    const predicted = (gbps * payload) / (payload + OVERHEAD);
    expect(throughputGbps / predicted).toBeGreaterThan(0.98);
    expect(throughputGbps / predicted).toBeLessThan(1.0001);
  },
);

test.for(['write', 'read', 'send'])(
  "an incast of %s fills the receiver's link, and drops nothing",
  (operation) => {
    const subnet = bringUp({ topology: 'fat-tree:6x3' });
    const traffic = subnet.runTraffic({ pattern: 'incast', operation, count: 8 });
    expect(traffic).toMatchObject({
      completed: 53 * 8,
      verifiedBytes: 53 * 8 * 65536,
      dropped: 0,
      retransmits: 0,
    });
    expect(traffic.throughputGbps / ((32 * 4096) / (4096 + OVERHEAD))).toBeCloseTo(0.995, 2);
    expect(traffic.busiestLinks[0]).toMatchObject({
      to: { description: 'host-0' },
      utilization: expect.closeTo(1, 2),
    });
  },
);

test('the input ports of a switch get equal shares of an incast', () => {
  const subnet = bringUp({ topology: 'fat-tree:8x2' });
  const neighbours = subnet.hosts.slice(1, 4).map(({ port }) => port.counters);
  let sent = [];
  subnet.fabric.clock.after(2e6, () => {
    sent = neighbours.map(({ transmittedBytes }) => transmittedBytes);
  });
  subnet.runTraffic({ pattern: 'incast', count: 40 });
  // Three neighbours and one link from a spine share 4 bytes a nanosecond.
  expect(sent.map((bytes) => bytes / (4 * 2e6))).toEqual(
    neighbours.map(() => expect.closeTo(0.25, 1.5)),
  );
});

test('latency is what the links and switches add up to', () => {
  const { latencyNs } = bringUp().runTraffic({ pattern: 'pair', size: 0 });
  // Four links and three switches each way, and 44 then 32 bytes at 4 bytes a nanosecond.
  const roundTrip = 2 * (4 * 50 + 3 * 100) + 44 / 4 + 32 / 4;
  expect(latencyNs).toEqual({ p50: roundTrip, p90: roundTrip, p99: roundTrip, max: roundTrip });
});

test.for([
  ['none', 0],
  ['pair', 1],
  ['permutation', 8],
  ['incast', 7],
  ['all-to-all', 56],
])('%s has %d flows, none from a host to itself', ([pattern, flows]) => {
  const subnet = bringUp({ topology: 'fat-tree:4x2' });
  const pairs = new Set();
  subnet.fabric.tap(
    (packet) => packet.length > 100 && pairs.add(`${Lrh.get.slid(packet)} ${Lrh.get.dlid(packet)}`),
  );
  const { completed, verifiedBytes } = subnet.runTraffic({ pattern, size: 999, count: 3 });
  expect([pairs.size, completed, verifiedBytes]).toEqual([flows, 3 * flows, 3 * flows * 999]);
});

test('the same seed gives the same capture, another seed another, and capturing changes nothing', () => {
  const run = (seed, capture) => {
    const subnet = bringUp({ seed, capture });
    const result = subnet.runTraffic({ count: 3, size: 10000 });
    subnet.close();
    return {
      result,
      endNs: subnet.fabric.clock.now,
      file: capture && readFileSync(capture).toString('hex'),
    };
  };
  const [first, again, other] = [7, 7, 8].map((seed) => run(seed, scratchPath('run.pcap')));
  expect([first.file === again.file, first.file === other.file]).toEqual([true, false]);
  expect(run(7, undefined)).toEqual({ ...first, file: undefined });
});

test('bytes that arrive wrong are not counted as verified', () => {
  const subnet = bringUp();
  const { node } = subnet.hosts.at(-1);
  const adapter = node.device;
  let packets = 0;
  node.attach({
    receive(port, frame) {
      if (++packets === 20) frame.buffer[2000] ^= 1;
      adapter.receive(port, frame);
    },
  });
  const result = subnet.runTraffic({ pattern: 'pair', count: 3 });
  expect(result).toMatchObject({ completed: 3, corrupted: 1, verifiedBytes: 2 * 65536 });
});

test.for([
  [
    'misplaced',
    1,
    (packet) => Reth.set.virtualAddress(packet, 20, Reth.get.virtualAddress(packet, 20) + 1n),
    1,
  ],
  [
    'sent to the next buffer',
    1,
    (packet) => Reth.set.virtualAddress(packet, 20, Reth.get.virtualAddress(packet, 20) + 100n),
    2,
  ],
  // With its last byte taken for padding, the message is a byte short, and all the rest is right.
  [
    'missing',
    2,
    (packet) => {
      Reth.set.dmaLength(packet, 20, 99);
      Bth.set.padCount(packet, 8, 1);
    },
    1,
  ],
])('bytes that are %s are noticed', ([, nth, spoil, corrupted]) => {
  const subnet = bringUp({ topology: 'fat-tree:4x2' });
  const { node } = subnet.hosts.at(-1);
  const adapter = node.device;
  let packets = 0;
  node.attach({
    receive(port, frame) {
      if (++packets === nth) spoil(frame.buffer);
      adapter.receive(port, frame);
    },
  });
  const result = subnet.runTraffic({ pattern: 'pair', size: 100, count: 3 });
  expect(result.completed).toBe(3);
  expect(result.corrupted).toBeGreaterThanOrEqual(corrupted);
  expect(result.verifiedBytes).toBe(100 * (3 - result.corrupted));
});

test('a flow whose cable is pulled fails, and the rest complete', () => {
  const subnet = bringUp();
  subnet.fabric.clock.after(3000, () => subnet.host('host-5').port.setPhysicalState('disabled'));
  const result = subnet.runTraffic({ count: 2 });
  expect(result).toMatchObject({
    completed: 60,
    failed: 4,
    errors: { transportRetriesExceeded: 2, flushed: 2 },
  });
  expect(Math.min(result.retransmits, result.dropped)).toBeGreaterThan(0);
});

test.for([
  [{ seed: -1 }, /seed must be/],
  [{ bufferBlocks: 1 }, /bufferBlocks must be/],
  [{ adapter: 'hermon' }, /mlx5, arbel/],
  [{ sm: { lmc: 8 } }, /lmc must be/],
  [{ topology: { nodes: [], cables: fatTree(4, 2).cables.slice(0, 1) } }, /cable 0/],
])('bringUp refuses %j with an InputError', ([options, message]) => {
  expect(() => bringUp({ topology: 'fat-tree:4x2', ...options })).toThrow(
    expect.objectContaining({ name: 'InputError', message: expect.stringMatching(message) }),
  );
});

test('run gives up on RNR retries that have no end, and only on those', () => {
  const subnet = bringUp({ topology: 'fat-tree:4x2' });
  const [a, b] = ['host-0', 'host-7'].map((name) =>
    subnet.host(name).createProtectionDomain().createQueuePair(),
  );
  connect(a, b, { rnrRetryCount: 7, minRnrTimer: 26 });
  a.postSend({ operation: 'send' });
  expect(() => subnet.run()).toThrow(/RNR NAKs, "host-0" still retries/);

  // A receiver that is only slow, for much longer than that, is no reason to give up.
  let sent = 0;
  a.sendCq.onCompletion(() => {
    sent += a.sendCq.poll().length;
    b.receiveCq.poll();
    if (sent === 50) return;
    a.postSend({ operation: 'send' });
    subnet.fabric.clock.after(10e9, () => b.postReceive({}));
  });
  b.postReceive({});
  subnet.run();
  expect(sent).toBe(50);
});
