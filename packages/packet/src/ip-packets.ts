// Finds the IP packets in an Ethernet frame: the outer one, and one inside a tunnel.
import { Ethernet, EtherType, IpProtocol, Ipv4, Ipv6, Tcp, Udp, Vlan } from './network-headers.js';
import { Geneve, Gre, Ipv6Extension, TunnelType, UdpPort, Vxlan } from './tunnel-headers.js';

export interface IpPacket {
  readonly version: 4 | 6;
  readonly at: number;
  /** Where its length field says that it ends. */
  readonly end: number;
  /** `undefined` in a fragment, or if the TCP or UDP header is cut off. */
  readonly protocol: number | undefined;
  readonly payloadAt: number;
}

export function findIpPackets(frame: Uint8Array): {
  outer?: IpPacket | undefined;
  inner?: IpPacket | undefined;
} {
  const outer = packetAt(frame, TunnelType.ethernet, 0);
  return { outer, inner: outer && tunneled(frame, outer) };
}

function packetAt(frame: Uint8Array, etherType: number, start: number): IpPacket | undefined {
  let [type, at] = [etherType, start];
  if (type === TunnelType.ethernet && at + Ethernet.size <= frame.length) {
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
  const needs = packet.protocol === IpProtocol.tcp ? Tcp.size : Udp.size;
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
    (protocol === IpProtocol.hopByHop || protocol === IpProtocol.destinationOptions) &&
    payloadAt + Ipv6Extension.size <= frame.length
  ) {
    const { nextHeader, length } = Ipv6Extension.decode(frame, payloadAt);
    protocol = nextHeader;
    payloadAt += 8 * (length + 1);
  }
  return { version: 6, at, end, protocol, payloadAt };
}

function tunneled(frame: Uint8Array, { protocol, payloadAt }: IpPacket): IpPacket | undefined {
  if (protocol === IpProtocol.ipv4) return packetAt(frame, EtherType.ipv4, payloadAt);
  if (protocol === IpProtocol.ipv6) return packetAt(frame, EtherType.ipv6, payloadAt);
  if (protocol === IpProtocol.gre) {
    const { hasChecksum, hasKey, hasSequence, protocol: etherType } = Gre.decode(frame, payloadAt);
    // Nothing would put a GRE checksum right after the packet inside had changed.
    if (hasChecksum) return undefined;
    return packetAt(frame, etherType, payloadAt + Gre.size + 4 * (+hasKey + +hasSequence));
  }
  const at = payloadAt + Udp.size;
  if (protocol !== IpProtocol.udp || at + Geneve.size > frame.length) return undefined;
  const port = Udp.get.destinationPort(frame, payloadAt);
  if (port === UdpPort.vxlan) return packetAt(frame, TunnelType.ethernet, at + Vxlan.size);
  if (port !== UdpPort.geneve) return undefined;
  const { optionsLength, protocol: etherType } = Geneve.decode(frame, at);
  return packetAt(frame, etherType, at + Geneve.size + 4 * optionsLength);
}
