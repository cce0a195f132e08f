import * as trainer from '@ibkit/trainer';
import { describe, expect, test } from 'vitest';
import { hasTshark, hex, tshark, writeCapture } from '#oracle';
import {
  bytesOf,
  connected,
  EXPORTS,
  facing,
  failure,
  pair,
  query,
  send,
  set,
  values,
} from './rig.ts';

const { Bench, IGCMADPacket, IGCNodeInfo, IGCPortInfo, IGCSMPPacket } = trainer;

// tshark's name for each attribute, and for each field that it spells otherwise or, with no name
// after the colon, does not know.
const ATTRIBUTES = Object.entries({
  IGCNodeInfo: 'nodeinfo Type:nodetype Reserved32:systemimageguid GUID:nodeguid',
  IGCNodeDescription: 'nodedescription Description:nodestring',
  IGCPortInfo: `portinfo GidPrefix:guid MulticastPKeyTrapSuppression: LinkSpeedExtActive2:
    LinkSpeedExtSupported2: LinkSpeedExtEnabled2: CapabilityMask2: LinkSpeedExtActive:
    LinkSpeedExtSupported: LinkSpeedExtEnabled:`,
  IGCGUIDInfo: 'switchinfo GUIDs:guid',
  IGCSwitchInfo: 'switchinfo EnhancedPort0:enhancedportzero MulticastFDBTop:',
  IGCPKeyTable: 'p_keytable P_Keys:p_keybase',
  IGCSLtoVLMappingTable: 'sltovlmappingtable VLs:sltovlhighbits',
  IGCVLArbitrationTable: 'vlarbitrationtable Entries:',
  IGCLinearForwardingTable: 'linearforwardingtable Ports:port',
  IGCMulticastForwardingTable: 'multicastforwardingtable PortMasks:portmask',
  IGCSMInfo: 'sminfo',
  IGCMADAttrNotice: `notice ProducerType:producertypevendorid TrapNumber:trapnumberdeviceid
    Toggle:noticetoggle Count:noticecount Details: IssuerGID:`,
  IGCMADAttrInformInfo: `informinfo GID: TrapNumber:trapnumberdeviceid ProducerType:producertypevendorid`,
  IGCMADAttrClassPortInfo: `classportinfo RedirectGid: TrapGid: RedirectTrafficClass:redirecttc
    RedirectFlowLabel:redirectfl TrapTrafficClass:traptc TrapFlowLabel:trapfl TrapHopLimit:`,
  IGCPortCounters: 'portcounters CounterSelect2: QP1Dropped: PortXmitWait:',
  IGCPortCountersExtended: `portcounters_ext CounterSelect2: SymbolErrorCounter: LinkErrorRecoveryCounter:
    LinkDownedCounter: PortRcvErrors: PortRcvRemotePhysicalErrors: PortRcvSwitchRelayErrors:
    PortXmitDiscards: PortXmitConstraintErrors: PortRcvConstraintErrors: LocalLinkIntegrityErrors:
    ExcessiveBufferOverrunErrors: VL15Dropped: PortXmitWait: QP1Dropped:`,
}).map(([name, words]) => {
  const [prefix, ...pairs] = words.split(/\s+/);
  return { name, prefix, spellings: Object.fromEntries(pairs.map((each) => each.split(':'))) };
});

const fieldsOf = (attribute) => attribute.Names().filter((name) => name !== 'Data');

function blank(name) {
  return set(new EXPORTS[name](), { Data: new Uint8Array(0) });
}

/** A value of the property's type that is not zero. */
function oneFor(held) {
  if (typeof held === 'string') return 'é';
  if (held instanceof Uint8Array) return held.with(0, 1);
  if (Array.isArray(held)) return held.with(0, oneFor(held[0]));
  return typeof held === 'bigint' ? 1n : 1;
}

function carrying(attribute) {
  const isSmp = attribute instanceof trainer.IGCSubnMgmtAttribute;
  const isShared = /^IGCMADAttr/.test(attribute.constructor.name);
  const packet = isSmp ? new IGCSMPPacket() : new IGCMADPacket();
  if (isShared) set(packet, { MAD_MgmtClass: 3, MAD_ClassVersion: 2 });
  attribute.ToPacket(packet);
  return packet;
}

test.for(ATTRIBUTES)(
  'each property of $name crosses the wire, and no other with it',
  ({ name }) => {
    const { a, b } = pair();
    for (const property of fieldsOf(blank(name))) {
      const [given, arrived] = [blank(name), new EXPORTS[name]()];
      given.Set(property, oneFor(given.Get(property)));
      send(a, carrying(given));
      arrived.FromPacket(b.PacketReceive());
      const wanted = { ...values(blank(name)), [property]: oneFor(blank(name).Get(property)) };
      expect(values(arrived)).toEqual({ ...wanted, Data: given.Get('Data') });
    }
  },
);

test.skipIf(!hasTshark())('tshark finds each property in the field of that name', async () => {
  const cases = ATTRIBUTES.flatMap(({ name, prefix, spellings }) =>
    fieldsOf(blank(name)).flatMap((property) => {
      const theirs = spellings[property] ?? property.toLowerCase();
      const one = property === 'Description' ? '1' : oneFor(blank(name).Get(property));
      const bytes = bytesOf(carrying(set(blank(name), { [property]: one })));
      return theirs
        ? { label: `${name} ${property}`, field: `infiniband.${prefix}.${theirs}`, bytes }
        : [];
    }),
  );
  const capture = writeCapture(cases.map(({ bytes }) => bytes));
  const frames = await tshark(capture, [...new Set(cases.map(({ field }) => field))]);
  const read = cases.map(({ label, field }, i) => `${label} ${Number(frames[i][field])}`);
  expect(read).toEqual(cases.map(({ label }) => `${label} 1`));
});

test.for([
  ['IGCSubnMgmtAttribute', '0101', 64],
  ['IGCPerfMgtAttribute', '0401', 64],
  ['IGCDTAAttribute', '0601', 64],
  ['IGCDCommMgtAttribute', '0702', 24],
])('an %s has its class, its version and its place in the MAD', ([name, classAndVersion, at]) => {
  const { a, wire } = pair();
  const packet = new IGCMADPacket();
  set(new EXPORTS[name](0x1234), { Data: hex('c0ffee') }).ToPacket(packet);
  send(a, packet);
  const mad = wire[0].payload;
  expect([mad.slice(1, 3), mad.slice(16, 18), mad.slice(at, at + 4)]).toEqual(
    [classAndVersion, '1234', 'c0ffee00'].map(hex),
  );
});

test('FromPacket refuses another attribute', () => {
  expect(failure(() => new IGCPortInfo().FromPacket(carrying(new IGCNodeInfo())))).toBe(
    'E_TYPE: this IGCPortInfo cannot be read from a packet with attribute 0x11 of class 0x81',
  );
});

test("a peer's performance agent fills in its class's attributes", () => {
  const { a, dut } = facing();
  expect(query(a, new trainer.IGCMADAttrClassPortInfo())).toMatchObject({
    BaseVersion: 1,
    ClassVersion: 1,
  });
  const counters = query(a, set(new trainer.IGCPortCountersExtended(), { PortSelect: 1 }));
  expect(counters.PortRcvPkts).toBe(BigInt(dut.counters.receivedPackets));
});

describe("the exerciser's own agent", () => {
  const IDENTITY = {
    BaseVersion: 1,
    ClassVersion: 1,
    Type: 1,
    NumPorts: 1,
    Reserved32: 0n,
    DeviceID: 0x2953,
    LocalPortNum: 1,
    VendorID: 0x15bc,
  };

  function seenByPeer(peer, attribute) {
    attribute.FromPacket(peer.MADRequest(carrying(attribute)));
    return values(attribute);
  }

  test("has the manual's identity, which is also the default of IGCNodeInfo and is read-only", () => {
    const { a, b, bench } = pair();
    a.EnableMADHandling();
    const own = blank('IGCNodeInfo');
    a.GetSubnMgmtAttribute(own);
    expect(values(own)).toMatchObject({ ...IDENTITY, PortGUID: bench.ports[0].guid });
    expect(seenByPeer(b, blank('IGCNodeInfo'))).toEqual(values(own));
    const fresh = { ...IDENTITY, GUID: 0n, PortGUID: 0n, PartitionCap: 1, Revision: 1 };
    expect(values(new IGCNodeInfo())).toMatchObject(fresh);
    expect(failure(() => a.SetSubnMgmtAttribute(own))).toMatch(
      'refused this IGCNodeInfo with status 0xc',
    );
  });

  test("takes PortInfo's writable fields, and keeps the read-only ones", () => {
    const bench = Bench.facing('exerciser');
    const [a, b] = [connected(bench), connected(bench, 1)];
    a.EnableMADHandling();
    const info = new IGCPortInfo();
    a.GetSubnMgmtAttribute(info);
    const before = values(info);
    const readOnly = `CapabilityMask DiagCode LocalPortNum LinkWidthSupported LinkWidthActive
      LinkSpeedSupported`.split(/\s+/);
    const written = {
      M_Key: 5n,
      GidPrefix: 6n,
      LID: 7,
      MasterSMLID: 8,
      M_KeyLeasePeriod: 9,
      LinkWidthEnabled: 1,
      PortState: 3,
    };
    for (const name of readOnly) info.Set(name, 13);
    a.SetSubnMgmtAttribute(set(info, { ...written, PortPhysicalState: 0 }));
    const kept = Object.fromEntries(readOnly.map((name) => [name, before[name]]));
    expect(seenByPeer(b, new IGCPortInfo())).toMatchObject({ ...written, ...kept });
    a.SetSubnMgmtAttribute(set(info, { PortState: 0, PortPhysicalState: 3 }));
    b.Wait(1e6);
    expect(b.StatusRead().Get('Signal')).toBe(0);
  });
});
