// The RC transport against packets that no sound peer would send (IBA 9.6, 9.7 and 9.9).
import { describeOpcode, Opcode, Syndrome } from '@ibkit/packet';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { OPERANDS, rig } from './rig.ts';

const bytes = (length) => new Uint8Array(length).fill(1);

/** `send` takes an opcode's name, a PSN and more; it returns the answers as `[psn, syndrome, msn]`. */
function responder(connection = {}) {
  const hosts = rig({ connection: { mtu: 256, ...connection } });
  const { address: virtualAddress, key: rKey } = hosts.b.region;
  const send = (name, psn, { length = 0, dmaLength = length, bth, ...more } = {}) => {
    const opcode = Opcode[name] ?? name;
    const hasReth = /Write(First|Only)|ReadRequest/.test(name);
    const answers = hosts.inject({
      bth: { opcode, psn, ...bth },
      reth: hasReth ? { virtualAddress, rKey, dmaLength } : undefined,
      atomicEth: /FetchAdd/.test(name) ? { virtualAddress, rKey, swapOrAdd: 1n } : undefined,
      payload: bytes(length),
      ...more,
    });
    return answers.map(({ bth, aeth }) => [bth.psn, aeth?.syndrome, aeth?.msn]);
  };
  return { ...hosts, send, stored: () => hosts.b.region.bytes[0] === 1 };
}

describe('the responder', () => {
  test('obeys a sound packet', () => {
    const { send, stored } = responder();
    expect([send('rcWriteOnly', 100, { length: 4 }), stored()]).toEqual([
      [[100, Syndrome.ack, 1]],
      true,
    ]);
  });

  test.for([
    { icrc: 1 },
    { lrh: { slid: 3 } },
    { bth: { pKey: 0x8001 } },
    { bth: { destQp: 9 } },
    { bth: { transportVersion: 1 } },
    { bth: { opcode: Opcode.ucWriteOnly } },
    { grh: { dgid: bytes(16) } },
  ])('drops one with %j, and goes on', (change) => {
    const { b, send, stored } = responder();
    expect([send('rcWriteOnly', 100, { length: 4, ...change }), stored()]).toEqual([[], false]);
    expect([b.qp.state, b.qp.query().receivePsn]).toEqual(['readyToSend', 100]);
  });

  const first = ['rcWriteFirst', { length: 256, dmaLength: 600 }];
  test.for([
    ['a middle with no first', ['rcSendMiddle', { length: 256 }]],
    ['a last with no first', ['rcWriteLast', { length: 4 }]],
    ['two firsts', first, first],
    ['a SEND inside a WRITE', first, ['rcSendLast', { length: 4 }]],
    ['a READ inside a WRITE', first, ['rcReadRequest']],
    ['an atomic inside a WRITE', first, ['rcFetchAdd']],
    ['a first that is short of the MTU', ['rcWriteFirst', { length: 252, dmaLength: 600 }]],
    ['a first that leaves nothing for the last', ['rcWriteFirst', { length: 256 }]],
    ['more than the MTU', ['rcWriteOnly', { length: 260 }]],
    ['more than the RETH says', ['rcWriteOnly', { length: 8, dmaLength: 4 }]],
    ['less than the RETH says', first, ['rcWriteLast', { length: 4 }]],
    ['a READ with a payload', ['rcReadRequest', { length: 4 }]],
    ['a READ of more than 2 GiB', ['rcReadRequest', { dmaLength: 2 ** 31 + 1 }]],
    ['a reserved opcode', [0x1f]],
    ['an opcode that it lacks', ['rcAtomicWrite', { length: 8 }]],
  ])('takes %s as an invalid request', ([, ...steps]) => {
    const { b, send } = responder();
    const answers = steps.map(([name, more], i) => send(name, 100 + i, more));
    expect(answers.at(-1)).toEqual([[99 + steps.length, Syndrome.invalidRequest, 0]]);
    expect([b.qp.state, b.events]).toEqual(['error', ['queuePairRequestError']]);
    expect(send('rcWriteOnly', 99 + steps.length)).toEqual([]);
  });

  test.for(['rcWriteOnly', 'rcReadRequest', 'rcFetchAdd'])(
    'refuses %s unless its queue pair allows it',
    (name) => {
      expect(responder({ access: [] }).send(name, 100)).toEqual([
        [100, Syndrome.invalidRequest, 0],
      ]);
    },
  );

  test('needs no key for an empty WRITE or READ', () => {
    const { send } = responder();
    const reth = { rKey: 0xdead, virtualAddress: 1n };
    expect([send('rcWriteOnly', 100, { reth }), send('rcReadRequest', 101, { reth })]).toEqual([
      [[100, Syndrome.ack, 1]],
      [[101, Syndrome.ack, 2]],
    ]);
  });

  test('sends one NAK for a gap, until it is filled', () => {
    const { send } = responder();
    expect([102, 103, 100, 102].map((psn) => send('rcWriteOnly', psn))).toEqual([
      [[100, Syndrome.psnSequenceError, 0]],
      [],
      [[100, Syndrome.ack, 1]],
      [[101, Syndrome.psnSequenceError, 1]],
    ]);
  });

  test('acknowledges a duplicate from half the PSN space behind, and stores nothing', () => {
    const { send, stored } = responder();
    const duplicate = send('rcWriteOnly', 100 + 2 ** 23, { length: 4 });
    expect([duplicate, stored()]).toEqual([[[99, Syndrome.ack, 0]], false]);
    expect(send('rcWriteOnly', 99 + 2 ** 23)).toEqual([[100, Syndrome.psnSequenceError, 0]]);
  });

  test('ignores duplicates that cannot be: a forgotten atomic, a READ that reaches ahead', () => {
    const { b, send } = responder({ maxIncomingReads: 1 });
    send('rcFetchAdd', 100);
    send('rcFetchAdd', 101);
    const answers = [
      send('rcFetchAdd', 100),
      send('rcFetchAdd', 101),
      send('rcReadRequest', 101, { dmaLength: 300 }),
    ];
    expect([answers.map(({ length }) => length), b.region.bytes[0]]).toEqual([[0, 1, 0], 99 + 2]);
  });

  test('refuses more READs than it has room for, after answering the others', () => {
    const { post, finish } = rig({ connection: { maxIncomingReads: 2 } });
    for (let i = 0; i < 4; i++) post('read', 30000);
    expect(finish()[0]).toEqual(['success', 'success', 'remoteInvalidRequest', 'flushed']);
  });

  test('asks for the pause that it was given when it has no receive', () => {
    const { send } = responder({ minRnrTimer: 31 });
    expect([send('rcSendOnly', 100), send('rcSendOnly', 101)]).toEqual([[[100, 0x3f, 0]], []]);
  });
});

describe('the requester', () => {
  /** `b` posts a request that `a` never sees, and gets a forged answer. */
  function answered(operation, length, opcode, more) {
    const hosts = rig({ connection: { mtu: 256, timeout: 0 } });
    const { a, b } = hosts;
    a.qp.modify({ state: 'error' });
    b.qp.postSend({
      operation,
      local: b.region.segment(0, length),
      remote: a.region,
      ...OPERANDS[operation],
    });
    hosts.finish();
    hosts.inject({ ...more, bth: { opcode: Opcode[opcode], ...more?.bth } });
    return hosts.finish()[1];
  }

  test.for([
    ['data for a WRITE', 'write', 4, 'rcReadResponseOnly', { payload: bytes(4) }],
    ["an atomic's answer for a READ", 'read', 8, 'rcAtomicAcknowledge'],
    ['data for an atomic', 'fetchAdd', 8, 'rcReadResponseOnly', { payload: bytes(8) }],
    ['too much data', 'read', 4, 'rcReadResponseOnly', { payload: bytes(8) }],
    ['a middle with no first', 'read', 600, 'rcReadResponseMiddle', { payload: bytes(256) }],
    ['an end that comes early', 'read', 600, 'rcReadResponseOnly', { payload: bytes(256) }],
    ['a reserved NAK code', 'write', 4, 'rcAcknowledge', { aeth: { syndrome: 0x6f } }],
  ])('takes %s as a bad response', ([, ...answer]) => {
    expect(answered(...answer)).toEqual(['badResponse']);
  });

  test.for([
    [99, []],
    [100, ['success']],
    [101, []],
  ])('given an ACK for PSN %i, completes %j', ([psn, statuses]) => {
    expect(answered('write', 4, 'rcAcknowledge', { bth: { psn } })).toEqual(statuses);
  });
});

test('no packets make an adapter throw, or write outside what its key allows', () => {
  const packet = fc.record({
    low: fc.nat(0x1f),
    psn: fc.integer({ min: 98, max: 103 }),
    length: fc.constantFrom(0, 4, 8, 256, 260),
    offset: fc.constantFrom(0, 8, 504, 1000, -8),
    dmaLength: fc.constantFrom(0, 4, 8, 260, 512, 2 ** 31),
    syndrome: fc.constantFrom(0, 0x21, 0x60, 0x62),
  });
  const types = fc.constantFrom(['rc', 0], ['uc', 0x20], ['ud', 0x60]);
  fc.assert(
    fc.property(
      types,
      fc.array(packet, { maxLength: 6 }),
      fc.boolean(),
      ([type, high], packets, late) => {
        const { a, b, inject } = rig({
          size: 8,
          delayNs: late ? 100 : undefined,
          queuePair: { type },
          connection: { mtu: 256, timeout: type === 'rc' ? 0 : undefined },
        });
        const memory = new Uint8Array(3 * 512);
        const region = b.domain.registerMemory(memory.subarray(512, 1024));
        a.qp.modify({ state: 'error' });
        b.qp.postReceive({ local: region });
        if (type === 'rc') b.qp.postSend({ operation: 'read', local: region, remote: a.region });
        for (const { low, psn, length, offset, dmaLength, syndrome } of packets) {
          const target = { virtualAddress: region.address + BigInt(offset), rKey: region.key };
          const all = {
            deth: { qKey: 0x1111_2222 },
            reth: { ...target, dmaLength },
            atomicEth: { ...target, swapOrAdd: 1n },
            aeth: { syndrome },
          };
          const headers = (describeOpcode(high | low)?.headers ?? []).map((name) => [
            name,
            all[name],
          ]);
          inject({
            bth: { opcode: high | low, psn },
            ...Object.fromEntries(headers),
            payload: bytes(length),
          });
        }
        expect(memory.fill(0, 512, 1024).some(Boolean)).toBe(false);
      },
    ),
    { numRuns: 1000 },
  );
}, 60_000);
