// Finds the IP packets in an Ethernet frame: the outer one, and one inside a tunnel.
import { flag, reserved, struct, uint } from '@ibkit/codec';
import { Ethernet, EtherType, Ipv4, Ipv6, Udp, Vlan } from '@ibkit/packet';

export const Tcp = struct({
  name: 'tcp',
  size: 20,
  doc: 'TCP header, without options (RFC 9293)',
  fields: {
    sourcePort: uint(16),
    destinationPort: uint(16),
    sequence: uint(32),
    acknowledgment: uint(32),
    headerLength: uint(4, { doc: 'In 4-byte words, options included' }),
    reserved100: reserved(4),
    cwr: flag(),
    ece: flag(),
    urg: flag(),
    ack: flag(),
    psh: flag(),
    rst: flag(),
    syn: flag(),
    fin: flag(),
    window: uint(16),
    checksum: uint(16),
    urgentPointer: uint(16),
  },
});

const Gre = struct({
  name: 'gre',
  size: 4,
  doc: 'GRE header, without its optional words (RFC 2890)',
  fields: {
    hasChecksum: flag(),
    reserved1: reserved(1),
    hasKey: flag(),
    hasSequence: flag(),
    reserved4: reserved(12),
    etherType: uint(16),
  },
});

const Geneve = struct({
  name: 'geneve',
  size: 8,
  doc: 'Geneve header, without options (RFC 8926)',
  fields: {
    version: uint(2),
    optionsLength: uint(6, { doc: 'In 4-byte words' }),
    flags: uint(8),
    etherType: uint(16),
    network: uint(32),
  },
});

const Ipv6Options = struct({
  name: 'ipv6Options',
  size: 2,
  doc: 'The start of an IPv6 hop-by-hop or destination options header (RFC 8200)',
  fields: { nextHeader: uint(8), length: uint(8, { doc: 'In 8-byte units, after the first' }) },
});

export const Protocol = {
  hopByHop: 0,
  ipv4: 4,
  tcp: 6,
  udp: 17,
  ipv6: 41,
  gre: 47,
  destinationOptions: 60,
} as const;

const VXLAN = { port: 4789, size: 8 };
const GENEVE_PORT = 6081;
/** The EtherType of an Ethernet frame inside a tunnel. */
const BRIDGED = 0x6558;

export interface IpPacket {
  readonly version: 4 | 6;
  readonly at: number;
  /** Where its length field says that it ends. */
  readonly end: number;
  /** `undefined` in a fragment, or if the TCP or UDP header is cut off. */
  readonly protocol: number | undefined;
  readonly payloadAt: number;
}

export function findPackets(frame: Uint8Array): {
  outer?: IpPacket | undefined;
  inner?: IpPacket | undefined;
} {
  const outer = packetAt(frame, BRIDGED, 0);
  return { outer, inner: outer && tunneled(frame, outer) };
}

function packetAt(frame: Uint8Array, etherType: number, start: number): IpPacket | undefined {
  let [type, at] = [etherType, start];
  if (type === BRIDGED && at + Ethernet.size <= frame.length) {
    type = Ethernet.get.etherType(frame, at);
    at += Ethernet.size;
  }
  while (
    (type === EtherType.vlan || type === EtherType.serviceVlan) &&
    at + Vlan.size <= frame.length
  ) {
    type = Vlan.get.etherType(frame, at);
    at += Vlan.size;
  }
  let packet: IpPacket | undefined;
  if (type === EtherType.ipv4 && at + Ipv4.size <= frame.length) packet = ipv4At(frame, at);
  if (type === EtherType.ipv6 && at + Ipv6.size <= frame.length) packet = ipv6At(frame, at);
  if (!packet || packet.payloadAt > frame.length) return undefined;
  const needs = packet.protocol === Protocol.tcp ? Tcp.size : Udp.size;
  return packet.payloadAt + needs <= frame.length ? packet : { ...packet, protocol: undefined };
}

function ipv4At(frame: Uint8Array, at: number): IpPacket | undefined {
  const header = Ipv4.decode(frame, at);
  const size = header.headerLength * 4;
  if (header.version !== 4 || size < Ipv4.size) return undefined;
  const protocol = header.moreFragments || header.fragmentOffset > 0 ? undefined : header.protocol;
  return { version: 4, at, end: at + header.totalLength, protocol, payloadAt: at + size };
}

function ipv6At(frame: Uint8Array, at: number): IpPacket {
  const end = at + Ipv6.size + Ipv6.get.payloadLength(frame, at);
  let [protocol, payloadAt] = [Ipv6.get.nextHeader(frame, at), at + Ipv6.size];
  while (
    (protocol === Protocol.hopByHop || protocol === Protocol.destinationOptions) &&
    payloadAt + Ipv6Options.size <= frame.length
  ) {
    const { nextHeader, length } = Ipv6Options.decode(frame, payloadAt);
    protocol = nextHeader;
    payloadAt += 8 * (length + 1);
  }
  return { version: 6, at, end, protocol, payloadAt };
}

function tunneled(frame: Uint8Array, { protocol, payloadAt }: IpPacket): IpPacket | undefined {
  if (protocol === Protocol.ipv4) return packetAt(frame, EtherType.ipv4, payloadAt);
  if (protocol === Protocol.ipv6) return packetAt(frame, EtherType.ipv6, payloadAt);
  if (protocol === Protocol.gre) {
    const { hasChecksum, hasKey, hasSequence, etherType } = Gre.decode(frame, payloadAt);
    // Nothing would put a GRE checksum right after the packet inside had changed.
    if (hasChecksum) return undefined;
    return packetAt(frame, etherType, payloadAt + Gre.size + 4 * (+hasKey + +hasSequence));
  }
  const at = payloadAt + Udp.size;
  if (protocol !== Protocol.udp || at + Geneve.size > frame.length) return undefined;
  const port = Udp.get.destinationPort(frame, payloadAt);
  if (port === VXLAN.port) return packetAt(frame, BRIDGED, at + VXLAN.size);
  if (port !== GENEVE_PORT) return undefined;
  const { optionsLength, etherType } = Geneve.decode(frame, at);
  return packetAt(frame, etherType, at + Geneve.size + 4 * optionsLength);
}
