import { bytes, flag, reserved, struct, uint } from '@ibkit/codec';
import { Opcode } from './opcode-numbers.js';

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
    dlid: uint(16, { doc: 'Destination LID' }),
    reserved32: reserved(5),
    packetLength: uint(11, { doc: 'In 4-byte words, from the LRH through the ICRC' }),
    slid: uint(16, { doc: 'Source LID' }),
  },
});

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
    sgid: bytes(16, { doc: 'Source GID' }),
    dgid: bytes(16, { doc: 'Destination GID' }),
  },
});

/** Base transport header. */
export const Bth = struct({
  name: 'bth',
  size: 12,
  doc: 'Base transport header (IBA 9.2)',
  fields: {
    opcode: uint(8, { names: Opcode }),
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

/** ACK extended transport header. */
export const Aeth = struct({
  name: 'aeth',
  size: 4,
  doc: 'ACK extended transport header (IBA 9.3.5)',
  fields: {
    syndrome: uint(8, { hex: true, doc: 'ACK, RNR NAK or NAK, with its credits, timer or code' }),
    msn: uint(24, { doc: 'Messages that the responder has completed' }),
  },
});

/** The headers that can follow the BTH, in their order on the wire. */
export const EXTENDED_HEADERS = ['deth', 'reth', 'aeth'] as const;
export const EXTENDED_LAYOUTS = { deth: Deth, reth: Reth, aeth: Aeth } as const;
