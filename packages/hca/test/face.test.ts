// A second driver: it has only `HostFace` and bytes in memory, laid out by hand as in libmlx5's mlx5dv.h.
import { readdirSync, readFileSync } from 'node:fs';
import { Adapter, attachAdapter } from '@ibkit/hca';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { activePair, codeOf } from './rig.ts';

/** Where things are in a process's memory, from `BASE`. */
const BASE = 0x5555_0000_0000n;
const [SEND_RING, RECEIVE_RING, CQ_RING, QP_RECORD, CQ_RECORD, DATA] = [
  0, 256, 512, 768, 776, 1024,
];
const SLOTS = 4;
const WqeOpcode = { write: 0x08, send: 0x0a, read: 0x10 };

const at = (offset) => BASE + BigInt(offset);
const halves = (address) => [Number(address >> 32n), Number(address & 0xffffffffn)];

class Process {
  bytes = Buffer.alloc(8192);
  interrupts = [];
  #sent = 0;
  #received = 0;
  #polled = 0;

  constructor(face) {
    const access = (copy) => (base, offset, other, otherAt, length, done) => {
      const start = Number(base - BASE) + offset;
      copy(this.bytes.subarray(start, start + length), other.subarray(otherAt, otherAt + length));
      done(true);
    };
    const memory = {
      read: access((own, other) => other.set(own)),
      write: access((own, other) => own.set(other)),
    };
    this.ring = (offset, record, stride) => ({
      memory,
      address: at(offset),
      recordAddress: at(record),
      slots: SLOTS,
      stride,
    });
    for (let slot = 0; slot < SLOTS; slot++) this.bytes[CQ_RING + 64 * slot + 63] = 0xf0;

    const domain = face.create({ kind: 'domain' });
    const rights = ['localWrite', 'remoteWrite', 'remoteRead'];
    this.face = face;
    this.key = face.create({
      kind: 'region',
      domain,
      memory,
      address: at(DATA),
      length: 7168,
      access: rights,
    });
    this.cqn = face.create({ kind: 'completionQueue', ring: this.ring(CQ_RING, CQ_RECORD, 64) });
    this.setup = {
      ...{ kind: 'queuePair', type: 'rc', domain, sendCqn: this.cqn, receiveCqn: this.cqn },
      sendRing: this.ring(SEND_RING, QP_RECORD, 64),
      receiveRing: this.ring(RECEIVE_RING, QP_RECORD, 16),
    };
    this.qpn = face.create(this.setup);
    face.onInterrupt((interrupt) => this.interrupts.push(interrupt));
  }

  connect(dlid, remoteQpn) {
    this.face.modify(
      this.qpn,
      { state: 'init', port: 1, pKeyIndex: 0, access: ['remoteWrite', 'remoteRead'] },
      {
        state: 'readyToReceive',
        path: { dlid },
        mtu: 1024,
        remoteQpn,
        receivePsn: 5,
        maxIncomingReads: 1,
        minRnrTimer: 1,
      },
      {
        state: 'readyToSend',
        sendPsn: 5,
        timeout: 8,
        retryCount: 1,
        rnrRetryCount: 1,
        maxOutstandingReads: 1,
      },
    );
  }

  pointer = (offset, length) => [length, this.key, ...halves(at(DATA + offset))];
  remote = (offset) => [...halves(at(DATA + offset)), this.key, 0];
  data = (offset, length) => this.bytes.subarray(DATA + offset, DATA + offset + length);

  #words(offset, words) {
    for (const [i, word] of words.entries()) this.bytes.writeUInt32BE(word >>> 0, offset + 4 * i);
  }

  /** `flags` 0x08 asks for a completion, and 0x02 is solicited. */
  post(opcode, segments, flags = 0x08) {
    const offset = SEND_RING + 64 * (this.#sent % SLOTS);
    const control = [
      (this.#sent << 8) | opcode,
      (this.qpn << 8) | (1 + segments.length / 4),
      flags,
      0,
    ];
    this.#words(offset, [...control, ...segments]);
    this.#words(QP_RECORD + 4, [++this.#sent]);
    this.face.doorbell(this.qpn, this.bytes.subarray(offset, offset + 8));
  }

  postReceive(pointer) {
    this.#words(RECEIVE_RING + 16 * (this.#received % SLOTS), pointer);
    this.#words(QP_RECORD, [++this.#received]);
  }

  /** Each CQE as its opcode, its WQE's counter, and its byte count or, after an error, its syndrome. */
  poll() {
    const cqes = [];
    for (;;) {
      const cqe = this.bytes.subarray(CQ_RING + 64 * (this.#polled % SLOTS));
      const opcode = cqe[63] >> 4;
      if (opcode === 0xf || (cqe[63] & 1) !== Math.floor(this.#polled / SLOTS) % 2) return cqes;
      cqes.push([opcode, cqe.readUInt16BE(60), opcode >= 0xd ? cqe[55] : cqe.readUInt32BE(44)]);
      this.#words(CQ_RECORD, [++this.#polled]);
    }
  }
}

function pair() {
  const { nodes, clock } = activePair();
  const [a, b] = nodes.map((node) => new Process(attachAdapter(node)));
  a.connect(2, b.qpn);
  b.connect(1, a.qpn);
  a.data(0, 3000).fill('ibkit');
  return { a, b, clock };
}

test('WRITEs, READs and SENDs cross the fabric, for more than a lap of every ring', () => {
  const { a, b, clock } = pair();
  for (let lap = 0; lap < 6; lap++) {
    a.data(0, 3000).fill(`lap ${lap}`);
    b.postReceive(b.pointer(3000, 4000));
    a.post(WqeOpcode.write, [...b.remote(0), ...a.pointer(0, 3000)], 0);
    a.post(WqeOpcode.read, [...b.remote(0), ...a.pointer(3000, 3000)]);
    a.post(WqeOpcode.send, a.pointer(0, 2500));
    clock.run();
    expect([a.poll(), b.poll()]).toEqual([
      [
        [0, 3 * lap + 1, 3000],
        [0, 3 * lap + 2, 2500],
      ],
      [[2, lap, 2500]],
    ]);
    const copies = [b.data(0, 2500), a.data(3000, 2500), b.data(3000, 2500)];
    expect(copies.map(String)).toEqual(Array(3).fill(`lap ${lap}`.repeat(500)));
  }
  expect(a.face.query('completionQueue', a.cqn)).toEqual({ produced: 12, written: 12 });
  expect(a.face.query('queuePair', a.qpn)).toMatchObject({
    state: 'readyToSend',
    sendPsn: 5 + 6 * 9,
  });
});

test('a completion queue interrupts only when armed, once, and for what it was armed for', () => {
  const { a, b, clock } = pair();
  const send = (flags) => {
    b.postReceive(b.pointer(0, 8));
    a.post(WqeOpcode.send, a.pointer(0, 8), flags);
    clock.run();
    b.poll();
    return b.interrupts.splice(0);
  };
  const completion = (solicited) => [{ type: 'completion', cqn: b.cqn, solicited }];
  expect(send(0x02)).toEqual([]);
  b.face.arm(b.cqn, true);
  expect([send(0), send(0x02), send(0x02)]).toEqual([[], completion(true), []]);
  b.face.arm(b.cqn, false);
  b.face.arm(b.cqn, true);
  expect(send(0)).toEqual(completion(false));
});

test('a key that is destroyed gives error CQEs and an interrupt, and later receives are flushed', () => {
  const { a, b, clock } = pair();
  b.face.destroy('region', b.key);
  a.post(WqeOpcode.write, [...b.remote(0), ...a.pointer(0, 8)]);
  a.post(WqeOpcode.send, []);
  clock.run();
  b.postReceive(b.pointer(0, 8));
  b.face.doorbell(b.qpn);
  expect([a.poll(), b.poll()]).toEqual([
    [
      [0xd, 0, 0x13],
      [0xd, 1, 0x05],
    ],
    [[0xe, 0, 0x05]],
  ]);
  expect(b.interrupts).toEqual([{ type: 'queuePairAccessError', qpn: b.qpn }]);
});

test('it shares an adapter with the verbs, and neither can use the keys of the other', () => {
  const { nodes, clock } = activePair();
  const adapter = new Adapter(nodes[0]);
  const domain = adapter.createProtectionDomain();
  const region = domain.registerMemory(Buffer.from('from the verbs'));
  const qp = domain.createQueuePair({ psn: 5 });
  const other = new Process(adapter.face);
  other.connect(1, qp.qpn);
  qp.connect({ lid: 1, qpn: other.qpn, psn: 5 }, { mtu: 1024 });
  other.postReceive(other.pointer(0, 99));
  qp.postSend({ operation: 'send', local: region });
  clock.run();
  other.post(WqeOpcode.send, [region.length, region.key, ...halves(region.address)]);
  clock.run();
  expect([String(other.data(0, 14)), qp.sendCq.poll()[0].status]).toEqual([
    'from the verbs',
    'success',
  ]);
  expect(other.poll()).toEqual([
    [2, 0, 14],
    [0xd, 0, 0x04],
  ]);
});

const ring =
  (changes) =>
  ({ face, ring }) =>
    face.create({ kind: 'completionQueue', ring: { ...ring(0, 0, 64), ...changes } });

test.for([
  ['EINVAL', 'not "cq"', ({ face }) => face.create({ kind: 'cq' })],
  ['EINVAL', 'the nearest is "sendCqn"', ({ face, setup }) => face.create({ ...setup, sendCq: 1 })],
  ['EINVAL', 'the nearest is "slots"', ring({ slot: 1 })],
  ['EINVAL', 'ring.slots must be a power of two', ring({ slots: 3 })],
  ['EINVAL', 'ring.stride must be 64, not 32', ring({ stride: 32 })],
  ['EINVAL', 'a multiple of 64', ring({ address: 8n })],
  ['EINVAL', 'past the last address', ring({ address: 2n ** 64n - 64n })],
  ['EINVAL', 'recordAddress must be a bigint', ring({ recordAddress: 0 })],
  ['EINVAL', 'a doorbell has 8 bytes', ({ face, qpn }) => face.doorbell(qpn, new Uint8Array(4))],
  [
    'EINVAL',
    'from error to init',
    ({ face, qpn }) => face.modify(qpn, { state: 'error' }, { state: 'init' }),
  ],
  ['ENOENT', 'no completion queue 99', ({ face, setup }) => face.create({ ...setup, sendCqn: 99 })],
  [
    'ENOENT',
    'no shared receive queue',
    ({ face, setup, cqn }) => face.create({ ...setup, receiveRing: cqn }),
  ],
  ['ENOENT', 'no queue pair 9', ({ face }) => face.doorbell(9, new Uint8Array(8))],
  ['ENOENT', 'no region', ({ face, key }) => face.destroy('region', key ^ 1)],
  ['ENOENT', 'no window', ({ face, key }) => face.destroy('window', key)],
  ['EBUSY', 'still uses the queue', ({ face, cqn }) => face.destroy('completionQueue', cqn)],
])('a command is refused with %s and "%s", and changes nothing', ([code, message, command]) => {
  const { a, b, clock } = pair();
  expect(() => command(a)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(message) }),
  );
  a.post(WqeOpcode.write, [...b.remote(0), ...a.pointer(0, 8)]);
  clock.run();
  expect(a.poll()).toEqual([[0, 0, 8]]);
});

test('what is destroyed is gone', () => {
  const { face, qpn, cqn } = pair().a;
  face.destroy('queuePair', qpn);
  face.destroy('completionQueue', cqn);
  expect([face.query('queuePair', qpn), face.query('completionQueue', cqn)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(codeOf(() => face.arm(cqn, false))).toBe('ENOENT');
});

test('garbage in rings, records and doorbells harms no other queue pair of the adapter', () => {
  const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length });
  const opcodes = fc.constantFrom(0x00, 0x01, 0x08, 0x0a, 0x0e, 0x10, 0x12, 0x25, 0xff);
  fc.assert(
    fc.property(
      bytes(320),
      bytes(8),
      opcodes,
      fc.nat(17),
      fc.nat(5),
      (rings, doorbell, opcode, ds, posted) => {
        const { a, b, clock } = pair();
        const wild = new Process(a.face);
        wild.connect(1, wild.qpn);
        wild.bytes.set(rings, SEND_RING);
        // A sound start, so that the rest is read.
        wild.bytes.writeBigUInt64BE(
          (BigInt(opcode) << 32n) | BigInt((wild.qpn << 8) | ds),
          SEND_RING,
        );
        wild.bytes.writeBigUInt64BE(BigInt(posted) * 0x1_0000_0001n, QP_RECORD);
        wild.face.doorbell(wild.qpn, doorbell);
        a.post(WqeOpcode.write, [...b.remote(0), ...a.pointer(0, 3000)]);
        expect(clock.run({ maxEvents: 10_000 })).toBe(true);
        expect([a.poll(), b.data(0, 3000).equals(a.data(0, 3000))]).toEqual([[[0, 0, 3000]], true]);
        expect(wild.data(0, 7168).some(Boolean)).toBe(false);
      },
    ),
  );
});

test('the verbs import nothing of the hardware but its face', () => {
  const folder = new URL('../src/verbs/', import.meta.url);
  const imports = readdirSync(folder).flatMap(
    (file) =>
      readFileSync(new URL(file, folder), 'utf8').match(
        /(?<=\.\.\/)(device|transport|wire)\/[\w-]+/g,
      ) ?? [],
  );
  // `commands` exports only the two functions that give a face, and `port-tables` reads the fabric's ports.
  expect([...new Set(imports)].sort()).toEqual([
    'device/commands',
    'device/face',
    'wire/port-tables',
  ]);
});
