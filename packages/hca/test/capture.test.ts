import { applyFault } from '@ibkit/fabric';
import { expect, test } from 'vitest';
import { compareWithTshark, hasTshark, tshark, writeCapture } from '#oracle';
import { rig } from './rig.ts';

/** No SEND is tiny, since tshark takes those for a malformed RPC over RDMA. */
function everyKindOfPacket() {
  const [rc, uc, ud] = ['rc', 'uc', 'ud'].map((type) =>
    rig({ queuePair: { type }, connection: { mtu: 256 } }),
  );
  applyFault(rc.fabric, { kind: 'drop', match: { opcode: 'rcWriteMiddle' } });
  for (const { b, post, fabric } of [rc, uc]) {
    for (const operation of ['send', 'write'])
      for (const length of [65, 601])
        for (const immediate of [undefined, 0xfeedface]) post(operation, length, { immediate });
    fabric.clock.after(b === rc.b ? 1000 : 0, () => {
      for (let i = 0; i < 8; i++) b.qp.postReceive({ local: b.region.segment(1000) });
    });
    fabric.clock.run();
  }
  const keys = [65, 601].map((length) => {
    const window = rc.b.domain.createMemoryWindow(2);
    rc.b.qp.postSend({ operation: 'bindWindow', window, target: rc.b.region, access: [] });
    rc.post('send', length, { invalidate: window.key, solicited: true });
    rc.post('read', length);
    return window.key;
  });
  rc.b.region.bytes.set([1, 2, 3, 4, 5, 6, 7, 8], 8000);
  const remote = rc.b.region.segment(8000);
  rc.post('fetchAdd', 8, { add: 0x10n, remote });
  rc.post('compareSwap', 8, { compare: 3n, swap: 4n, remote });
  rc.post('write', 8, { remote: { address: 0n, key: 1 } });
  ud.post('send', 33, { to: ud.toB() });
  ud.post('send', 33, {
    to: ud.toB({ global: { dgid: ud.b.adapter.gid(), hopLimit: 2 } }),
    immediate: 0xfeedface,
  });
  const refusals = [{ length: 8 }, { key: 1 }].map((mistake) => {
    const hosts = rig({ family: 'arbel' });
    hosts.b.qp.postReceive({ local: { ...hosts.b.region.segment(0), ...mistake } });
    hosts.post('send', 65);
    return hosts;
  });
  const all = [rc, uc, ud, ...refusals];
  for (const { fabric } of all) fabric.clock.run();
  return { keys, path: writeCapture(all.flatMap(({ wire }) => wire)) };
}

test.skipIf(!hasTshark())(
  'tshark reads every opcode and every kind of NAK that an adapter sends',
  async () => {
    const { keys, path } = everyKindOfPacket();
    const names = [
      'atomiceth.swapdt',
      'atomiceth.cmpdt',
      'atomicacketh.origremdt',
      'immdt',
      'ieth',
      'aeth.syndrome.opcode',
    ];
    const [{ frames, disagreements }, more] = await Promise.all([
      compareWithTshark(path),
      tshark(
        path,
        names.map((name) => `infiniband.${name}`),
      ),
    ]);
    const seen = (rows, name) => [
      ...new Set(rows.flatMap((row) => row[`infiniband.${name}`] ?? [])),
    ];
    const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
    expect(disagreements).toEqual([]);
    expect(
      seen(frames, 'bth.opcode')
        .map(Number)
        .sort((a, b) => a - b),
    ).toEqual([...range(0, 0x14), 0x16, 0x17, ...range(0x20, 0x2b), 0x64, 0x65]);
    expect(
      seen(frames, 'aeth.syndrome')
        .map(Number)
        .sort((a, b) => a - b),
    ).toEqual([0x1f, 0x2c, 0x60, 0x61, 0x62, 0x63]);
    expect(names.slice(0, 5).map((name) => seen(more, name))).toEqual([
      ['16', '4'],
      ['0', '3'],
      [`${0x0807060504030201n}`, `${0x0807060504030211n}`],
      ['feedface'],
      keys.map((key) => key.toString(16).padStart(8, '0')),
    ]);
  },
  60_000,
);
