// The transports alone. The packets expected are worked from IBA 9.7 and 9.8, at an MTU of 256.
import { CompletionSyndrome } from '@ibkit/prm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SimulatedPair } from './simulated-pair.ts';

const {
  localProtection,
  remoteAccess,
  remoteOperation,
  rnrRetriesExceeded,
  transportRetriesExceeded,
} = CompletionSyndrome;

const run = (name, from, to) =>
  Array.from({ length: to - from + 1 }, (_, i) => `${name} ${from + i}`);
const same = (x, y, length) =>
  Buffer.compare(x.bytes.subarray(0, length), y.bytes.subarray(0, length)) === 0;

describe('rc', () => {
  test('a long WRITE asks for an ACK every 32 packets, across the wrap of the PSN', () => {
    const first = 0xffffff - 2;
    const pair = new SimulatedPair('rc', { sendPsn: first, receivePsn: first });
    pair.post('write', 34 * 256 + 1);
    pair.runUntilIdle();
    expect(pair.trace).toEqual([
      `WriteFirst ${first}`,
      ...run('WriteMiddle', first + 1, 0xffffff),
      ...run('WriteMiddle', 0, 30),
      ...['WriteLast 31', 'Acknowledge 28', 'Acknowledge 31'],
    ]);
    expect([pair.a.completions, pair.now]).toEqual([[[1, 0, 8705]], 2000]);
    expect([8705, 8706].map((length) => same(pair.a, pair.b, length))).toEqual([true, false]);
  });

  test('a lost middle packet gets one NAK, and the SEND goes on from there', () => {
    const pair = new SimulatedPair();
    pair.b.posted.push({ tag: 7, segments: [pair.b.segment(0, 300), pair.b.segment(300, 980)] });
    pair.dropOnce('SendMiddle 2');
    pair.post('send', 1280);
    pair.runUntilIdle();
    expect(pair.trace).toEqual([
      ...['SendFirst 0', ...run('SendMiddle', 1, 3), 'SendLast 4', 'Acknowledge 2'],
      ...[...run('SendMiddle', 2, 3), 'SendLast 4', 'Acknowledge 4'],
    ]);
    expect([pair.b.completions, pair.a.counters.retransmits]).toEqual([[[7, 0, 1280]], 3]);
    expect(same(pair.a, pair.b, 1280)).toBe(true);
  });

  test('a READ that loses a middle response asks only for the rest', () => {
    const pair = new SimulatedPair();
    pair.dropOnce('ReadResponseMiddle 2');
    pair.post('read', 1400);
    pair.runUntilIdle();
    expect(pair.trace).toEqual([
      ...[
        'ReadRequest 0',
        'ReadResponseFirst 0',
        ...run('ReadResponseMiddle', 1, 4),
        'ReadResponseLast 5',
      ],
      ...[
        'ReadRequest 2',
        'ReadResponseFirst 2',
        ...run('ReadResponseMiddle', 3, 4),
        'ReadResponseLast 5',
      ],
    ]);
    expect([pair.a.completions, same(pair.a, pair.b, 1400)]).toEqual([[[1, 0, 1400]], true]);
  });

  test('with no answer it tries once and retryCount times more, 4.096 µs × 2^timeout apart', () => {
    const pair = new SimulatedPair('rc', { timeout: 3, retryCount: 2 });
    pair.copies = () => 0;
    pair.post('write', 1);
    pair.runUntilIdle();
    expect([pair.trace, pair.now]).toEqual([Array(3).fill('WriteOnly 0'), 3 * 8 * 4096]);
    expect(pair.a.completions).toEqual([[1, transportRetriesExceeded, 1]]);
  });

  test('an RNR NAK with code 1 pauses the requester for 10 µs', () => {
    const pair = new SimulatedPair();
    pair.post('send', 1);
    pair.runUntilIdle();
    expect(pair.trace).toEqual(['SendOnly 0', 'Acknowledge 0', 'SendOnly 0', 'Acknowledge 0']);
    expect([pair.now, pair.a.completions]).toEqual([
      2000 + 10_000 + 2000,
      [[1, rnrRetriesExceeded, 1]],
    ]);
  });

  test('endless RNR retries never come to rest', () => {
    const pair = new SimulatedPair('rc', { rnrRetryCount: 7 });
    pair.post('send', 1);
    expect(() => pair.runUntilIdle(500)).toThrow('still busy');
  });

  test.for([
    ['write', 'b', 'WriteMiddle 3', remoteAccess],
    ['send', 'b', 'SendMiddle 3', remoteOperation],
    ['read', 'a', 'ReadResponseMiddle 3', localProtection],
  ])(
    'a %s stores no packet after its target has lost its key',
    ([operation, side, packet, syndrome]) => {
      const pair = new SimulatedPair();
      const target = pair[side];
      const rest = target.bytes.slice(768);
      pair.b.posted.push({ tag: 7, segments: [pair.b.segment(0, 4096)] });
      pair.onArrival = (name) => name === packet && target.keys.remove(target.region);
      pair.post(operation, 4096);
      pair.runUntilIdle();
      expect(pair.a.completions).toEqual([[1, syndrome, 4096]]);
      expect([same(pair.a, pair.b, 768), target.bytes.slice(768)]).toEqual([true, rest]);
    },
  );

  test('whatever is lost or doubled, each request is done once', () => {
    const request = fc.tuple(
      fc.constantFrom('write', 'read', 'send'),
      fc.integer({ min: 0, max: 2000 }),
    );
    // Six losses cannot use up seven retries.
    const turns = fc.array(fc.nat(60), { maxLength: 6 });
    fc.assert(
      fc.property(fc.array(request, { maxLength: 8 }), turns, turns, (requests, lost, doubled) => {
        const pair = new SimulatedPair();
        const { a, b, trace } = pair;
        const expected = [Buffer.from(a.bytes), Buffer.from(b.bytes)];
        pair.copies = () => (lost.includes(trace.length) ? 0 : 1 + doubled.includes(trace.length));
        for (const [i, [operation, length]] of requests.entries()) {
          const at = 2048 * i;
          const [from, to] = operation === 'read' ? expected.toReversed() : expected;
          from.copy(to, at, at, at + length);
          if (operation === 'send') b.posted.push({ tag: i, segments: [b.segment(at, 2048)] });
          pair.post(operation, length, { local: at, remote: at });
        }
        pair.runUntilIdle();
        expect(a.completions).toEqual(requests.map(([, length], i) => [i + 1, 0, length]));
        expect([expected[0].equals(a.bytes), expected[1].equals(b.bytes)]).toEqual([true, true]);
        expect(b.completions).toHaveLength(
          requests.filter(([operation]) => operation === 'send').length,
        );
      }),
    );
  });
});

test('on uc, a lost middle packet loses its message, and the next takes the same receive', () => {
  const pair = new SimulatedPair('uc');
  pair.b.posted.push({ tag: 7, segments: [pair.b.segment(0, 4096)] });
  pair.dropOnce('SendMiddle 2');
  pair.post('send', 1400, { local: 5000 });
  pair.post('send', 1000);
  pair.runUntilIdle();
  expect([pair.a.completions.length, pair.b.completions]).toEqual([2, [[7, 0, 1000]]]);
  expect(same(pair.a, pair.b, 1000)).toBe(true);
});
