// What can change between two middle packets of a message, which the cursors must not miss.
import { Opcode } from '@ibkit/packet';
import { describe, expect, test } from 'vitest';
import { FAMILIES, rig } from './rig.ts';

const MTU = 1024;
const SIZE = 64 * MTU;

/** Runs a long message, and calls `change` once the first `SIZE / 4` bytes of it have landed. */
function interrupted(hosts, operation, change, more = {}) {
  const { fabric, a, b, post, finish } = hosts;
  const [source, target] = operation === 'read' ? [b, a] : [a, b];
  source.region.bytes.fill(1);
  target.region.bytes.fill(0);
  if (operation === 'send') b.qp.postReceive({ local: b.region });
  post(operation, SIZE, more);
  fabric.clock.run({ until: () => target.region.bytes[SIZE / 4 - 1] === 1 });
  change();
  return { statuses: finish(), landed: target.region.bytes.lastIndexOf(1) + 1 };
}

describe.for(FAMILIES)('%s', (family) => {
  const connected = (more) => rig({ family, connection: { mtu: MTU }, ...more });

  test.for([
    ['write', 'b', [['remoteAccess'], []]],
    ['send', 'b', [['remoteOperation'], ['localProtection']]],
    ['read', 'a', [['localProtection'], []]],
  ])('a %s stores nothing once its target is deregistered', ([operation, side, statuses]) => {
    const hosts = connected();
    const result = interrupted(hosts, operation, () => hosts[side].region.deregister());
    expect(result).toEqual({ statuses, landed: SIZE / 4 });
  });

  test.for([
    ['write', 'a', 'localProtection'],
    ['send', 'a', 'localProtection'],
    ['read', 'b', 'remoteAccess'],
  ])(
    'a %s sends only what was under way once its source is deregistered',
    ([operation, side, status]) => {
      const hosts = connected();
      const { statuses, landed } = interrupted(hosts, operation, () =>
        hosts[side].region.deregister(),
      );
      expect(statuses[0]).toEqual([status]);
      expect(landed).toBeLessThanOrEqual(SIZE / 4 + 3 * MTU);
    },
  );

  test('packets carry a P_Key that changes in mid-message', () => {
    const hosts = connected();
    const { statuses } = interrupted(hosts, 'write', () => {
      hosts.a.adapter.port.pKeys = [0x7fff];
    });
    const middles = hosts.packets.filter(({ bth }) => bth.opcode === Opcode.rcWriteMiddle);
    expect([statuses[0], middles[0].bth.pKey, middles.at(-1).bth.pKey]).toEqual([
      ['success'],
      0xffff,
      0x7fff,
    ]);
  });
});

test.for([1, 2])('a WRITE stores nothing once its type %i window is closed', (type) => {
  const hosts = rig({ connection: { mtu: MTU } });
  const { b } = hosts;
  const window = b.domain.createMemoryWindow(type);
  const bind = { operation: 'bindWindow', window, access: ['remoteWrite'] };
  b.qp.postSend({ ...bind, target: b.region });
  hosts.finish();
  const close =
    type === 1
      ? { ...bind, target: b.region.segment(0, 0) }
      : { operation: 'localInvalidate', key: window.key };
  const remote = { address: b.region.address, key: window.key };
  expect(interrupted(hosts, 'write', () => b.qp.postSend(close), { remote })).toEqual({
    statuses: [['remoteAccess'], ['success']],
    landed: SIZE / 4,
  });
});

test('the next message takes a path that was changed while the send queue was drained', () => {
  const { a, post, finish, packets } = rig();
  post('write', 10_000);
  finish();
  a.qp.modify({ state: 'sendQueueDrained' });
  a.qp.modify({ path: { dlid: 2, sl: 3 } });
  a.qp.modify({ state: 'readyToSend' });
  post('write', 10_000);
  expect(finish()[0]).toEqual(['success']);
  const requests = packets.filter(({ lrh }) => lrh.dlid === 2);
  expect(requests.map(({ lrh }) => lrh.sl)).toEqual([0, 0, 0, 3, 3, 3]);
});
