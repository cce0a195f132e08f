import { Clock, MadEndpoint } from '@ibkit/fabric';
import fc from 'fast-check';
import { expect, test } from 'vitest';

// Offsets are written out from IBA 13.6.2, so that these tests owe nothing to the layouts.
const word = (mad, at) => Buffer.from(mad).readUInt32BE(at);
const TYPES = ['plain', 'data', 'ack', 'stop', 'abort'];
const summary = (mad) => [TYPES[mad[25]], mad[26] & 7, mad[27], word(mad, 28), word(mad, 32)];

function message(method, dataBytes, { rmpp = true, id = 7 } = {}) {
  const bytes = Uint8Array.from({ length: 56 + dataBytes }, (_, i) => (i < 56 ? 0 : i % 251));
  bytes.set([1, 3, 2, method]);
  bytes[15] = id;
  bytes[26] = Number(rmpp);
  return bytes;
}

/** A client at LID 1, and a server at LID 2 that answers with `responseBytes` of data. */
function pair(responseBytes, { tamper = (mad, _index) => mad, maxMessageBytes = undefined } = {}) {
  const clock = new Clock();
  const [wire, requests, served] = [[], [], []];
  const transmitFrom = (lid) => (mad, to) => {
    const arriving = tamper(mad.slice(), wire.push(mad) - 1);
    if (arriving) clock.after(1000, () => ends[to.lid].receive(arriving, { lid }));
  };
  const onRequest = (request, from) => {
    requests.push(request);
    const options = { timeoutNs: 1e5, retries: 12, onDone: (outcome) => served.push(outcome) };
    ends[2].send(message(0x92, responseBytes, { id: request[15] }), from, options);
  };
  const ends = {
    1: new MadEndpoint(clock, { transmit: transmitFrom(1), maxMessageBytes }),
    2: new MadEndpoint(clock, { transmit: transmitFrom(2), onRequest }),
  };
  function ask(request = message(0x12, 0, { rmpp: false }), retries = 12) {
    const outcomes = [];
    const onDone = (outcome) => outcomes.push(outcome);
    ends[1].send(request, { lid: 2 }, { timeoutNs: 1e6, retries, onDone });
    clock.run();
    expect(outcomes).toHaveLength(1);
    return outcomes[0];
  }
  return { ask, clock, ends, requests, served, wire };
}

test('450 bytes of records make three segments, each with 20 bytes of SA header', () => {
  const { ask, clock, served, wire } = pair(450);
  expect(ask().response.subarray(56)).toEqual(message(0x92, 450).subarray(56));
  expect(wire.slice(1).map(summary)).toEqual([
    ['data', 3, 0, 1, 510],
    ['ack', 1, 0, 1, 65],
    ['data', 1, 0, 2, 0],
    ['data', 5, 0, 3, 70],
    ['ack', 1, 0, 3, 65],
  ]);
  expect(wire.map((mad) => mad[3])).toEqual([0x12, 0x92, 0x12, 0x92, 0x92, 0x12]);
  expect([served, clock.now]).toEqual([[{ kind: 'sent' }], 5000]);
});

test('an empty table is one segment, and arrives as 56 bytes, also under a reused ID', () => {
  const { ask, wire } = pair(0);
  expect([ask().response.length, ask().response.length]).toEqual([56, 56]);
  expect(summary(wire[1])).toEqual(['data', 7, 0, 1, 20]);
});

test('the sender waits at the end of each window', () => {
  const { ask, wire } = pair(200 * 130);
  ask();
  const acks = wire.flatMap((mad, i) =>
    mad[25] === 2 ? [[word(wire[i - 1], 28), word(mad, 32)]] : [],
  );
  expect(acks.join(' ')).toBe('1,65 65,129 129,193 130,193');
});

test('a long request turns the transfer round with an ACK of segment 0', () => {
  const { ask, requests, wire } = pair(8);
  expect(ask(message(0x12, 300)).kind).toBe('answered');
  expect(requests.map(({ length }) => length)).toEqual([356]);
  expect(wire.map(summary)).toContainEqual(['ack', 1, 0, 0, 1]);
});

test('messages arrive whole, whichever MADs are lost', () => {
  const losses = fc.uniqueArray(fc.nat(160), { maxLength: 10, size: 'max' });
  fc.assert(
    fc.property(fc.nat(30000), losses, (size, lost) => {
      const { ask } = pair(size, { tamper: (mad, i) => (lost.includes(i) ? undefined : mad) });
      const data = Buffer.from(ask().response.subarray(56));
      expect(data.equals(message(0x92, size).subarray(56))).toBe(true);
    }),
  );
});

test('a request is tried again, and then times out', () => {
  const { ask, clock, wire } = pair(0, { tamper: () => undefined });
  expect([ask(undefined, 2), wire.length, clock.now]).toEqual([{ kind: 'timedOut' }, 3, 3e6]);
});

test('a sender that hears no ACK aborts', () => {
  const { ask, served } = pair(900, { tamper: (mad) => (mad[25] === 2 ? undefined : mad) });
  expect([ask(), served]).toEqual([{ kind: 'aborted', rmppStatus: 126 }, [{ kind: 'timedOut' }]]);
});

test('a receiver with no more room stops the sender', () => {
  const { ask, served, wire } = pair(900, { maxMessageBytes: 500 });
  const stopped = { kind: 'aborted', rmppStatus: 1 };
  expect([ask(), served]).toEqual([stopped, [stopped]]);
  expect(summary(wire.at(-1))).toEqual(['stop', 1, 1, 0, 0]);
});

test.for([
  ['another version', 1, 24, 2, 125],
  ['an unknown type', 1, 25, 9, 121],
  ['data with a status', 1, 27, 5, 124],
  ['a first segment that is not number 1', 1, 31, 2, 120],
  ['a last segment longer than a MAD', 4, 35, 221, 119],
  ['a window that ends before the ACK', 2, 35, 0, 122],
  ['an ACK of what was never sent', 2, 31, 2, 123],
])('%s aborts the transfer', ([, index, at, value, rmppStatus]) => {
  const tamper = (mad, i) => (i === index ? mad.fill(value, at, at + 1) : mad);
  const { ask, served } = pair(450, { tamper });
  const aborted = { kind: 'aborted', rmppStatus };
  expect([ask(), served]).toEqual([aborted, [aborted]]);
});

test('a message that stops half way is aborted after 40 s', () => {
  const { clock, ends, wire } = pair(0, { tamper: (mad, i) => (i === 0 ? mad : undefined) });
  ends[1].send(message(0x12, 300), { lid: 2 });
  ends[1].reset();
  clock.run();
  expect([summary(wire.at(-1)), clock.now]).toEqual([['abort', 1, 118, 0, 0], 40e9 + 1000]);
});

test('it refuses a second send of one transaction, and a long message without RMPP', () => {
  const { ends } = pair(0);
  const send = (bytes) =>
    ends[1].send(message(1, bytes, { rmpp: false }), { lid: 2 }, { timeoutNs: 1 });
  expect([send(0), send(0)]).toEqual([true, false]);
  expect(() => send(201)).toThrow('without RMPP a message has 24 to 256 bytes, not 257');
});
