import { applyFault, fatTree } from '@ibkit/fabric';
import { Bench, IGCGenerator, IGCGeneratorList, IGCMADPacket, LinkState } from '@ibkit/trainer';
import { expect, test } from 'vitest';
import {
  connected,
  data,
  drain,
  facing,
  failure,
  MS,
  pair,
  run,
  send,
  set,
  status,
} from './rig.ts';

test('the list shows each exerciser, and Rescan who has it', () => {
  const bench = Bench.facing('exerciser');
  const list = new IGCGeneratorList(bench);
  const generator = connected(bench, 1);
  expect([list.Count(), list.Get(1).GetPort(), list.Get(1).IsBusy()]).toEqual([2, 1, false]);
  list.Rescan();
  list.Get(0).Delete();
  expect(list.Print()).toBe(
    'exerciser 0, serial 0x0015bc0000000101\nexerciser 1, serial 0x0015bc0000000201, busy',
  );
  expect(BigInt(generator.GetInfo().GetSerial())).toBe(bench.ports[1].guid);
  expect(failure(() => list.Get(2))).toBe('E_RANGE: index: 2 is out of range (0 to 1)');
});

test('an exerciser has one generator at a time', () => {
  const { a, bench } = pair();
  const other = new IGCGenerator(bench);
  expect(failure(() => other.Connect(0))).toBe('E_BUSY: port 0 has another generator');
  expect(failure(() => other.Connect(2))).toBe('E_RANGE: port: 2 is out of range (0 to 1)');
  expect(failure(() => other.Ping())).toBe('E_NOTCONNECTED: this IGCGenerator is not connected');
  expect(failure(() => a.Connect(1))).toMatch('connected to port 0 already');
  a.Disconnect();
  other.Connect(0);
  expect([a.IsConnected(), other.IsConnected()]).toEqual([false, true]);
});

test.for(['Disconnect', 'Delete', 'Reset'])(
  '%s stops a flood, and leaves the link up',
  (method) => {
    const { a, b, wire } = pair();
    run(set(a, { IG_RepeatSequence: 0 }), data());
    a[method]();
    b.Wait(MS);
    expect([wire.length, status(b).LinkState]).toEqual([1, LinkState.LINKSTATE_ACTIVE]);
  },
);

test('Reset puts back properties, credits, paths and stored packets', () => {
  const { a, b } = pair();
  send(a, data());
  b.VLCreditWrite(0, 0);
  b.VLAllResourceWrite(0);
  b.Set('BADPacketDiscard', 0);
  b.Reset();
  send(a, data({ IGP_BadVCRC: 1 }), data());
  expect(drain(b)).toEqual([2]);
});

test('what a generator reads out is of its own class, and stays as it was', () => {
  const { a } = pair();
  a.PerformanceStart();
  const readings = {
    IGCGeneratorInfo: a.GetInfo(),
    IGCStatus: a.StatusRead(),
    IGCPerformance: a.PerformanceRead(),
    IGCLinkPacketStatus: a.LinkPacketStatusRead(),
    IGCProtocolObserver: a.ProtocolObserverRead(),
  };
  const before = Object.values(readings).join();
  a.LinkPacketRecRun();
  send(a, data());
  a.LinkTrainingStateWrite(3);
  a.Wait(MS);
  expect(Object.values(readings).join()).toBe(before);
  for (const [name, each] of Object.entries(readings)) expect(each.constructor.name).toBe(name);
});

test('Ping fails once the node has no power', () => {
  const { a, bench } = pair();
  expect(failure(() => a.Ping())).toBe('no error');
  applyFault(bench.fabric, { kind: 'powerOff', node: 'exerciser-0' });
  expect(failure(() => a.Ping())).toBe('E_NORESPONSE: port 0 has no power');
});

test('an exerciser stands in for a host, or takes a port', () => {
  const { ports } = Bench.within(fatTree(4, 2), ['host-3', 'spine-1:2']);
  const ends = ports.map(({ node, peer }) => [
    node.description,
    peer.node.description,
    peer.number,
  ]);
  expect(ends).toEqual([
    ['host-3', 'leaf-1', 2],
    ['exerciser-1', 'spine-1', 2],
  ]);
});

test.for([
  [['nobody'], 'no node is called "nobody"'],
  [['leaf-0'], '"leaf-0" is a switch: name a port, as in "leaf-0:1"'],
  [['leaf-0:5'], '"leaf-0" has ports 1 to 4, not 5'],
  [['host-0', 'host-0'], '"host-0" has an exerciser already'],
  [['host-0', 'leaf-0:1'], 'another exerciser takes the cable of "host-0"'],
])('a bench cannot be at %j', ([places, message]) => {
  expect(() => Bench.within(fatTree(4, 2), places)).toThrow(message);
});

test('a request that timed out before it could leave is not sent later', () => {
  const { a, wire } = facing();
  a.IBLinkReset();
  a.PacketSend(data({ BTH_DestQP: 7 }));
  expect(a.MADRequest(set(new IGCMADPacket(), { LRH_DLID: 2 }), MS)).toBeUndefined();
  a.PacketSend(data({ BTH_DestQP: 8 }));
  expect(status(a).DirectPackets).toBe(2);
  a.AutoNegotiate();
  a.Wait(MS);
  expect(wire.map(({ bth }) => bth.destQp).filter((qp) => qp > 0)).toEqual([7, 8]);
});

test('an unknown peer, and one LID for both ends, are refused', () => {
  expect(failure(() => Bench.facing('hca'))).toBe(
    'E_TYPE: peer: "hca" is not adapter, switch, router or exerciser',
  );
  expect(failure(() => facing().a.AssignLIDs(5, 5))).toBe(
    "E_RANGE: peer: LID 5 is the exerciser's own",
  );
});
