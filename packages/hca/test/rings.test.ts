// The adapter as a driver sees it. No verbs post or poll here, unless they are what is tested.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileAndRun, hasCompiler, hex } from '#oracle';
import { FAMILIES, Q_KEY, rig } from './rig.ts';

const view = (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

function words(...values) {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [i, value] of values.entries()) bytes.writeUInt32BE(value >>> 0, 4 * i);
  return bytes;
}

const halves = (address) => [Number(address >> 32n), Number(address & 0xffffffffn)];
const pointer = ({ length, key, address }) => [length, key, ...halves(address)];
const remote = ({ key, address }) => [...halves(address), key, 0];
const cqeAt = ({ sendCq: { ring } }, slot) =>
  view(ring.entries).subarray(slot * ring.stride, (slot + 1) * ring.stride);

function postMlx5(qp, index, wqe) {
  const { entries, record } = qp.rings.send;
  for (const [i, byte] of wqe.entries()) entries[(index * 64 + i) % entries.length] = byte;
  view(record).writeUInt32BE((index + Math.ceil(wqe.length / 64)) & 0xffff, 4);
  qp.ringDoorbell(wqe);
}

describe('mlx5', () => {
  const write = ({ a, b }, index, ...rest) =>
    words(
      (index << 8) | 0x08,
      (a.qp.qpn << 8) | (2 + rest.length / 4),
      0x08,
      0,
      ...remote(b.region),
      ...rest,
    );

  test('WQEs wrap round the ring, and the owner bit flips with each lap of the CQ', () => {
    const hosts = rig({ queuePair: { sendDepth: 1, receiveDepth: 1 } });
    const { fabric, a, b } = hosts;
    expect([a.qp.rings.send.entries.length, a.qp.sendCq.depth]).toEqual([4 * 64, 2]);
    const seen = [0, 1, 2, 3, 4].map((turn) => {
      // Three blocks: 150 bytes of inline data.
      const wqe = write(
        hosts,
        3 * turn,
        0x80000000 + 150,
        ...Array(39).fill(0x01010101 * (turn + 1)),
      );
      postMlx5(a.qp, 3 * turn, wqe);
      fabric.clock.run();
      view(a.qp.sendCq.ring.record).writeUInt32BE(turn + 1);
      expect(b.region.bytes.slice(0, 150)).toEqual(new Uint8Array(150).fill(turn + 1));
      return cqeAt(a.qp, turn % 2).toString('hex', 56);
    });
    expect(seen).toEqual([
      '0800004000000000',
      '0800004000030000',
      '0800004000060001',
      '0800004000090001',
      '08000040000c0000',
    ]);
  });

  test('nothing moves without the doorbell, and `ce` 0 gives no CQE', () => {
    const hosts = rig();
    const { fabric, a, packets } = hosts;
    const wqe = write(hosts, 0, ...pointer(a.region.segment(0, 8)));
    wqe[11] = 0;
    postMlx5({ rings: a.qp.rings, ringDoorbell() {} }, 0, wqe);
    fabric.clock.run();
    expect(packets).toEqual([]);
    a.qp.ringDoorbell(wqe);
    fabric.clock.run();
    expect([packets.length, cqeAt(a.qp, 0)[63]]).toEqual([2, 0xf0]);
  });

  test.for([
    ['an unknown opcode', 3, 0x77],
    ['a wrong wqe_index', 2, 9],
    ["another queue pair's number", 6, 0x41],
    ['a ds of 0', 7, 0],
    ['a ds with no room for the remote address', 7, 1],
    ['a ds beyond what is posted', 7, 9],
    ['inline data beyond the ds', 32, 0x80],
  ])('%s gives syndrome 2', ([, at, value]) => {
    const hosts = rig();
    const wqe = write(hosts, 0, ...pointer(hosts.a.region.segment(0, 100)));
    wqe[at] = value;
    postMlx5(hosts.a.qp, 0, wqe);
    hosts.fabric.clock.run();
    const cqe = cqeAt(hosts.a.qp, 0);
    expect([cqe[55], cqe[63], hosts.packets]).toEqual([2, 0xd0, []]);
  });

  test('a doorbell record that counts more than the ring holds is fatal', () => {
    const { fabric, a } = rig();
    view(a.qp.rings.send.record).writeUInt32BE(5000, 4);
    a.qp.ringDoorbell(new Uint8Array(8));
    fabric.clock.run();
    expect([a.qp.state, a.events]).toEqual(['error', ['queuePairFatal']]);
  });

  test.skipIf(!hasCompiler('infiniband/mlx5dv.h', 'libibverbs-dev'))(
    "WQEs from rdma-core's mlx5dv.h are those that the verbs write, and it reads the CQEs",
    () => {
      const [rc, ud] = [rig(), rig({ queuePair: { type: 'ud' } })];
      const local = rc.a.region.segment(8, 8);
      rc.post('compareSwap', 8, { local, compare: 5n, swap: 2n ** 63n, fence: true });
      ud.b.qp.postReceive({ local: ud.b.region });
      const global = { dgid: ud.b.adapter.gid(), hopLimit: 9, trafficClass: 7, flowLabel: 0x12345 };
      ud.post('send', 33, { to: ud.toB({ sl: 3, global }), immediate: 0xcafe, solicited: true });
      ud.fabric.clock.run();
      const data = (at, { length, key, address }) =>
        `mlx5dv_set_data_seg((void *)(w + ${at}), ${length}, ${key}, ${address}ull);`;
      const printed = compileAndRun(
        `#include <stdio.h>
        #include <infiniband/mlx5dv.h>
        static unsigned char w[192];
        int main(void) {
          mlx5dv_set_ctrl_seg((void *)w, 0, MLX5_OPCODE_ATOMIC_CS, 0, 0x40, MLX5_WQE_CTRL_CQ_UPDATE | MLX5_WQE_CTRL_FENCE, 4, 0, 0);
          *(struct mlx5_wqe_raddr_seg *)(w + 16) = (struct mlx5_wqe_raddr_seg){htobe64(${rc.b.region.address}ull), htobe32(${rc.b.region.key})};
          *(struct mlx5_wqe_atomic_seg *)(w + 32) = (struct mlx5_wqe_atomic_seg){.swap_add = htobe64(1ull << 63), .compare = htobe64(5)};
          ${data(48, local)}
          mlx5dv_set_ctrl_seg((void *)(w + 64), 0, MLX5_OPCODE_SEND_IMM, 0, 0x40, MLX5_WQE_CTRL_CQ_UPDATE | MLX5_WQE_CTRL_SOLICITED, 5, 0, htobe32(0xcafe));
          uint8_t mac[6] = {0}, gid[] = {${global.dgid}};
          mlx5dv_set_dgram_seg((void *)(w + 80), ${Q_KEY}, 0x40, 1, 3, 0, 2, mac, 7, 9, 1 << 30 | 0x12345, gid);
          struct mlx5_wqe_av *av = (void *)(w + 80);
          av->key.dc_key = 0, av->key.qkey.qkey = htobe32(${Q_KEY});
          av->dqp_dct = htobe32(0x40 | MLX5_EXTENDED_UD_AV);
          ${data(128, ud.a.region.segment(0, 33))}
          for (int i = 0; i < 144; i++) printf("%02x", w[i]);
          struct mlx5_cqe64 c;
          fread(&c, 64, 1, stdin);
          unsigned flags = be32toh(c.flags_rqpn);
          printf(" %d %d %u %x %u %x %u %u", mlx5dv_get_cqe_opcode(&c) == MLX5_CQE_RESP_SEND_IMM, mlx5dv_get_cqe_se(&c),
            be32toh(c.byte_cnt), be32toh(c.imm_inval_pkey), be16toh(c.slid), flags & 0xffffff, flags >> 24 & 15, flags >> 28 & 3);
        }`,
        cqeAt(ud.b.qp, 0),
      );
      const [wqes, ...fields] = printed.split(' ');
      expect([
        ...rc.a.qp.rings.send.entries.slice(0, 64),
        ...ud.a.qp.rings.send.entries.slice(0, 80),
      ]).toEqual([...hex(wqes)]);
      expect(fields.join(' ')).toBe('1 1 73 cafe 1 40 3 1');
    },
  );
});

describe('Arbel', () => {
  /** Writes a chain of signaled WRITEs into these slots, each of a byte to its own place. */
  function chain({ a, b }, slots) {
    const { entries, stride, record } = a.qp.rings.send;
    for (const [i, slot] of slots.entries()) {
      const link = i + 1 < slots.length ? [(slots[i + 1] * stride) | 0x08, 0x80 | 3] : [0, 0];
      entries.set(
        words(...link, 0x09, 0, ...remote(b.region.segment(i)), 0x80000001, (slot + 1) << 24),
        slot * stride,
      );
    }
    view(record).writeUInt32BE(slots.length);
    return words((slots.length << 24) | 0x08, (a.qp.qpn << 8) | 3);
  }

  test('one doorbell starts a chain, which is followed by its links, not by position', () => {
    const hosts = rig({ family: 'arbel', queuePair: { sendDepth: 8 } });
    const { fabric, a, b } = hosts;
    a.qp.ringDoorbell(chain(hosts, [0, 5, 2]));
    fabric.clock.run();
    expect([...b.region.bytes.slice(0, 3)]).toEqual([1, 6, 3]);
    const { stride } = a.qp.rings.send;
    expect([0, 1, 2].map((slot) => cqeAt(a.qp, slot))).toEqual(
      [0, 5, 2].map((slot) => words(0x40, 0, 0, 0, 0, 1, slot * stride, 0x08800000)),
    );
    expect(cqeAt(a.qp, 3)[31]).toBe(0x80);
  });

  test.for([
    ['a link out of the ring', 0, 0x7f],
    ['a link with no size', 7, 0x80],
    ['a size beyond the stride', 7, 0xbf],
    ["ConnectX's SEND with invalidate", 3, 0x81],
  ])('%s fails the next WQE with syndrome 2', ([, at, value]) => {
    const hosts = rig({ family: 'arbel' });
    const { fabric, a } = hosts;
    const doorbell = chain(hosts, [0, 1, 2]);
    a.qp.rings.send.entries[at] = value;
    a.qp.ringDoorbell(doorbell);
    fabric.clock.run();
    const summary = (cqe) => [cqe[28], cqe[16], cqe.readUInt32BE(24)];
    expect([0, 1, 2].map((slot) => summary(cqeAt(a.qp, slot)))).toEqual([
      [0x08, 0, 0],
      [0xff, 2, 128],
      [0xff, 5, 256],
    ]);
  });

  test('a receive posted by hand completes with the opcode of its last packet', () => {
    const { fabric, b, post } = rig({ family: 'arbel', connection: { sl: 5 } });
    const { entries, record } = b.qp.rings.receive;
    entries.set(words(...pointer(b.region), 0, 0x100, 0, 0), 16);
    view(record).writeUInt32BE(1);
    post('send', 5000, { immediate: 0xabcd });
    fabric.clock.run();
    expect(cqeAt(b.qp, 0)).toEqual(words(0x40, 0, 0x40, 0x50000001, 0xabcd, 5000, 0, 0x03000000));
  });

  test('the verbs link each WQE from the one before, and hand CQEs back', () => {
    const { a, post, finish } = rig({ family: 'arbel' });
    post('write', 8);
    post('read', 8, { fence: true });
    const { entries, stride, record } = a.qp.rings.send;
    expect(view(entries).subarray(0, 16)).toEqual(words(stride | 0x10, 0x80 | 0x40 | 3, 0x09, 0));
    expect(view(record)).toEqual(words(2, (0x40 << 8) | (3 << 5)));
    finish();
    expect([cqeAt(a.qp, 1)[31], view(a.qp.sendCq.ring.record).readUInt32BE()]).toEqual([0x80, 2]);
  });
});

test.for(FAMILIES)(
  '%s: 16-bit counters wrap',
  (family) => {
    const { b, post, finish } = rig({
      family,
      tapped: false,
      queuePair: { sendDepth: 1000, receiveDepth: 1000 },
    });
    let successes = 0;
    for (let round = 0; round < 66; round++) {
      for (let i = 0; i < 1000; i++) {
        b.qp.postReceive({});
        post('send', 0, { signaled: i === 999 });
      }
      successes += finish()
        .flat()
        .filter((status) => status === 'success').length;
    }
    expect(successes).toBe(66 * 1001);
  },
  60_000,
);

test('whatever is done to a posted WQE, nothing throws and a failure has a CQE', () => {
  const kinds = [
    ...FAMILIES.flatMap((family) => ['rc', 'uc', 'ud'].map((type) => [family, type])),
    ['mlx5', 'rawPacket'],
  ];
  const damage = fc.array(
    fc.tuple(
      fc.nat(47).chain((n) => fc.constantFrom(n, n % 8, n * 4)),
      fc.nat(255),
    ),
    { minLength: 1, maxLength: 6 },
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...kinds),
      fc.nat(3),
      damage,
      damage,
      ([family, type], choice, sends, receives) => {
        const { fabric, a, b, post, toB } = rig({
          family,
          size: 512,
          queuePair: { type, maxInlineData: 64 },
        });
        const to = type === 'ud' ? toB() : undefined;
        const window = a.domain.createMemoryWindow(1);
        for (let i = 0; i < 2; i++) {
          b.qp.postReceive({ local: b.region });
          if (choice === 0) post('send', 100, { to });
          if (choice === 1) post('send', 0, { to, local: undefined, inline: new Uint8Array(40) });
          if (choice === 2) post('fetchAdd', 8, { to, add: 1n });
          if (choice === 3) post('bindWindow', 0, { to, window, target: a.region, access: [] });
        }
        for (const [at, value] of sends) a.qp.rings.send.entries[at] = value;
        for (const [at, value] of receives) b.qp.rings.receive.entries[at] = value;
        expect(fabric.clock.run({ maxEvents: 100_000 })).toBe(true);
        const cqes = [0, 1, 2].map((slot) => cqeAt(a.qp, slot));
        const hasError = cqes.some((cqe) =>
          family === 'mlx5' ? cqe[63] === 0xd0 : cqe[28] === 0xff,
        );
        expect(hasError).toBe(a.qp.state !== 'readyToSend');
      },
    ),
    { numRuns: 1000 },
  );
}, 60_000);
