import { buildPacket, parsePacket } from '@ibkit/packet';
import {
  IGCBuffer,
  IGCIBAPacket,
  IGCMADPacket,
  IGCPacket,
  IGCRawIPPacket,
  IGCRawPacket,
  IGCSMPPacket,
  Opcode,
  PacketType,
} from '@ibkit/trainer';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasTshark, hex, tshark, writeCapture } from '#oracle';
import { bytesOf, data, facing, failure, pair, send, set, values } from './rig.ts';

const iba = (opcode, global?) => () => new IGCIBAPacket(opcode, global);

// Each header as the specification draws it: its byte in the packet, then NAME:BITS in order, with
// =FIELD where tshark shows the field. `-` is a gap.
const HEADERS = [
  [
    iba(Opcode.rcSendOnly),
    0,
    `LRH_VL:4=lrh.vl LRH_LVer:4=lrh.lver LRH_SL:4=lrh.sl LRH_Resv12:2=lrh.reserved2 LRH_LNH:2
     LRH_DLID:16=lrh.dlid LRH_Resv32:5=lrh.reserved5 LRH_PktLen:11 LRH_SLID:16=lrh.slid`,
  ],
  [
    iba(Opcode.rcSendOnly, true),
    8,
    `GRH_IPVer:4=grh.ipver GRH_TClass:8=grh.tclass GRH_FlowLabel:20=grh.flowlabel
     GRH_PayLen:16=grh.paylen GRH_NxtHdr:8 GRH_HopLmt:8=grh.hoplmt GRH_SGID:128 GRH_DGID:128`,
  ],
  [
    iba(Opcode.rcSendOnly),
    8,
    `BTH_OpCode:8 BTH_SE:1=bth.se BTH_M:1=bth.m BTH_PadCnt:2=bth.padcnt BTH_TVer:4=bth.tver
     BTH_P_Key:16=bth.p_key BTH_FECN:1 BTH_BECN:1 BTH_Reserved34:6 BTH_DestQP:24=bth.destqp
     BTH_AckReq:1=bth.a BTH_Reserved65:7=bth.reserved7 BTH_PSN:24=bth.psn`,
  ],
  // tshark looks for the RDETH 8 bytes too late.
  [iba(Opcode.rdSendOnly), 20, 'RDETH_Reserved0:8 RDETH_EECnxt:24'],
  [
    iba(Opcode.udSendOnly),
    20,
    'DETH_Q_Key:32=deth.q_key DETH_Reserved32:8 DETH_SrcQP:24=deth.srcqp',
  ],
  [
    iba(0x0b),
    20,
    'RETH_VA:64=reth.va RETH_R_Key:32=reth.r_key RETH_DMALen:32=reth.dmalen ImmDt:32',
  ],
  [
    iba(0x13),
    20,
    `AtomicETH_VA:64=reth.va AtomicETH_R_Key:32=reth.r_key AtomicETH_SwapDt:64=atomiceth.swapdt
     AtomicETH_CmpDt:64=atomiceth.cmpdt`,
  ],
  [
    iba(0x12),
    20,
    `AETH_Syndrome:8=aeth.syndrome AETH_MSN:24=aeth.msn
     AtomicAckETH_OrigRemDt:64=atomicacketh.origremdt`,
  ],
  [iba(0x1c), 20, 'FETH_Reserved0:26 FETH_Selectivity:2 FETH_PlacementType:4'],
  [iba(0xb7), 20, 'XRCETH_Reserved0:8 XRCETH_XRCSRQ:24 IETH_R_Key:32'],
  [() => new IGCRawPacket(), 8, 'RWH_Reserved0:16 RWH_EtherType:16=rwh.etype'],
  [
    () => new IGCRawIPPacket(),
    8,
    `IPv6_Version:4 IPv6_TrafficClass:8 IPv6_FlowLabel:20 IPv6_PayloadLength:16 IPv6_NextHeader:8
     IPv6_HopLimit:8 IPv6_Source:128 IPv6_Destination:128`,
  ],
  [
    () => new IGCMADPacket(),
    28,
    `MAD_BaseVersion:8=mad.baseversion MAD_MgmtClass:8 MAD_ClassVersion:8=mad.classversion
     MAD_Method:8=mad.method MAD_Status:16=mad.status MAD_ClassSpecific:16=mad.classspecific
     MAD_TransactionID:64=mad.transactionid MAD_AttributeID:16=mad.attributeid MAD_Reserved144:16
     MAD_AttributeModifier:32=mad.attributemodifier`,
  ],
  [
    () => new IGCSMPPacket(),
    32,
    `SMP_D:1 SMP_Status:15 SMP_HopPointer:8=smpdirected.hoppointer SMP_HopCount:8=smpdirected.hopcount
     -:128 SMP_M_Key:64=smplid.mkey SMP_DrSLID:16=smpdirected.drslid SMP_DrDLID:16=smpdirected.drdlid
     -:224 SMP_Data:512 SMP_InitialPath:512 SMP_ReturnPath:512`,
  ],
];

const FIELDS = HEADERS.flatMap(([make, byte, words]) => {
  let at = 8 * byte;
  return Array.from(words.matchAll(/([\w-]+):(\d+)(?:=(\S+))?/g), ([, name, bits, theirs]) => {
    at += Number(bits);
    return { make, name, bits: Number(bits), end: at, theirs };
  }).filter(({ name }) => name !== '-');
});

const toBigInt = (bytes) => BigInt(`0x${Buffer.from(bytes).toString('hex')}`);
const ones = (bits) => 2n ** BigInt(bits) - 1n;

function sent(packet) {
  const { a, wire } = pair();
  send(a, set(packet, { IGP_AutoCalculatePSN: 0, IGP_IgnoreCredit: 1 }));
  return wire[0].bytes;
}

describe('header properties', () => {
  test.for(FIELDS)('$name is its $bits bits on the wire', ({ make, name, bits, end }) => {
    const fill = (bit) =>
      bits > 128 ? new Uint8Array(bits / 8).fill(255 * bit) : BigInt(bit) * ones(bits);
    const [low, high] = [0, 1].map((bit) => sent(set(make(), { [name]: fill(bit) })));
    const covered = low.length - (make() instanceof IGCIBAPacket ? 6 : 2);
    const changed = toBigInt(low.subarray(0, covered)) ^ toBigInt(high.subarray(0, covered));
    expect(changed).toBe(ones(bits) << BigInt(8 * covered - end));
    const tooMuch = bits > 128 ? new Uint8Array(bits / 8 + 1) : ones(bits) + 1n;
    expect(failure(() => make().Set(name, tooMuch))).toMatch(`E_RANGE: ${name}: `);
  });

  test('none is left out', () => {
    const all = HEADERS.flatMap(([make]) => make().Names()).filter((name) => !/^IGP_/.test(name));
    expect(new Set(all)).toEqual(new Set(FIELDS.map(({ name }) => name)));
  });

  test.skipIf(!hasTshark())('tshark reads the values that were set', async () => {
    const known = FIELDS.filter(({ theirs }) => theirs);
    const wanted = known.map(({ bits }) => 0x0123456789abcd15n & ones(bits));
    const packets = known.map(({ make, name }, i) => sent(set(make(), { [name]: wanted[i] })));
    const names = known.map(({ theirs }) => `infiniband.${theirs}`);
    const frames = await tshark(writeCapture(packets), [...new Set(names)]);
    const read = frames.map((frame, i) => frame[names[i]]?.replace('True', '1'));
    expect(read.map((text, i) => [known[i].name, text && BigInt(text)])).toEqual(
      known.map(({ name }, i) => [name, wanted[i]]),
    );
  });

  test('the defaults are those of the manual, with lengths and next headers worked out', () => {
    const changed = Object.entries(values(new IGCIBAPacket(Opcode.rcWriteOnly, true)));
    expect(Object.fromEntries(changed.filter(([, value]) => value))).toEqual({
      IGP_AutoCalculatePSN: 1,
      LRH_LNH: 3,
      LRH_PktLen: (8 + 40 + 12 + 16 + 4) / 4,
      GRH_IPVer: 6,
      GRH_PayLen: 12 + 16 + 4,
      GRH_NxtHdr: 0x1b,
      BTH_OpCode: 0x0a,
      BTH_P_Key: 0xffff,
    });
  });

  test('a GID may be text', () => {
    const packet = set(new IGCIBAPacket(Opcode.rcSendOnly, true), { GRH_DGID: 'fe80::2:1' });
    expect(sent(packet).subarray(32, 48)).toEqual(hex('fe800000 00000000 00000000 00020001'));
  });
});

describe('packets', () => {
  test('Init fixes the headers, and nothing works before it', () => {
    const packet = new IGCIBAPacket();
    expect(failure(() => packet.Set('LRH_DLID', 1))).toBe(
      'E_STATE: this IGCIBAPacket needs Init first',
    );
    packet.Init(Opcode.rcReadRequest, true);
    expect(sent(packet)).toHaveLength(8 + 40 + 12 + 16 + 6);
    packet.Init(Opcode.rcAcknowledge);
    expect(sent(packet)).toHaveLength(8 + 12 + 4 + 6);
    expect(failure(() => packet.Get('RETH_VA'))).toBe(
      'E_PROPERTY: RETH_VA: this packet has no RETH',
    );
  });

  test('any opcode and payload give the bytes that the packet builder gives', () => {
    const opcode = fc.constantFrom(...Object.values(Opcode));
    fc.assert(
      fc.property(
        opcode,
        fc.boolean(),
        fc.uint8Array({ maxLength: 70 }),
        (opcode, global, payload) => {
          const packet = new IGCIBAPacket(opcode, global);
          packet.SetPayload(payload);
          const grh = global ? {} : undefined;
          expect(bytesOf(packet)).toEqual(buildPacket({ lrh: {}, grh, bth: { opcode }, payload }));
        },
      ),
    );
  });

  test.for([
    ['PACKET_IBA', data, 2],
    ['PACKET_RAW', () => set(new IGCRawPacket(), { IGP_PayloadSize: 8 }), 0],
    ['PACKET_RAWIP', () => new IGCRawIPPacket(), 1],
    ['PACKET_MAD', () => new IGCMADPacket(), 2],
    ['PACKET_SMP', () => new IGCSMPPacket(), 2],
  ])('a %s arrives as its own class', ([type, make, lnh]) => {
    const { a, b, wire } = pair();
    send(a, make());
    const arrived = b.PacketReceive();
    expect([arrived.GetType(), arrived.constructor]).toEqual([
      PacketType[type],
      make().constructor,
    ]);
    expect(wire[0].bytes[1] & 3).toBe(lnh);
    expect(bytesOf(arrived)).toEqual(wire[0].bytes);
  });

  test('the payload is padded, extended, cut, filled with zeros, or replaced by PRBS', () => {
    const packet = data();
    const onWire = () => parsePacket(sent(packet));
    packet.SetPayload(hex('010203'));
    packet.AppendPayloadBuffer(new IGCBuffer(hex('0405')));
    expect(onWire()).toMatchObject({ payload: hex('0102030405'), bth: { padCount: 3 } });
    packet.Set('IGP_PayloadSize', 2);
    expect(onWire().payload).toEqual(hex('0102'));
    packet.Set('IGP_PayloadSize', 7);
    expect(onWire().payload).toEqual(hex('01020304050000'));
    packet.SetPRBSPayloadSize(6);
    // x^15 + x^14 + 1 from all ones: 14 zeros, a one, 13 zeros, two ones, and so on.
    expect([onWire().payload, packet.GetPayload()]).toEqual(Array(2).fill(hex('0002000c0028')));
    packet.Set('IGP_UsePRBS', 0);
    expect(onWire().payload).toEqual(hex('010203040500'));
  });

  test('a bad CRC is the complement of the right one, and the other stays right', () => {
    const [good, icrc, vcrc] = [{}, { IGP_BadICRC: 1 }, { IGP_BadVCRC: 1 }].map((bad) =>
      Buffer.from(sent(data(bad))),
    );
    expect(icrc.readInt32BE(20)).toBe(~good.readInt32BE(20));
    expect(parsePacket(icrc).vcrc.valid).toBe(true);
    expect(vcrc.readInt16BE(24)).toBe(~good.readInt16BE(24));
    expect(vcrc.subarray(0, 24)).toEqual(good.subarray(0, 24));
    expect(data().GetVCRC()).toBe(parsePacket(good).vcrc.value);
  });

  test('SetPacketLength parts the real length from the shown one', () => {
    const packet = data({ IGP_PayloadSize: 64 });
    packet.SetPacketLength(10, 99);
    const bytes = sent(packet);
    expect([bytes.length, bytes[5]]).toEqual([42, 99]);
    packet.SetPacketLength(30);
    expect(parsePacket(sent(packet))).toMatchObject({
      icrc: { valid: true },
      vcrc: { valid: true },
    });
  });

  test('a length set by hand stays, until Default', () => {
    const packet = data({ LRH_PktLen: 50, IGP_PayloadSize: 8, LRH_SL: 3 });
    expect(sent(packet)[5]).toBe(50);
    packet.Default('LRH_PktLen');
    expect(parsePacket(sent(packet)).lrh).toMatchObject({ packetLength: 8, sl: 3 });
    packet.Default();
    expect(sent(packet)).toEqual(sent(data()));
  });

  test('NewPacket takes packets from a stream that AppendBuffer made', () => {
    const [packets, stream] = [[new IGCSMPPacket(), data({ IGP_PayloadSize: 5 })], new IGCBuffer()];
    for (const packet of packets) packet.AppendBuffer(stream);
    for (const packet of packets) expect(sent(IGCPacket.NewPacket(stream))).toEqual(sent(packet));
    expect(stream.Size()).toBe(0);
  });

  test('any bytes at all go out as they are, and can be printed at the far end', () => {
    const { a, b, wire } = pair();
    b.Set('BADPacketDiscard', 0);
    fc.assert(
      fc.property(fc.uint8Array({ minLength: 1, maxLength: 120, size: 'max' }), (bytes) => {
        bytes[0] &= 0x0f;
        send(a, IGCPacket.NewPacket(new IGCBuffer(bytes), bytes.length));
        const arrived = b.PacketReceive();
        expect([wire.at(-1).bytes, bytesOf(arrived)]).toEqual([bytes, bytes]);
        expect(arrived.Print()).toMatch('LRH_DLID');
      }),
    );
  });

  test('a clone, and what was queued, do not change with the original', () => {
    const { a, b, wire } = pair();
    const packet = data({ LRH_SL: 1 });
    const clone = packet.Clone();
    a.PacketSend(packet);
    a.PacketSend(packet);
    packet.Set('LRH_SL', 2);
    send(a, clone, packet);
    expect(wire.map(({ lrh }) => lrh.sl)).toEqual([1, 1, 1, 2]);
    send(b, packet);
    expect(a.PacketReceive().Get('LRH_SL')).toBe(2);
  });

  test("PacketInit gives the port's addresses, which can be overwritten", () => {
    const { a, bench, wire } = facing();
    const packets = [
      new IGCIBAPacket(Opcode.udSendOnly, true),
      new IGCRawIPPacket(),
      new IGCSMPPacket(),
    ];
    for (const packet of packets) a.PacketInit(packet);
    send(a, ...packets, set(packets[0].Clone(), { LRH_SLID: 77 }));
    const gid = (0xfe80n << 112n) | bench.ports[0].guid;
    expect(wire.map(({ lrh }) => lrh.slid)).toEqual([1, 1, 0xffff, 77]);
    expect([wire[0].grh.sgid, wire[1].ipv6.source].map(toBigInt)).toEqual([gid, gid]);
  });

  test('SetRoute writes the path and the hop count', () => {
    const smp = new IGCSMPPacket();
    smp.SetRoute([1, 7, 3]);
    const mad = sent(smp).subarray(28);
    expect([mad.subarray(6, 8), mad.subarray(128, 133)]).toEqual([hex('0103'), hex('0001070300')]);
  });
});

describe('Default goes back to how a packet began', () => {
  const write = () => new IGCIBAPacket(Opcode.rcWriteOnly);

  test.for([
    ['a copy', () => write().Clone()],
    ['one read from bytes', () => IGCPacket.NewPacket(new IGCBuffer(bytesOf(write())))],
  ])('for %s, after another opcode was set', ([, make]) => {
    const packet = set(make(), { BTH_OpCode: Opcode.rcAcknowledge, RETH_VA: 5 });
    packet.Default('RETH_VA');
    expect(packet.Get('RETH_VA')).toBe(0n);
    packet.Default();
    expect(bytesOf(packet)).toEqual(bytesOf(write()));
  });

  test.for([
    [true, 0x81, 0x01],
    [false, 0x01, 0x81],
  ])('for an SMP, after another class was set (directed: %s)', ([directed, first, other]) => {
    const smp = set(new IGCSMPPacket(directed), { MAD_MgmtClass: other });
    smp.Default('MAD_MgmtClass');
    expect(smp.Get('MAD_MgmtClass')).toBe(first);
  });

  test('for one with no Init, which can be printed too', () => {
    const packet = new IGCIBAPacket();
    packet.Default();
    expect(`${packet}`).toBe('IGCIBAPacket, before Init');
  });
});
