import { bytes, flag, reserved, struct, uint } from '@ibkit/codec';
import { gid, lidKind } from './addresses.js';
import { etherType } from './network-headers.js';
import { DcOpcode, Opcode } from './opcode-numbers.js';
import { describeDcSyndrome, describeSyndrome } from './syndromes.js';

/** The values of `lrh.lnh`: what follows the LRH. */
export const LinkNextHeader = { raw: 0, ipv6: 1, local: 2, global: 3 } as const;

/** Local route header: the first 8 bytes of every data packet. */
export const Lrh = struct({
  name: 'lrh',
  size: 8,
  doc: 'Local route header (IBA 7.7)',
  fields: {
    vl: uint(4, { doc: 'Virtual lane' }),
    linkVersion: uint(4),
    sl: uint(4, { doc: 'Service level' }),
    reserved12: reserved(2),
    lnh: uint(2, { names: LinkNextHeader, doc: 'Link next header' }),
    dlid: uint(16, { format: lidKind, doc: 'Destination LID' }),
    reserved32: reserved(5),
    packetLength: uint(11, { doc: 'In 4-byte words, from the LRH through the ICRC' }),
    slid: uint(16, { format: lidKind, doc: 'Source LID' }),
  },
});

/** Raw header, which follows the LRH of a packet that has no transport headers. */
export const Rwh = struct({
  name: 'rwh',
  size: 4,
  doc: 'Raw header (IBA 5.3)',
  fields: { reserved0: reserved(16), etherType },
});

/** The value of `grh.nextHeader` before a BTH. */
export const NEXT_HEADER_IS_BTH = 0x1b;

/** Global route header. */
export const Grh = struct({
  name: 'grh',
  size: 40,
  doc: 'Global route header (IBA 8.3)',
  fields: {
    ipVersion: uint(4),
    trafficClass: uint(8),
    flowLabel: uint(20),
    payloadLength: uint(16, { doc: 'In bytes, from after the GRH through the ICRC' }),
    nextHeader: uint(8, { hex: true }),
    hopLimit: uint(8),
    sgid: gid({ doc: 'Source GID' }),
    dgid: gid({ doc: 'Destination GID' }),
  },
});

const afterOpcode = {
  solicited: flag({ doc: 'Asks the responder for a completion event' }),
  migReq: flag({ doc: 'Migration state' }),
  padCount: uint(2, { doc: 'Bytes added to the payload to fill a word' }),
  transportVersion: uint(4),
  pKey: uint(16, { hex: true, doc: 'Partition key' }),
  fecn: flag({ doc: 'Forward congestion notice' }),
  becn: flag({ doc: 'Backward congestion notice' }),
  reserved34: reserved(6),
  destQp: uint(24, { hex: true, doc: 'Destination queue pair' }),
  ackRequest: flag(),
  reserved65: reserved(7),
  psn: uint(24, { doc: 'Packet sequence number' }),
};

function bthNaming(names: Readonly<Record<string, number>>) {
  return struct({
    name: 'bth',
    size: 12,
    doc: 'Base transport header (IBA 9.2)',
    fields: { opcode: uint(8, { names }), ...afterOpcode },
  });
}

/** Base transport header. */
export const Bth = bthNaming(Opcode);

/** The BTH with the names that its opcodes have where they are not RD's. */
export const OTHER_BTHS = { dc: bthNaming(DcOpcode), dcOrRd: bthNaming({}) };

/** The bytes that follow the BTH of every Dynamically Connected (DC) packet. */
export const Dceth = struct({
  name: 'dceth',
  size: 20,
  doc: "Header of Mellanox's Dynamically Connected transport; its fields are not published",
  fields: { data: bytes(20) },
});

/** The bytes that follow the `Dceth` of a DC Connect. */
export const Dcceth = struct({
  name: 'dcceth',
  size: 16,
  doc: 'Header of a DC Connect; its fields are not published',
  fields: { data: bytes(16) },
});

/** Reliable datagram extended transport header. */
export const Rdeth = struct({
  name: 'rdeth',
  size: 4,
  doc: 'Reliable datagram extended transport header (IBA 9.3.1)',
  fields: {
    reserved0: reserved(8),
    eeContext: uint(24, { hex: true, doc: 'End-to-end context' }),
  },
});

/** Datagram extended transport header. */
export const Deth = struct({
  name: 'deth',
  size: 8,
  doc: 'Datagram extended transport header (IBA 9.3.2)',
  fields: {
    qKey: uint(32, { hex: true, doc: 'Queue key' }),
    reserved32: reserved(8),
    srcQp: uint(24, { hex: true, doc: 'Source queue pair' }),
  },
});

/** XRC extended transport header. */
export const Xrceth = struct({
  name: 'xrceth',
  size: 4,
  doc: 'XRC extended transport header (IBA annex A14)',
  fields: {
    reserved0: reserved(8),
    xrcSrq: uint(24, { hex: true, doc: 'Shared receive queue at the responder' }),
  },
});

/** Flush extended transport header. */
export const Feth = struct({
  name: 'feth',
  size: 4,
  doc: 'Flush extended transport header (IBA 1.5, annex A19)',
  fields: {
    reserved0: reserved(26),
    selectivity: uint(2, { names: { range: 0, wholeRegion: 1 } }),
    placementType: uint(4, { names: { globalVisibility: 1, persistence: 2, both: 3 } }),
  },
});

/** RDMA extended transport header. */
export const Reth = struct({
  name: 'reth',
  size: 16,
  doc: 'RDMA extended transport header (IBA 9.3.3)',
  fields: {
    virtualAddress: uint(64),
    rKey: uint(32, { hex: true, doc: 'Remote key' }),
    dmaLength: uint(32, { doc: 'Bytes in the whole message' }),
  },
});

/** Atomic extended transport header. */
export const AtomicEth = struct({
  name: 'atomicEth',
  size: 28,
  doc: 'Atomic extended transport header (IBA 9.3.4)',
  fields: {
    virtualAddress: uint(64),
    rKey: uint(32, { hex: true, doc: 'Remote key' }),
    swapOrAdd: uint(64, { doc: 'What to store, or to add' }),
    compare: uint(64),
  },
});

function aethDescribing(describe: typeof describeSyndrome) {
  return struct({
    name: 'aeth',
    size: 4,
    doc: 'ACK extended transport header (IBA 9.3.5)',
    fields: {
      syndrome: uint(8, { hex: true, format: (syndrome: number) => describe(syndrome).text }),
      msn: uint(24, { doc: 'Messages that the responder has completed' }),
    },
  });
}

/** ACK extended transport header. */
export const Aeth = aethDescribing(describeSyndrome);

/** The AETH with the words that its syndromes have in DC. */
export const DcAeth = aethDescribing(describeDcSyndrome);

/** Atomic ACK extended transport header. */
export const AtomicAckEth = struct({
  name: 'atomicAckEth',
  size: 8,
  doc: 'Atomic ACK extended transport header (IBA 9.3.5.3)',
  fields: { originalData: uint(64, { doc: 'What the memory held before' }) },
});

/** Immediate data. */
export const ImmDt = struct({
  name: 'immDt',
  size: 4,
  doc: 'Immediate data extended transport header (IBA 9.3.6)',
  fields: { data: uint(32, { hex: true, doc: "Goes into the receiver's completion" }) },
});

/** Invalidate extended transport header. */
export const Ieth = struct({
  name: 'ieth',
  size: 4,
  doc: 'Invalidate extended transport header (IBA 9.3.7)',
  fields: { rKey: uint(32, { hex: true, doc: 'Remote key to invalidate' }) },
});

/** The reserved bytes that follow the BTH of a RoCE v2 congestion notification packet. */
export const Cnp = struct({
  name: 'cnp',
  size: 16,
  doc: 'Body of a RoCE v2 congestion notification packet (IBA annex A17.9.3)',
  fields: { reserved0: reserved(128) },
});

/** The headers that can follow the BTH, in their order on the wire. */
export const EXTENDED_LAYOUTS = {
  dceth: Dceth,
  dcceth: Dcceth,
  rdeth: Rdeth,
  deth: Deth,
  xrceth: Xrceth,
  feth: Feth,
  reth: Reth,
  atomicEth: AtomicEth,
  aeth: Aeth,
  atomicAckEth: AtomicAckEth,
  immDt: ImmDt,
  ieth: Ieth,
  cnp: Cnp,
} as const;

/** The name of a header that can follow the BTH. */
export type ExtendedHeader =
  | 'dceth'
  | 'dcceth'
  | 'rdeth'
  | 'deth'
  | 'xrceth'
  | 'feth'
  | 'reth'
  | 'atomicEth'
  | 'aeth'
  | 'atomicAckEth'
  | 'immDt'
  | 'ieth'
  | 'cnp';
