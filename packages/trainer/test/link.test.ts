import { applyFault } from '@ibkit/fabric';
import { buildFlowControl } from '@ibkit/packet';
import {
  Bench,
  IGCPortInfo,
  IGCSMPPacket,
  LinkState,
  NotifyEvent,
  TrainingState,
} from '@ibkit/trainer';
import { describe, expect, test } from 'vitest';
import { hex } from '#oracle';
import {
  connected,
  data,
  drain,
  errorsOf,
  facing,
  failure,
  listen,
  MS,
  pair,
  SYMBOL_NS,
  send,
  status,
  values,
} from './rig.ts';

const { LINKSTATE_DOWN, LINKSTATE_INIT, LINKSTATE_ARM, LINKSTATE_ACTIVE } = LinkState;
const { TRAINSTATE_SLEEP, TRAINSTATE_POLL, TRAINSTATE_DISABLED, TRAINSTATE_LINKUP } = TrainingState;
const PERIOD_NS = 65_536 * SYMBOL_NS;

describe('states', () => {
  test('an end goes active only once both have armed, and data waits until then', () => {
    const bench = Bench.facing('exerciser');
    const [a, b] = [connected(bench), connected(bench, 1)];
    a.LinkStateWrite(LINKSTATE_ARM);
    expect(failure(() => a.LinkStateWrite(LINKSTATE_ACTIVE))).toBe(
      'E_STATE: the link cannot go from armed to active while its peer is initialize',
    );
    b.LinkStateWrite(LINKSTATE_ARM);
    send(a, data());
    expect(drain(b)).toEqual([]);
    a.LinkStateWrite(LINKSTATE_ACTIVE);
    a.Wait(MS);
    expect([drain(b), status(b).LinkState]).toEqual([[0], LINKSTATE_ACTIVE]);
  });

  test.for([
    (generator) => generator.LinkStateWrite(LINKSTATE_DOWN),
    (generator) => generator.IBLinkReset(),
    (generator) => generator.HardwareUpdate(),
  ])('%s takes both ends to Initialize', (restart) => {
    const { a, dut } = facing();
    let changes = 0;
    listen(a, NotifyEvent.NOTIFY_LINKSTATE, () => changes++);
    restart(a);
    a.Wait(MS);
    expect([status(a).LinkState, dut.state, changes > 0]).toEqual([
      LINKSTATE_INIT,
      'initialize',
      true,
    ]);
    a.AutoNegotiate();
    expect(errorsOf(a)).toEqual({ LinkDownedCounter: 1 });
  });

  test.for([
    [TRAINSTATE_POLL, TRAINSTATE_SLEEP, true, 1],
    [TRAINSTATE_SLEEP, TRAINSTATE_SLEEP, false, 0],
    [TRAINSTATE_POLL, TRAINSTATE_DISABLED, false, 1],
    [TRAINSTATE_DISABLED, TRAINSTATE_POLL, false, 0],
  ])('training states %i and %i train: %s', ([first, second, trains, Signal]) => {
    const { a, b } = pair();
    b.LinkTrainingStateWrite(TRAINSTATE_DISABLED);
    a.LinkTrainingStateWrite(first);
    b.LinkTrainingStateWrite(second);
    expect(status(b)).toMatchObject({
      Signal,
      LinkState: trains ? LINKSTATE_INIT : LINKSTATE_DOWN,
      TrainingState: trains ? TRAINSTATE_LINKUP : second,
      LinkWidth: trains ? 4 : 0,
    });
  });

  test.for(['adapter', 'switch', 'router'])(
    'AutoNegotiate walks a peer of kind %s up and down',
    (kind) => {
      const { a, dut } = facing(kind);
      const reached = [LINKSTATE_ARM, LINKSTATE_INIT, LINKSTATE_ACTIVE].map((state) => {
        a.AutoNegotiate(state);
        return [status(a).LinkState, dut.state];
      });
      expect(reached).toEqual([
        [3, 'armed'],
        [2, 'initialize'],
        [4, 'active'],
      ]);
    },
  );

  test('AutoNegotiate says when the peer does not answer', () => {
    expect(failure(() => pair().a.AutoNegotiate())).toBe(
      'E_NORESPONSE: the peer did not answer Get(NodeInfo)',
    );
  });
});

describe('lanes', () => {
  test('a 1x link shows in PortInfo, and takes four times as long', () => {
    const { a, wire } = facing();
    a.LinkWidthWrite(1);
    a.AutoNegotiate();
    const [info, smp] = [new IGCPortInfo(), new IGCSMPPacket()];
    info.ToPacket(smp);
    info.FromPacket(a.MADRequest(smp));
    send(a, data(), data());
    expect([status(a).LinkWidth, info.Get('LinkWidthActive')]).toEqual([1, 1]);
    expect(wire.at(-1).ns - wire.at(-2).ns).toBe(4 * 28);
    expect(failure(() => a.LinkWidthWrite(3))).toBe('E_RANGE: lanes: this link cannot be 3x');
  });

  test('the peer measures skew up to 6 symbols, and more keeps a wide link down', () => {
    const { a, b } = pair();
    a.LaneSkewSet(1, 2);
    a.LaneSkewSet(3, 6);
    expect(status(b)).toMatchObject({ LaneSkew: 0x6020, LinkState: LINKSTATE_ACTIVE });
    a.LaneSkewSet(3, 7);
    expect([a.LaneSkewGet(3), status(b).LinkState]).toEqual([7, LINKSTATE_DOWN]);
    expect(status(a).TrainingState).toBe(TrainingState.TRAINSTATE_CONFIG);
    a.LinkWidthWrite(1);
    expect(status(b)).toMatchObject({ LaneSkew: 0, LinkState: LINKSTATE_INIT });
  });

  test('a lane past the operational ones neither sends nor receives', () => {
    const { a, b, wire } = pair();
    a.OperationalVLWrite(2);
    expect([a.OperationalVLRead(), b.OperationalVLRead()]).toEqual([2, 8]);
    for (const end of [a, b]) send(end, data({ LRH_VL: 2 }), data({ LRH_VL: 1 }));
    expect([drain(a, 'LRH_VL'), wire.length]).toEqual([[1], 1]);
    a.OperationalVLWrite(4);
    a.Wait(MS);
    expect(drain(b, 'LRH_VL')).toEqual([1, 2]);
    expect(failure(() => a.OperationalVLWrite(3))).toBe('E_RANGE: count: 3 is not 1, 2, 4 or 8');
  });
});

describe('link packets', () => {
  test("the record has the peer's FCTBS, and an FCCL of ABR plus its room, modulo 4096", () => {
    const { a, b } = pair();
    b.VLCreditWrite(1, 100);
    send(b, data({ LRH_VL: 1, IGP_PayloadSize: 100 }));
    a.LinkPacketRecRun();
    // 65 blocks each.
    send(a, ...Array(70).fill(data({ LRH_VL: 1, IGP_PayloadSize: 4096 })));
    const FCCL = (70 * 65 + 100) % 4096;
    const last = Buffer.from(buildFlowControl({ vl: 1, fctbs: 2, fccl: FCCL }));
    expect(last.subarray(0, 4)).toEqual(Buffer.from('0002122a', 'hex'));
    const periodic = Math.ceil(MS / PERIOD_NS);
    expect(values(a.LinkPacketStatusRead(1))).toEqual({
      Recording: 1,
      Packets: 70 + periodic,
      BadPackets: 0,
      FCTBS: 2,
      FCCL,
      LastPacket: last.readUIntBE(0, 6),
    });
    a.LinkPacketRecStop();
    send(a, data());
    expect(values(a.LinkPacketStatusRead(0))).toMatchObject({
      Recording: 0,
      Packets: periodic,
      FCCL: 2048,
    });
  });

  test('a forged one sets the credit of the peer, and a damaged one is only counted', () => {
    const { a, b } = pair();
    b.LinkPacketRecRun();
    a.Wait(1000);
    a.LinkPacketSend(hex('0000 3005'));
    a.LinkPacketSend(hex('0000 3009 dead'));
    a.Wait(1000);
    expect(b.VLCreditRead(3)).toBe(5);
    expect(values(b.LinkPacketStatusRead(3))).toMatchObject({ FCCL: 5, BadPackets: 1 });
  });

  test('the protocol observer counts the timeouts of a peer that falls silent', () => {
    const { a, bench } = facing();
    a.OperationalVLWrite(2);
    a.Set('IG_LinkPacketTimeout', 100_000);
    a.LinkPacketRecRun();
    a.Wait(10.5 * PERIOD_NS);
    expect(values(a.ProtocolObserverRead())).toEqual({ LinkPacketTimeouts: 0, TimeoutVLs: 0 });
    applyFault(bench.fabric, { kind: 'stopFlowControl', node: 'dut' });
    const start = a.GetTime();
    a.WaitFor(NotifyEvent.NOTIFY_LINKPACKETTIMEOUT, 10 * MS);
    expect(a.GetTime() - start).toBeCloseTo(100_000 * SYMBOL_NS - PERIOD_NS / 2, -3);
    expect(values(a.ProtocolObserverRead())).toEqual({ LinkPacketTimeouts: 2, TimeoutVLs: 0b11 });
    a.ProtocolObserverReset();
    expect(values(a.ProtocolObserverRead())).toEqual({ LinkPacketTimeouts: 0, TimeoutVLs: 0 });
  });
});
