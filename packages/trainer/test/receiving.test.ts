import {
  Action,
  HandlerReturn,
  IGCIBAPacket,
  IGCNodeInfo,
  IGCSMPPacket,
  IGECBReturn,
  NotifyEvent,
  Opcode,
  PatternScope,
  ReceiveMode,
  VLResource,
  VLState,
} from '@ibkit/trainer';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hex } from '#oracle';
import {
  data,
  drain,
  errorsOf,
  failure,
  handler,
  listen,
  MS,
  pair,
  run,
  send,
  set,
  status,
  values,
  wireOf,
} from './rig.ts';

const { NOTIFY_ALL, NOTIFY_BADPACKET, NOTIFY_PACKET, NOTIFY_PATTERN } = NotifyEvent;
const { VLRES_BUFFER, VLRES_DISCARD, VLRES_MEMORY } = VLResource;

/** 16 blocks on the wire. */
const kilobyte = (properties = {}) => data({ IGP_PayloadSize: 996, ...properties });
const upTo = (count) => [...Array(count).keys()];

function getNodeInfo() {
  const smp = new IGCSMPPacket();
  new IGCNodeInfo().ToPacket(smp);
  return smp;
}

describe('receive paths', () => {
  test('management packets land in the buffer, which is read first, and others in the memory', () => {
    const { a, b } = pair();
    send(a, data(), data(), new IGCSMPPacket());
    expect(status(b)).toMatchObject({ BufferPackets: 1, MemoryPackets: 2 });
    expect(drain(b, 'LRH_VL')).toEqual([15, 0, 0]);
  });

  test("a lane's resource chooses among them and discarding", () => {
    const { a, b } = pair();
    const each = () => send(a, ...[0, 1, 2].map((vl) => data({ LRH_VL: vl })));
    b.VLResourceWrite(0, VLRES_DISCARD);
    b.VLResourceWrite(2, VLRES_BUFFER);
    each();
    expect(drain(b, 'LRH_VL')).toEqual([2, 1]);
    expect([b.VLResourceRead(1), b.VLAllResourceRead()]).toEqual([VLRES_MEMORY, 0x6aaaaa98]);
    b.VLAllResourceWrite(0b00_01_10);
    each();
    expect(drain(b, 'LRH_VL')).toEqual([1, 0]);
    expect(failure(() => b.VLAllResourceWrite(0b1100))).toMatch(
      'the resource of VL 1: 3 is out of range',
    );
  });

  test('PacketReceive waits for a packet, or for its timeout', () => {
    const { a, b } = pair();
    const start = b.GetTime();
    expect([b.PacketReceive(500), b.GetTime() - start]).toEqual([undefined, 500]);
    a.PacketSend(data());
    expect(b.PacketReceive(MS)).toBeInstanceOf(IGCIBAPacket);
    expect(b.GetTime() - start).toBeLessThan(1000);
  });

  test.for([0, 1])('with BADPacketDiscard %i', (discard) => {
    const { a, b, bench } = pair();
    b.Set('BADPacketDiscard', discard);
    const gid = (0xfe80n << 112n) | bench.ports[1].guid;
    const global = (more) =>
      set(new IGCIBAPacket(Opcode.ucSendOnly, true), { GRH_DGID: gid, ...more });
    const bad = [
      global({ GRH_IPVer: 4 }),
      global({ GRH_DGID: gid + 1n }),
      data({ IGP_BadVCRC: 1 }),
    ];
    let alarms = 0;
    listen(b, NOTIFY_BADPACKET, () => alarms++);
    send(a, global({}), ...bad, global({ GRH_DGID: 'ff12::1' }));
    expect([drain(b), alarms]).toEqual([discard ? [0, 4] : upTo(5), 3]);
  });
});

describe('credits', () => {
  test('a data sink never holds the sender up, and keeps the newest packets', () => {
    const { a, b, wire } = pair();
    b.Set('IG_ReceiveMemoryBlocks', 160);
    send(a, ...Array(200).fill(kilobyte()));
    expect([wire.length, a.VLCreditRead(0), status(b).Overflows]).toEqual([200, 2048, 190]);
    expect(drain(b)).toEqual(upTo(200).slice(190));
  });

  test('packet control grants what the memory can take, and more as it is read', () => {
    const { a, b, wire } = pair();
    set(b, { IG_ReceiveMode: ReceiveMode.RXMODE_PACKETCONTROL, IG_ReceiveMemoryBlocks: 160 });
    a.Wait(MS);
    send(a, ...Array(30).fill(kilobyte()));
    expect([wire.length, a.VLCreditRead(0)]).toEqual([10, 0]);
    b.PacketReceive();
    a.Wait(MS);
    expect(wire).toHaveLength(11);
  });

  test('a packet that ignores credit is lost when the memory is full', () => {
    const { a, b } = pair();
    set(b, { IG_ReceiveMode: ReceiveMode.RXMODE_PACKETCONTROL, IG_ReceiveMemoryBlocks: 160 });
    send(a, ...Array(12).fill(kilobyte({ IGP_IgnoreCredit: 1 })));
    expect([status(b).Overflows, drain(b)]).toEqual([2, upTo(10)]);
  });

  test('packet control loses nothing that obeys credit, however it is read', () => {
    const step = fc.record({
      vl: fc.nat(2),
      size: fc.nat(4096),
      reads: fc.nat(2),
      ns: fc.nat(3000),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
        const { a, b } = pair();
        set(b, { IG_ReceiveMode: ReceiveMode.RXMODE_PACKETCONTROL, IG_ReceiveMemoryBlocks: 128 });
        a.Wait(MS);
        let read = 0;
        for (const { vl, size, reads, ns } of steps) {
          a.PacketSend(data({ LRH_VL: vl, IGP_PayloadSize: size }));
          a.Wait(ns);
          for (let i = 0; i < reads; i++) if (b.PacketReceive()) read++;
        }
        while (b.PacketReceive(MS)) read++;
        expect([read, status(b).Overflows]).toEqual([steps.length, 0]);
      }),
      { numRuns: 20 },
    );
  });

  test('VLCreditWrite starves one lane and releases it, as VLStateRead shows at both ends', () => {
    const { VLSTATE_OPERATIONAL: on, VLSTATE_CREDIT: credit, VLSTATE_GRANTING: granting } = VLState;
    const { a, b } = pair();
    b.VLCreditWrite(1, 15);
    b.VLCreditWrite(2, 0);
    a.Wait(MS);
    expect([a.VLStateRead(2), b.VLStateRead(2)]).toEqual([on | granting, on | credit]);
    expect([a.VLStateRead(0), a.VLStateRead(8)]).toEqual([on | credit | granting, 0]);
    send(a, kilobyte({ LRH_VL: 1 }), kilobyte());
    expect(drain(b, 'LRH_VL')).toEqual([0]);
    b.VLCreditWrite(1, 16);
    a.Wait(MS);
    expect(drain(b, 'LRH_VL')).toEqual([1]);
  });
});

describe('pattern terms', () => {
  /** Looks at the two low bits of the PSN. */
  function term(generator, index, value, actions, scope?) {
    generator.PatternOffsetWrite(index, 4);
    generator.PatternMaskWrite(index, hex('00000003'));
    generator.PatternValueWrite(index, Uint8Array.of(0, 0, 0, value));
    generator.PatternActionWrite(index, actions, scope);
  }
  const eight = (generator) => send(generator, ...Array(8).fill(data()));
  const { ACTION_DISCARDNOHIT: discard, ACTION_NEGATEPATTERN: negate } = Action;

  test.for([
    ['no action', [[1, Action.ACTION_NONE]], upTo(8)],
    ['discarding', [[1, discard]], [1, 5]],
    ['negated', [[1, discard | negate]], [0, 2, 3, 4, 6, 7]],
    ['a value outside the mask', [[5, discard]], []],
    ['four terms', [0, 1, 3, 3].map((value) => [value, discard | negate]), [2, 6]],
    ['for the memory', [[1, discard, PatternScope.PATTERN_MEMORY]], [1, 5]],
    ['for the buffer', [[1, discard, PatternScope.PATTERN_BUFFER]], upTo(8)],
  ])('%s', ([, terms, kept]) => {
    const { a, b } = pair();
    for (const [index, settings] of terms.entries()) term(b, index, ...settings);
    eight(a);
    expect(drain(b)).toEqual(kept);
  });

  test('a packet too short for the mask does not match', () => {
    const { a, b } = pair();
    term(b, 0, 0, discard);
    b.PatternOffsetWrite(0, 20);
    send(a, data(), kilobyte());
    expect(drain(b)).toEqual([1]);
  });

  test('a hit steps the transmitter, fires the trigger, or notifies', () => {
    const { a, b } = pair();
    const heard = [];
    listen(a, NotifyEvent.NOTIFY_TRIGGERIN, () => heard.push('trigger'));
    listen(b, NOTIFY_PATTERN, () => heard.push('pattern'));
    run(set(b, { IG_RepeatSequence: 0 }), data({ IGP_WaitStep: 1 }));
    term(b, 0, 1, Action.ACTION_STEPSTROBE);
    term(b, 1, 2, Action.ACTION_TRIGGEROUT);
    term(b, 2, 3, Action.ACTION_NOTIFY);
    eight(a);
    expect([drain(a), drain(b)]).toEqual([[0, 1], upTo(8)]);
    expect(heard).toEqual(['trigger', 'pattern', 'trigger', 'pattern']);
  });
});

describe('handlers', () => {
  test('are asked in order until one uses the packet up, and the rest are stored', () => {
    const { a, b } = pair();
    const log = [];
    const chain = [
      ['passes', [0, 1], HandlerReturn.HANDLER_PASS],
      ['takes', [1, 2], HandlerReturn.HANDLER_DONE],
      ['last', [2, 3], undefined],
    ].map(([name, psns, result]) =>
      handler(
        (packet) => psns.includes(packet.Get('BTH_PSN')),
        (packet) => log.push(`${name} ${packet.Get('BTH_PSN')}`) && result,
      ),
    );
    for (const each of chain) b.RegisterPacketHandler(each);
    send(a, ...Array(5).fill(data()));
    expect([log.splice(0), drain(b)]).toEqual([
      ['passes 0', 'passes 1', 'takes 1', 'takes 2', 'last 3'],
      [0, 4],
    ]);

    b.UnregisterPacketHandler(chain[0]);
    chain[1].Delete();
    send(set(a, { IG_StartPSN: 0 }), ...Array(3).fill(data()));
    expect([log, drain(b)]).toEqual([['last 2'], [0, 1]]);
  });

  test('may wait and send, even under a flood', () => {
    const { a, b } = pair();
    const echo = (packet) => {
      b.Wait(1000);
      b.PacketSend(packet);
    };
    b.RegisterPacketHandler(handler(() => true, echo));
    send(a, ...Array(300).fill(data()));
    expect(drain(a).sort((x, y) => x - y)).toEqual(upTo(300));
  });

  test('throw to whoever waits, and the next wait goes on', () => {
    const { a, b } = pair();
    const check = (packet) => packet.Get('BTH_PSN') === 0;
    b.RegisterPacketHandler(handler(check, (packet) => packet.Get('Nonsense')));
    expect(failure(() => send(a, data(), data()))).toMatch('no property "Nonsense"');
    a.Wait(MS);
    expect(drain(b)).toEqual([1]);
  });

  test('come after MAD handling, which is off at first', () => {
    const { a, b } = pair();
    const seen = [];
    b.RegisterPacketHandler(
      handler(
        () => true,
        (packet) => seen.push(packet.Get('LRH_VL')),
      ),
    );
    expect([b.IsMADHandling(), a.MADRequest(getNodeInfo()), seen]).toEqual([
      false,
      undefined,
      [15],
    ]);
    b.EnableMADHandling();
    expect(a.MADRequest(getNodeInfo()).Get('MAD_Method')).toBe(0x81);
    a.AssignLIDs(1, 2);
    send(a, data({ LRH_DLID: 2 }), data({ LRH_DLID: 2, IGP_BadVCRC: 1 }));
    expect([b.IsMADHandling(), errorsOf(a), seen]).toEqual([true, { PortRcvErrors: 1 }, [15, 0]]);
    b.EnableMADHandling(false);
    expect(a.MADRequest(getNodeInfo())).toBeUndefined();
  });

  test('can be a management agent, whose answers MADRequest matches by transaction', () => {
    const { a, b } = pair();
    const answer = (smp) => {
      const id = smp.Get('MAD_TransactionID');
      for (const [NumPorts, MAD_TransactionID] of [
        [1, id + 1n],
        [42, id],
      ]) {
        set(new IGCNodeInfo(), { NumPorts }).ToPacket(smp);
        b.PacketSend(set(smp, { MAD_Method: 0x81, SMP_D: 1, MAD_TransactionID }));
      }
    };
    b.RegisterPacketHandler(handler(() => true, answer));
    const info = new IGCNodeInfo();
    info.FromPacket(a.MADRequest(getNodeInfo()));
    expect([info.Get('NumPorts'), status(a).BufferPackets]).toEqual([42, 1]);
  });
});

describe('callbacks', () => {
  test('hear the events of their masks, until they are removed in any of three ways', () => {
    const { a, b } = pair();
    const heard = { all: [], bad: [], once: [], deleted: [] };
    const into = (name, result?) => (event) => heard[name].push(event) && result;
    const all = listen(b, NOTIFY_ALL, into('all'));
    const deleted = listen(b, NOTIFY_PACKET, into('deleted'));
    listen(b, NOTIFY_BADPACKET, into('bad', IGECBReturn.CB_CONTINUE));
    listen(b, NOTIFY_ALL, into('once', IGECBReturn.CB_UNREGISTER));
    send(a, data(), data({ IGP_BadICRC: 1 }));
    b.UnregisterCallBack(all);
    deleted.Delete();
    send(a, data(), data({ IGP_BadICRC: 1 }));
    expect(heard).toEqual({
      all: [NOTIFY_PACKET, NOTIFY_BADPACKET],
      bad: [NOTIFY_BADPACKET, NOTIFY_BADPACKET],
      once: [NOTIFY_PACKET],
      deleted: [NOTIFY_PACKET],
    });
  });

  test('WaitFor stops at an event of its mask, or returns 0', () => {
    const { a, b } = pair();
    for (const packet of [data(), data({ IGP_BadVCRC: 1 }), kilobyte()]) a.PacketSend(packet);
    expect([b.WaitFor(NOTIFY_BADPACKET | NOTIFY_PATTERN, MS), drain(b)]).toEqual([
      NOTIFY_BADPACKET,
      [0],
    ]);
    expect([b.WaitFor(NOTIFY_BADPACKET, MS), drain(b)]).toEqual([0, [2]]);
  });
});

test('each performance counter counts its own lanes, since it was last read', () => {
  const { a, b, bench } = pair();
  expect(failure(() => a.PerformanceRead())).toMatch('call PerformanceStart');
  const back = wireOf(bench.ports[1]);
  a.PerformanceCtrMaskWrite(1, 0b01, 0b10);
  for (const end of [a, b]) end.PerformanceStart();
  b.PacketSend(data({ IGP_PayloadSize: 5 }));
  b.PacketSend(data({ LRH_VL: 1, IGP_BadVCRC: 1 }));
  send(a, kilobyte(), kilobyte({ LRH_VL: 1 }), data({ IGP_BadICRC: 1 }), data({ LRH_PktLen: 9 }));
  const all = {
    ElapsedNs: MS,
    RxGoodPackets: 1,
    RxBadPackets: 1,
    RxBytes: back[0].bytes.length,
    RxPayloadBytes: 5,
    RxLinkPackets: 4,
    TxGoodPackets: 2,
    TxBadPackets: 2,
    TxBytes: 2 * 1022,
    TxPayloadBytes: 2 * 996,
    TxLinkPackets: 2,
  };
  expect(values(a.PerformanceRead(0))).toEqual(all);
  expect(values(a.PerformanceRead(1))).toEqual({
    ...all,
    ...{ RxBadPackets: 0, RxLinkPackets: 3, TxGoodPackets: 1, TxBadPackets: 0 },
    ...{ TxBytes: 1022, TxPayloadBytes: 996, TxLinkPackets: 1 },
  });
  expect(values(b.PerformanceRead())).toMatchObject({
    RxBytes: 2044,
    RxBadPackets: 2,
    TxLinkPackets: 4,
  });
  a.Wait(7);
  expect(Object.entries(values(a.PerformanceRead())).filter(([, n]) => n)).toEqual([
    ['ElapsedNs', 7],
  ]);
});
