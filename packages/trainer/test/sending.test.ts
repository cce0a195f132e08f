import { IGCSMPPacket, NotifyEvent, Skip } from '@ibkit/trainer';
import { describe, expect, test } from 'vitest';
import {
  data,
  drain,
  failure,
  listen,
  MS,
  pair,
  run,
  SYMBOL_NS,
  send,
  set,
  status,
} from './rig.ts';

/** 26 bytes and two delimiters, at a byte a nanosecond. */
const PACKET_NS = 28;

const marked = (mark, properties = {}) => data({ LRH_SL: mark, ...properties });
const marks = (wire) => wire.map(({ lrh }) => lrh.sl).join('');
const gaps = (wire) => wire.slice(1).map(({ ns }, i) => ns - wire[i].ns - PACKET_NS);

describe('the transmit memory', () => {
  test('sends its packets in order, back to back, each as often as its counter says', () => {
    const { a, wire } = pair();
    set(a, {
      IG_RepeatCounter1: 2,
      IG_RepeatCounter2: 3,
      IG_RepeatCounter3: 4,
      IG_RepeatSequence: 2,
    });
    run(a, ...[0, 1, 2, 3].map((counter) => marked(counter, { IGP_Repeat: counter })));
    expect(status(a).TransmitRunning).toBe(1);
    expect(a.WaitFor(NotifyEvent.NOTIFY_TRANSMITDONE, MS)).toBe(NotifyEvent.NOTIFY_TRANSMITDONE);
    expect(marks(wire)).toBe('0112223333'.repeat(2));
    expect(new Set(gaps(wire))).toEqual(new Set([0]));
    expect(status(a).TransmitRunning).toBe(0);
  });

  test.for(['IG_RepeatCounter1', 'IG_RepeatSequence'])(
    'with %s 0 goes on until TransmitStop',
    (name) => {
      const { a, wire } = pair();
      run(set(a, { [name]: 0 }), data({ IGP_Repeat: 1 }));
      a.Wait(100 * PACKET_NS - 1);
      a.TransmitStop();
      a.Wait(MS);
      expect(wire).toHaveLength(100);
    },
  );

  test('changes at TransmitProg, can run again, and is emptied by TransmitInit', () => {
    const { a, wire } = pair();
    const lap = () => {
      a.TransmitRun();
      a.Wait(MS);
    };
    a.TransmitProg(marked(1));
    a.TransmitSet(marked(2));
    lap();
    a.TransmitProg();
    lap();
    expect(marks(wire)).toBe('112');
    a.TransmitInit();
    expect(failure(lap)).toMatch('E_STATE: the transmit memory is empty');
  });

  test('holds 1024 packets, and cannot be loaded while it runs', () => {
    const { a } = pair();
    run(a, ...Array(1024).fill(data()));
    expect(failure(() => a.TransmitSet(data()))).toMatch('E_OVERFLOW');
    expect(failure(() => a.TransmitProg())).toMatch('call TransmitStop first');
  });

  test.for([
    [0, 0, 0],
    [3, 0, 3],
    [1, 2, 64],
    [3, 7, 2_097_154],
  ])(
    'an offset of %i and an exponent of %i wait %i symbols each time',
    ([offset, exponent, symbols]) => {
      const { a, wire } = pair();
      const delay = { IGP_InterPacketDelayOffset: offset, IGP_InterPacketDelayExponent: exponent };
      run(set(a, { IG_RepeatCounter1: 2 }), data(), data({ ...delay, IGP_Repeat: 1 }));
      a.Wait(100 * MS);
      expect(gaps(wire)).toEqual(Array(2).fill(symbols * SYMBOL_NS));
    },
  );

  test('holds a packet for each step, and keeps early steps', () => {
    const { a, wire } = pair();
    run(set(a, { IG_RepeatCounter1: 4 }), marked(1), marked(2, { IGP_WaitStep: 1, IGP_Repeat: 1 }));
    const after = (steps) => {
      for (let i = 0; i < steps; i++) a.TransmitStep();
      a.Wait(MS);
      return marks(wire);
    };
    expect([0, 1, 2, 0].map(after)).toEqual(['1', '12', '1222', '1222']);
  });
});

describe('direct sending', () => {
  test('starts at once, and disregards repeats, delays and steps', () => {
    const { a, wire } = pair();
    const start = a.GetTime();
    a.Set('IG_RepeatCounter1', 5);
    send(a, data({ IGP_Repeat: 1, IGP_WaitStep: 1, IGP_InterPacketDelayExponent: 4 }));
    expect(wire.map(({ ns }) => ns)).toEqual([start]);
    expect(a.GetTime()).toBe(start + MS);
  });

  test('cuts into a running flood', () => {
    const { a, wire } = pair();
    run(set(a, { IG_RepeatSequence: 5 }), marked(1));
    a.Wait(1.5 * PACKET_NS);
    send(a, marked(2), marked(3));
    expect(marks(wire)).toBe('1123111');
  });

  test('waits for credit lane by lane, unless it ignores it, and can be reset', () => {
    const { a, b, wire } = pair();
    b.VLCreditWrite(0, 0);
    b.VLCreditWrite(1, 0);
    a.Wait(MS);
    const rude = marked(3, { LRH_VL: 1, IGP_IgnoreCredit: 1 });
    send(a, marked(1), marked(2, { LRH_VL: 2 }), rude, new IGCSMPPacket());
    expect([marks(wire), status(a).DirectPackets]).toEqual(['230', 1]);
    a.ResetPacketSend();
    b.VLCreditWrite(0, 10);
    send(a, marked(4));
    expect([marks(wire), status(a).DirectPackets]).toEqual(['2304', 0]);
  });

  test('SkipTestRun takes the wire for a comma and its skips', () => {
    const { a, b, wire } = pair();
    a.PacketSend(data());
    a.SkipTestRun(Skip.SKIP_2);
    send(a, data());
    expect([gaps(wire), drain(b)]).toEqual([[3 * SYMBOL_NS], [0, 1]]);
  });
});

test('automatic PSNs count for each QP from IG_StartPSN, and wrap, under good CRCs', () => {
  const { a, b } = pair();
  const to = (qp) => data({ BTH_DestQP: qp, BTH_PSN: 500 });
  a.Set('IG_StartPSN', 0xfffffe);
  send(a, to(5), to(5), to(6), set(to(5), { IGP_AutoCalculatePSN: 0 }), to(5));
  a.Set('IG_StartPSN', 9);
  send(a, to(5));
  expect(drain(b)).toEqual([0xfffffe, 0xffffff, 0xfffffe, 500, 0, 9]);
});

describe('triggers', () => {
  test.for([send, run])('a packet waits for one that comes after it is due (%#)', (start) => {
    const { a, b, wire } = pair();
    a.AssertTriggerIn();
    start(a, ...[1, 2].map((mark) => marked(mark, { IGP_WaitTriggerIn: 1 })));
    const after = (fire) => {
      fire();
      a.Wait(MS);
      return marks(wire);
    };
    const fires = [
      () => a.AssertTriggerOut(),
      () => b.AssertTriggerOut(),
      () => a.AssertTriggerIn(),
    ];
    expect(fires.map(after)).toEqual(['', '1', '12']);
  });

  test("a packet fires the output ahead of its delay, into another exerciser's input", () => {
    const { a, b, wire } = pair();
    const times = [];
    listen(a, NotifyEvent.NOTIFY_TRIGGEROUT, () => times.push(a.GetTime()));
    listen(b, NotifyEvent.NOTIFY_TRIGGERIN, () => times.push(b.GetTime()));
    run(a, data({ IGP_AssertTriggerOut: 1, IGP_InterPacketDelayExponent: 1 }), data());
    a.Wait(MS);
    expect(times).toEqual(Array(2).fill(wire[0].ns - 7 * SYMBOL_NS));
  });
});
