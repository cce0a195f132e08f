import { applyFault, Random } from '@ibkit/fabric';
import { Opcode } from '@ibkit/packet';
import { describe, expect, test } from 'vitest';
import { hasTshark, tshark, writeCapture } from '#oracle';
import { losing, Q_KEY, rig } from './rig.ts';

const carriesResult = (opcode) =>
  opcode >= Opcode.rcReadResponseFirst &&
  opcode <= Opcode.rcAtomicAcknowledge &&
  opcode !== Opcode.rcAcknowledge;
const repeatsIn = (psns) => psns.length - new Set(psns).size;

describe('repeatedResponses', () => {
  /** Packets are lost only as they arrive, so the capture has all that were sent. */
  function fetchUnderLoss(seed) {
    const random = new Random(seed);
    const hosts = rig({
      queuePair: { psn: 0xffffc0 },
      connection: { mtu: 256, timeout: 8 },
      lose: () => random.chance(0.04),
    });
    applyFault(hosts.fabric, {
      kind: 'duplicate',
      match: { opcode: 'rcReadRequest' },
      chance: 0.2,
    });
    for (let i = 0; i < 12; i++) {
      if (random.chance(0.3)) hosts.post('fetchAdd', 8, { add: 1n });
      else hosts.post('read', random.below(9000));
    }
    expect(hosts.finish()[0]).toEqual(Array(12).fill('success'));
    return hosts;
  }

  test('is the number of responses whose PSN was on the wire before', () => {
    let total = 0;
    for (let seed = 1; seed <= 40; seed++) {
      const { a, b, packets } = fetchUnderLoss(seed);
      const psns = packets.filter(({ bth }) => carriesResult(bth.opcode)).map(({ bth }) => bth.psn);
      const counts = [a, b].map(({ adapter }) => adapter.counters.repeatedResponses);
      expect({ seed, counts }).toEqual({ seed, counts: [0, repeatsIn(psns)] });
      total += counts[1];
    }
    expect(total).toBeGreaterThan(400);
  });

  test.skipIf(!hasTshark())(
    'agrees with what tshark finds in a capture',
    async () => {
      const { b, wire } = fetchUnderLoss(1);
      const [opcode, psn] = ['infiniband.bth.opcode', 'infiniband.bth.psn'];
      const rows = await tshark(writeCapture(wire), [opcode, psn]);
      const psns = rows.filter((row) => carriesResult(+row[opcode])).map((row) => +row[psn]);
      expect(repeatsIn(psns)).toBeGreaterThan(0);
      expect(b.adapter.counters.repeatedResponses).toBe(repeatsIn(psns));
    },
    60_000,
  );
});

describe('a packet that an adapter throws away is counted once', () => {
  const thrownAway = ({ adapter }) => {
    const { droppedPackets, ignoredResponses, outOfSequence, duplicateRequests } = adapter.counters;
    const all = { droppedPackets, ignoredResponses, outOfSequence, duplicateRequests };
    return Object.fromEntries(Object.entries(all).filter(([, count]) => count > 0));
  };
  const ack = { bth: { opcode: Opcode.rcAcknowledge }, aeth: { syndrome: 0x1f } };

  test.for([
    ['no such queue pair', { bth: { opcode: Opcode.rcSendOnly, destQp: 0x999 } }],
    ['a wrong P_Key', { bth: { opcode: Opcode.rcSendOnly, pKey: 0x8123 } }],
    ['a stranger', { lrh: { slid: 9 }, bth: { opcode: Opcode.rcSendOnly } }],
    ['an answer to nothing that was sent', ack],
  ])('%s', ([, packet]) => {
    const { b, inject } = rig();
    expect([inject(packet), thrownAway(b)]).toEqual([[], { droppedPackets: 1 }]);
  });

  test('an answer for a queue pair that cannot send yet', () => {
    const { b, inject } = rig({ connection: null });
    b.qp.modify({ state: 'init', port: 1, pKeyIndex: 0, access: [] });
    const peer = { path: { dlid: 1 }, mtu: 256, remoteQpn: 0x40, receivePsn: 100 };
    b.qp.modify({ state: 'readyToReceive', ...peer, maxIncomingReads: 1, minRnrTimer: 1 });
    inject(ack);
    expect(thrownAway(b)).toEqual({ droppedPackets: 1 });
  });

  test('responses after a gap, and one that comes twice', () => {
    const { a, post, finish, fabric } = rig({ connection: { mtu: 256 }, lose: losing(2) });
    post('read', 1024);
    finish();
    expect(thrownAway(a)).toEqual({ ignoredResponses: 2 });
    applyFault(fabric, { kind: 'duplicate', match: { opcode: 'rcAcknowledge' } });
    post('write', 8);
    finish();
    expect(thrownAway(a)).toEqual({ ignoredResponses: 3 });
  });

  test('a multicast packet for which three members have no receive', () => {
    const { a, b, post, finish } = rig({ queuePair: { type: 'ud' } });
    const dgid = new Uint8Array(16).fill(0xff);
    for (let i = 0; i < 3; i++) {
      const member = b.domain.createQueuePair({ type: 'ud' });
      member.activate({ qKey: Q_KEY });
      member.attachMulticast(dgid, 0xc001);
    }
    const handle = a.domain.createAddressHandle({ dlid: 0xc001, global: { dgid } });
    post('send', 8, { to: { handle, qpn: 0xffffff, qKey: Q_KEY } });
    finish();
    expect(thrownAway(b)).toEqual({ droppedPackets: 1 });
  });

  test('a SEND whose queue pair is reset while slow memory holds it up', () => {
    const { fabric, b, post, packets } = rig({ delayNs: 10_000, connection: { retryCount: 0 } });
    b.qp.postReceive({ local: b.region });
    post('send', 8);
    fabric.clock.run({ until: () => packets.length > 0 });
    fabric.clock.run({ forNs: 5000 });
    b.qp.modify({ state: 'reset' });
    fabric.clock.run();
    expect(thrownAway(b)).toEqual({ droppedPackets: 1 });
  });
});
