import { Adapter, connect } from '@ibkit/hca';
import { expect, test } from 'vitest';
import { codeOf, rig } from './rig.ts';

function setUp() {
  const hosts = rig();
  const make = (type) => hosts.a.domain.createQueuePair({ type });
  const [ud, raw] = [make('ud'), make('rawPacket')];
  ud.activate({ qKey: 1 });
  raw.activate();
  return { ...hosts, ...hosts.a, make, ud, raw, peer: hosts.b.qp.endpoint };
}

const nearest = (key) => `the nearest is "${key}"`;

test.for([
  [nearest('family'), ({ adapter }) => new Adapter(adapter.node, { famly: 'arbel' })],
  [nearest('sendDepth'), ({ domain }) => domain.createQueuePair({ send_depth: 1 })],
  [nearest('depth'), ({ domain }) => domain.createSharedReceiveQueue({ dept: 1 })],
  [nearest('iova'), ({ domain }) => domain.registerRange({ address: 0n, length: 1, IOVA: 0n })],
  [nearest('sl'), ({ domain }) => domain.createAddressHandle({ dlid: 1, SL: 1 })],
  [nearest('retryCount'), ({ make }) => connect(make(), make(), { retry: 1 })],
  [nearest('mtu'), ({ make, peer }) => make().connect(peer, { MTU: 256 })],
  [nearest('psn'), ({ make, peer }) => make().connect({ ...peer, PSN: 1 })],
  [nearest('qKey'), ({ make }) => make('ud').activate({ qkey: 1 })],
  [nearest('state'), ({ qp }) => qp.modify({ stat: 'error' })],
  [nearest('solicitedOnly'), ({ qp }) => qp.sendCq.arm(() => {}, { solicited: true })],
  [nearest('signaled'), ({ post }) => post('write', 8, { signalled: false })],
  [nearest('operation'), ({ qp }) => qp.postSend({ op: 'send' })],
  [nearest('local'), ({ qp, region }) => qp.postSends([{ operation: 'send', locals: region }])],
  [nearest('local'), ({ qp, region }) => qp.postReceive({ locl: region })],
  [nearest('id'), ({ domain }) => domain.createSharedReceiveQueue().postReceive({ ID: 1 })],
  [nearest('length'), ({ post, region }) => post('send', 0, { local: { ...region, len: 1 } })],
  [nearest('key'), ({ post, b }) => post('write', 8, { remote: { ...b.region, rkey: 1 } })],
  [nearest('qpn'), ({ ud, toB }) => ud.postSend({ operation: 'send', to: { ...toB(), qp: 1 } })],
  [nearest('mss'), ({ raw }) => raw.postSend({ operation: 'send', offloads: { MSS: 1 } })],
  [
    nearest('hopLimit'),
    ({ domain, adapter }) =>
      domain.createAddressHandle({ dlid: 1, global: { dgid: adapter.gid(), hop: 1 } }),
  ],

  ['a fetchAdd has no immediate', ({ post }) => post('fetchAdd', 8, { add: 1n, immediate: 1 })],
  ['a read has no inline', ({ post }) => post('read', 8, { inline: new Uint8Array(1) })],
  ['a send has no key', ({ post }) => post('send', 8, { key: 1 })],
  ['ud queue pair has `to`', ({ post, toB }) => post('send', 8, { to: toB() })],

  ['signaled must be true or false', ({ post }) => post('write', 8, { signaled: 'no' })],
  ['true or false, not "false"', ({ post }) => post('write', 8, { signaled: 'false' })],
  ['to 32768, not "8"', ({ domain }) => domain.createQueuePair({ sendDepth: '8' })],
  ['4096; not "256"', ({ make }) => connect(make(), make(), { mtu: '256' })],
  ['64 bits, not "1"', ({ post }) => post('fetchAdd', 8, { add: '1' })],
  ['is mlx5 or arbel, not "mlx4"', ({ adapter }) => new Adapter(adapter.node, { family: 'mlx4' })],
  ['the most to poll', ({ qp }) => qp.sendCq.poll({ most: 1 })],
  ['memory.read', ({ adapter }) => adapter.createProtectionDomain({ memory: {} })],
  ['must be a function', ({ qp }) => qp.sendCq.arm({ solicitedOnly: true })],
  ['expected an object', ({ qp }) => qp.postSend()],
  ['a node of a fabric', () => new Adapter(undefined)],
])('%#: a call is refused with EINVAL and %s', ([message, call]) => {
  const hosts = setUp();
  expect(() => call(hosts)).toThrow(
    expect.objectContaining({ code: 'EINVAL', message: expect.stringContaining(message) }),
  );
  hosts.post('write', 8);
  expect(hosts.finish()).toEqual([['success'], []]);
});

test('a connection that is refused leaves the queue pair in reset', () => {
  const { make, peer } = setUp();
  const [rc, ud] = [make(), make('ud')];
  const calls = [() => rc.connect({ ...peer, psn: undefined }), () => ud.activate()];
  expect([...calls.map(codeOf), rc.state, ud.state]).toEqual([
    'EINVAL',
    'EINVAL',
    'reset',
    'reset',
  ]);
});

test('what one call gives, another takes', () => {
  const { domain, qp, b, post, finish } = setUp();
  const { path } = domain.createAddressHandle({ dlid: 2, global: { dgid: b.adapter.gid() } });
  domain.createAddressHandle(path);
  domain.createAddressHandle(qp.query().path);
  domain.createQueuePair(qp.capacity);
  post('write', 8, { remote: { ...b.region }, add: undefined, nonsense: undefined });
  expect(finish()).toEqual([['success'], []]);
});

test('one set of options serves every operation and type, as the fields of verbs do', () => {
  const { make, post, finish } = setUp();
  connect(make('uc'), make('uc'), { timeout: 14, retryCount: 3 });
  post('write', 8, { add: 1n, compare: 0n, swap: 1n, solicited: true });
  expect(finish()).toEqual([['success'], []]);
});
