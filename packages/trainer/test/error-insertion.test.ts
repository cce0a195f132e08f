import {
  Bench,
  IGCMADAttrNotice,
  IGCNodeInfo,
  IGCPortInfo,
  IGCSMPPacket,
  InsertError,
  LinkState,
} from '@ibkit/trainer';
import { describe, expect, test } from 'vitest';
import {
  connected,
  data,
  errorsOf,
  facing,
  MS,
  OWN_LID,
  PEER_LID,
  run,
  send,
  set,
  status,
} from './rig.ts';

const end = (name) => ({ IGP_InsertError: InsertError[name] });

function smpFor(attribute, properties = {}) {
  const smp = new IGCSMPPacket();
  attribute.ToPacket(smp);
  return set(smp, properties);
}

/** Makes the exerciser the place where the peer sends its traps. */
function becomeManager(generator) {
  const info = new IGCPortInfo();
  info.FromPacket(generator.MADRequest(smpFor(info)));
  set(info, { MasterSMLID: OWN_LID, PortState: 0, PortPhysicalState: 0 });
  generator.MADRequest(smpFor(info, { MAD_Method: 2 }));
}

function nextTrap(generator) {
  const notice = new IGCMADAttrNotice();
  notice.FromPacket(generator.PacketReceive(MS));
  return [notice.Get('TrapNumber'), notice.Get('IssuerLID')];
}

describe.for(['adapter', 'switch'])('at a port of kind %s', (kind) => {
  test.for([
    [end('EGP'), {}],
    [end('EBP'), { PortRcvRemotePhysicalErrors: 1 }],
    [end('SLP'), { PortRcvErrors: 1 }],
    [end('SDP'), { PortRcvErrors: 1 }],
    [end('InvalidCodeGroup'), { PortRcvErrors: 1, SymbolErrorCounter: 1 }],
    [end('RunningDisparityError'), { PortRcvErrors: 1, SymbolErrorCounter: 1 }],
    [
      end('RunningDisparityErrorBurst'),
      { PortRcvErrors: 1, SymbolErrorCounter: 4, LinkErrorRecoveryCounter: 1 },
    ],
    [{ IGP_BadICRC: 1 }, { PortRcvErrors: 1 }],
    [{ IGP_BadVCRC: 1 }, { PortRcvErrors: 1 }],
    [{ LRH_PktLen: 71 }, { PortRcvErrors: 1 }],
    [{ LRH_PktLen: 73 }, { PortRcvErrors: 1 }],
    [{ LRH_LVer: 1 }, { PortRcvErrors: 1 }],
  ])('%j is counted as %j, and only a sound packet is answered', ([damage, errors]) => {
    const { a } = facing(kind);
    const answer = a.MADRequest(smpFor(new IGCNodeInfo(), damage));
    expect(errorsOf(a)).toEqual(errors);
    expect(answer !== undefined).toBe(Object.keys(errors).length === 0);
  });

  test.for([
    { IGP_BadVCRC: 1 },
    ...(kind === 'adapter' ? [{ IGP_BadICRC: 1 }] : []),
    ...[2, 3, 4, 5, 6].map((IGP_InsertError) => ({ IGP_InsertError })),
  ])('the ninth packet in a row with %j raises trap 129', (damage) => {
    const { a } = facing(kind);
    becomeManager(a);
    const damaged = data({ LRH_DLID: PEER_LID, ...damage });
    send(a, ...Array(8).fill(damaged));
    expect(a.PacketReceive()).toBeUndefined();
    send(a, damaged);
    expect(nextTrap(a)).toEqual([129, PEER_LID]);
  });
});

test('IG_InvalidCodeGroup can be the code of a delimiter, in either disparity', () => {
  const { a } = facing();
  const K30_7 = 0b011110_1000;
  for (const code of [K30_7, K30_7 ^ 0x3ff]) {
    a.Set('IG_InvalidCodeGroup', code);
    send(a, data({ LRH_DLID: PEER_LID, ...end('InvalidCodeGroup') }));
  }
  expect(errorsOf(a)).toEqual({ PortRcvRemotePhysicalErrors: 2 });
});

test('after a burst of errors the link recovers by itself, and sending waits for that', () => {
  const { a, wire } = facing();
  a.PacketSend(data(end('RunningDisparityErrorBurst')));
  a.PacketSend(data());
  a.Wait(5000);
  expect([status(a).LinkState, wire.length]).toEqual([LinkState.LINKSTATE_ACTIVEDEFER, 1]);
  a.Wait(MS);
  expect([status(a).LinkState, wire.length]).toEqual([LinkState.LINKSTATE_ACTIVE, 2]);
});

describe('through a switch', () => {
  const FAR_LID = 3;

  function twoPorts() {
    const topology = { nodes: [Bench.facing('switch').fabric.findNode('dut').spec], cables: [] };
    const bench = Bench.within(topology, ['dut:1', 'dut:2']);
    const far = connected(bench, 1);
    far.AutoNegotiate();
    far.AssignLIDs(FAR_LID, PEER_LID);
    return { ...facing('switch', bench), far };
  }

  test('a bad ICRC is relayed, and a bad VCRC is not', () => {
    const { a, far } = twoPorts();
    far.Set('BADPacketDiscard', 0);
    send(
      a,
      data({ LRH_DLID: FAR_LID, IGP_BadVCRC: 1 }),
      data({ LRH_DLID: FAR_LID, IGP_BadICRC: 1 }),
    );
    expect(far.PacketReceive().Get('IGP_BadICRC')).toBe(1);
    expect(far.PacketReceive()).toBeUndefined();
    expect(errorsOf(a)).toEqual({ PortRcvErrors: 1 });
  });

  test.for([0, 1])('with IGP_IgnoreCredit %i, a flood into a blocked lane', (ignore) => {
    const { a, far, dut } = twoPorts();
    becomeManager(a);
    far.VLCreditWrite(1, 0);
    a.Wait(MS);
    // Overruns must go on for nine periods of 262 µs.
    const slow = {
      IGP_InterPacketDelayExponent: 4,
      IGP_PayloadSize: 4096,
      IGP_IgnoreCredit: ignore,
    };
    run(
      set(a, { IG_RepeatSequence: 0 }),
      data({ LRH_DLID: FAR_LID, LRH_VL: 1, LRH_SL: 1, ...slow }),
    );
    a.Wait(4 * MS);
    a.TransmitStop();
    expect(dut.counters.bufferOverruns > 0).toBe(ignore === 1);
    if (ignore) expect(nextTrap(a)).toEqual([130, PEER_LID]);
    expect(errorsOf(a).ExcessiveBufferOverrunErrors ?? 0).toBe(ignore);
  });
});

test.for(['adapter', 'switch'])('the %s drops an SMP of another transport version', (kind) => {
  const { a } = facing(kind);
  const smp = set(new IGCSMPPacket(), { MAD_AttributeID: 0x11 });
  expect(a.MADRequest(smp)).toBeDefined();
  expect(a.MADRequest(set(smp, { BTH_TVer: 1 }))).toBeUndefined();
  expect(errorsOf(a)).toEqual({ VL15Dropped: 1 });
});
