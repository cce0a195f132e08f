// No packet is lost, and no input passed over, in silence.
import { fatTree } from '@ibkit/fabric';
import {
  Bench,
  IGCIBAPacket,
  IGCRawPacket,
  IGCSMPPacket,
  IGCSwitchInfo,
  Opcode,
  ReceiveMode,
} from '@ibkit/trainer';
import { runTcl } from '@ibkit/trainer/node';
import { expect, test } from 'vitest';
import { data, drain, facing, failure, handler, MS, pair, run, send, set } from './rig.ts';

function watchedPair() {
  const rig = pair();
  const warnings = [];
  rig.bench.onWarning = (message) => warnings.push(message);
  return { ...rig, warnings };
}

/** With its headers it takes 17 blocks, so 170 hold ten. */
const kilobyte = (more = {}) => data({ IGP_PayloadSize: 1024, ...more });

test.for(['Disconnect', 'Reset', 'Delete'])('%s lets the packets just sent leave', (method) => {
  const { a, b, warnings } = watchedPair();
  for (let i = 0; i < 20; i++) a.PacketSend(kilobyte());
  run(set(a, { IG_RepeatSequence: 5 }), data());
  a[method]();
  expect([drain(b).length, warnings]).toEqual([25, []]);
});

test.for([
  [({ b }) => b.VLCreditWrite(0, 0), {}, 'VL 0 has no credit'],
  [({ a }) => a.OperationalVLWrite(1), { LRH_VL: 3 }, 'VL 3 is not operational'],
  [({ a }) => a.LinkTrainingStateWrite(3), {}, 'the link is down'],
  [() => {}, { IGP_WaitTriggerIn: 1 }, 'IGP_WaitTriggerIn waits for a trigger'],
])('packets that cannot leave are counted, with the cause (%#)', ([prepare, properties, cause]) => {
  const rig = watchedPair();
  prepare(rig);
  rig.a.Wait(MS);
  send(rig.a, data(properties), data(properties));
  rig.a.Disconnect();
  expect(rig.warnings).toEqual([`exerciser 0: 2 packets never left: ${cause}`]);
});

test('an overflow is told at the first read, and its total at the end', () => {
  const { a, b, warnings } = watchedPair();
  b.Set('IG_ReceiveMemoryBlocks', 170);
  const lost = () => warnings.map((warning) => /memory overflowed.* lost (\d+) /.exec(warning)[1]);
  for (let round = 0; round < 3; round++) {
    send(a, ...Array(15).fill(kilobyte()));
    expect([drain(b).length, lost()]).toEqual([10, ['5']]);
  }
  b.Disconnect();
  expect(lost()).toEqual(['5', '15']);
});

test.for([
  ['that nobody reads', () => {}, 1],
  ['that only takes measured traffic', ({ a }) => a.PerformanceStart(), 0],
  ['under packet control', ({ b }) => b.Set('IG_ReceiveMode', ReceiveMode.RXMODE_PACKETCONTROL), 1],
])('warnings of a full memory %s', ([, prepare, count]) => {
  const rig = watchedPair();
  prepare(rig);
  rig.b.Set('IG_ReceiveMemoryBlocks', 170);
  send(rig.a, ...Array(15).fill(kilobyte({ IGP_IgnoreCredit: 1 })));
  rig.a.Disconnect();
  rig.b.Disconnect();
  expect(rig.warnings).toHaveLength(count);
});

test.for([
  [(a) => send(a, data({ BTH_PSN: 77 }), data({ BTH_PSN: 78 })), 'replaced the BTH_PSN'],
  [(a) => [1, 2].map(() => run(a, data(), data())), 'stopped before any time had passed'],
  [(a) => send(a, data({ IGP_Repeat: 1 })), 'IGP_Repeat has no effect'],
  [(a) => send(a, set(new IGCRawPacket(), { IGP_BadICRC: 1 })), 'IGP_BadICRC has no effect'],
  [
    (a) => {
      a.TransmitProg(data());
      a.TransmitSet(data());
      a.TransmitRun();
    },
    'after the last TransmitProg',
  ],
  [
    (a) => {
      a.LinkTrainingStateWrite(3);
      a.MADRequest(new IGCSMPPacket());
    },
    'never left: the link is down',
  ],
])('what has no effect gets one warning (%#)', ([act, warning]) => {
  const { a, warnings } = watchedPair();
  act(a);
  expect(warnings).toEqual([expect.stringContaining(warning)]);
});

test("a handler's result may be a name, but not a misspelt one", () => {
  const { a, b } = pair();
  const results = ['HANDLER_PASS', 'HANDLER_PAS'];
  b.RegisterPacketHandler(
    handler(
      () => true,
      () => results.shift(),
    ),
  );
  expect(failure(() => send(a, data(), data()))).toMatch('expected HANDLER_PASS or HANDLER_DONE');
  expect(drain(b)).toEqual([0, 1]);
});

test('an attribute that the peer refused is not read as zeros', () => {
  const [info, smp] = [new IGCSwitchInfo(), new IGCSMPPacket()];
  info.ToPacket(smp);
  const refusal = facing('adapter').a.MADRequest(smp);
  expect(failure(() => info.FromPacket(refusal))).toMatch('status 0xc (unsupportedAttribute)');
});

test('unknown options, and names that nodes share, are refused', async () => {
  const tree = fatTree(4, 2);
  const twins = { ...tree, nodes: tree.nodes.map((node) => ({ ...node, description: node.kind })) };
  expect(
    [
      () => Bench.facing('exerciser', { sed: 1 }),
      () => Bench.within(tree, ['host-0'], { linkLatency: 1 }),
      () => Bench.within(twins, ['adapter']),
      () => new IGCIBAPacket(Opcode.ucSendOnly, { global: false }),
    ].map(failure),
  ).toEqual([
    'E_TYPE: Bench.facing: there is no key "sed"; the nearest is "seed"',
    'E_TYPE: Bench.within: there is no key "linkLatency"; the nearest is "linkLatencyNs"',
    expect.stringContaining('8 nodes are called "adapter"; give an id'),
    'E_TYPE: global: expected a whole number, not an Object',
  ]);
  await expect(runTcl('a.tcl', { bench: Bench.facing('switch'), argv: [] })).rejects.toThrow(
    'there is no key "argv"; the nearest is "args"',
  );
});
