import { Icrc, type RoceNetwork, roceIcrc } from './checksums.js';
import { Grh } from './headers.js';
import {
  Ethernet,
  EtherType,
  IP_PROTOCOL_UDP,
  Ipv4,
  Ipv6,
  LinuxCooked,
  LinuxCooked2,
  ROCE_UDP_PORT,
  Udp,
  Vlan,
} from './network-headers.js';
import type { Packet } from './packet.js';
import { PacketReader } from './packet-reader.js';

/** The header with which a captured frame starts. */
export type RoceFraming = 'ethernet' | 'linuxCooked' | 'linuxCooked2';

const FRAMINGS = { ethernet: Ethernet, linuxCooked: LinuxCooked, linuxCooked2: LinuxCooked2 };

const NETWORKS = {
  grh: { layout: Grh, title: 'GRH', lengthAt: Grh.offsetOf('payloadLength') },
  ipv4: { layout: Ipv4, title: 'IPv4 header', lengthAt: Ipv4.offsetOf('totalLength') },
  ipv6: { layout: Ipv6, title: 'IPv6 header', lengthAt: Ipv6.offsetOf('payloadLength') },
};

const UDP_PORTS_SIZE = Udp.offsetOf('length');

/**
 * Reads a RoCE v1 or v2 frame. It gives `undefined` for other traffic, and for a frame that ends
 * before its EtherType or UDP port tells. Bad bytes give a `problem`, never an exception.
 */
export function parseRoce(
  bytes: Uint8Array,
  framing: RoceFraming = 'ethernet',
): Packet | undefined {
  const link = FRAMINGS[framing];
  if (bytes.length < link.size) return undefined;
  let etherType = link.get.etherType(bytes);
  let networkAt = link.size;
  for (; isVlan(etherType) && networkAt + Vlan.size <= bytes.length; networkAt += Vlan.size) {
    etherType = Vlan.get.etherType(bytes, networkAt);
  }
  const network = roceNetwork(bytes, etherType, networkAt);
  if (!network) return undefined;

  const reader = new PacketReader(bytes);
  reader.header(link);
  for (let depth = 0; reader.at < networkAt; depth++) {
    reader.header(Vlan, depth === 0 ? 'vlan' : depth === 1 ? 'innerVlan' : `innerVlan${depth}`);
  }
  readFromNetwork(reader, network);
  return reader.packet;
}

function isVlan(etherType: number): boolean {
  return (
    etherType === EtherType.vlan ||
    etherType === EtherType.serviceVlan ||
    etherType === EtherType.legacyServiceVlan
  );
}

function roceNetwork(bytes: Uint8Array, etherType: number, at: number): RoceNetwork | undefined {
  if (etherType === EtherType.roce) return 'grh';
  if (etherType === EtherType.ipv4 && at + Ipv4.size <= bytes.length) {
    const size = 4 * Ipv4.get.headerLength(bytes, at);
    const startsUdp =
      Ipv4.get.protocol(bytes, at) === IP_PROTOCOL_UDP && Ipv4.get.fragmentOffset(bytes, at) === 0;
    if (startsUdp && size >= Ipv4.size && hasRocePort(bytes, at + size)) return 'ipv4';
  }
  if (etherType === EtherType.ipv6 && hasRocePort(bytes, at + Ipv6.size)) {
    if (Ipv6.get.nextHeader(bytes, at) === IP_PROTOCOL_UDP) return 'ipv6';
  }
  return undefined;
}

function hasRocePort(bytes: Uint8Array, udpAt: number): boolean {
  return (
    udpAt + UDP_PORTS_SIZE <= bytes.length &&
    Udp.get.destinationPort(bytes, udpAt) === ROCE_UDP_PORT
  );
}

function readFromNetwork(reader: PacketReader, network: RoceNetwork): void {
  const { bytes, packet, at: networkAt } = reader;
  const { layout, title, lengthAt } = NETWORKS[network];
  if (!reader.header(layout)) return;
  const { grh, ipv4, ipv6 } = packet;
  const end = ipv4 ? networkAt + ipv4.totalLength : reader.at + (grh ?? ipv6)!.payloadLength;
  if (ipv4) reader.at = networkAt + 4 * ipv4.headerLength;
  const udpAt = reader.at;
  if (!grh && !reader.header(Udp)) return;
  const bthAt = reader.at;
  if (!reader.transportHeaders()) return;
  if (ipv4?.moreFragments) {
    const reason = 'this is the first fragment of an IP datagram, and RoCE allows no fragments';
    reader.fail(networkAt + Ipv4.offsetOf('moreFragments'), reason);
    return;
  }

  const lengthField = { claim: `by the ${title} the frame has`, offset: networkAt + lengthAt };
  if (!reader.payload(end, packet.bth!.padCount + Icrc.size, lengthField)) return;
  const icrcAt = end - Icrc.size;
  const value = Icrc.get.value(bytes, icrcAt);
  packet.icrc = { value, valid: value === roceIcrc(bytes, network, networkAt, bthAt, icrcAt) };
  if (grh) {
    reader.checkGrh(networkAt, end);
  } else if (packet.udp!.length !== end - udpAt) {
    const reason = `the UDP header says ${packet.udp!.length} bytes, but the ${title} leaves ${end - udpAt}`;
    reader.fail(udpAt + Udp.offsetOf('length'), reason);
  }
  reader.checkOpcode();
}
