// The headers of the tunnels in which mirrors and overlay networks carry RoCE.
import { flag, reserved, struct, uint } from '@ibkit/codec';
import { EtherType, etherType } from './network-headers.js';

/** What GRE and Geneve can carry, besides what an Ethernet header can. */
export const TunnelType = { ethernet: 0x6558, erspan: 0x88be, erspan3: 0x22eb } as const;

/** The UDP destination ports of tunnels. */
export const UdpPort = {
  gre: 4754,
  vxlan: 4789,
  vxlanGpe: 4790,
  geneve: 6081,
  mpls: 6635,
  linuxVxlan: 8472,
} as const;

const protocol = uint(16, { hex: true, names: { ...EtherType, ...TunnelType } });

/** GRE header, without its optional words. */
export const Gre = struct({
  name: 'gre',
  size: 4,
  doc: 'Generic routing encapsulation header (RFC 2784, RFC 2890)',
  fields: {
    hasChecksum: flag(),
    hasRouting: flag(),
    hasKey: flag(),
    hasSequence: flag(),
    reserved4: reserved(9),
    version: uint(3),
    protocol,
  },
});

const mirrored = { version: uint(4), vlan: uint(12), classOfService: uint(3) };
const session = {
  truncated: flag({ doc: 'The mirror kept only the start of the frame' }),
  session: uint(10),
};

/** ERSPAN type II header. Type I has none. */
export const Erspan2 = struct({
  name: 'erspan2',
  size: 8,
  doc: 'ERSPAN type II header (draft-foschiano-erspan-03)',
  fields: {
    ...mirrored,
    encapsulation: uint(2),
    ...session,
    reserved32: reserved(12),
    index: uint(20, { doc: 'Names the mirrored port' }),
  },
});

/** ERSPAN type III header, without the platform's subheader. */
export const Erspan3 = struct({
  name: 'erspan3',
  size: 12,
  doc: 'ERSPAN type III header (draft-foschiano-erspan-03)',
  fields: {
    ...mirrored,
    integrity: uint(2, { names: { good: 0, short: 1, oversized: 2, bad: 3 } }),
    ...session,
    timestamp: uint(32),
    securityGroup: uint(16),
    isProtocolFrame: flag(),
    frameType: uint(5, { names: { ethernet: 0, ip: 2 } }),
    hardwareId: uint(6),
    isEgress: flag(),
    granularity: uint(2),
    hasSubheader: flag(),
  },
});

/** VXLAN header. */
export const Vxlan = struct({
  name: 'vxlan',
  size: 8,
  doc: 'VXLAN header (RFC 7348), or that of its generic protocol extension',
  fields: {
    flags: uint(8, { hex: true }),
    reserved8: reserved(16),
    nextProtocol: uint(8, { doc: 'Only in the generic protocol extension' }),
    vni: uint(24, { doc: 'Virtual network identifier' }),
    reserved56: reserved(8),
  },
});

/** Geneve header, without options. */
export const Geneve = struct({
  name: 'geneve',
  size: 8,
  doc: 'Geneve header (RFC 8926)',
  fields: {
    version: uint(2),
    optionsLength: uint(6, { doc: 'In 4-byte words' }),
    isControl: flag(),
    hasCriticalOptions: flag(),
    reserved10: reserved(6),
    protocol,
    vni: uint(24, { doc: 'Virtual network identifier' }),
    reserved56: reserved(8),
  },
});

/** One entry of an MPLS label stack. */
export const Mpls = struct({
  name: 'mpls',
  size: 4,
  doc: 'MPLS label stack entry (RFC 3032)',
  fields: {
    label: uint(20),
    trafficClass: uint(3),
    isBottom: flag({ doc: 'No label follows' }),
    timeToLive: uint(8),
  },
});

/** Cisco's VN-Tag. The header before it has the tag's own EtherType. */
export const VnTag = struct({
  name: 'vnTag',
  size: 6,
  doc: "Tag of Cisco's fabric extenders, with the EtherType that follows it",
  fields: {
    isFromBridge: flag(),
    isPointer: flag({ doc: 'The destination names a list of interfaces' }),
    destination: uint(14, { doc: 'Virtual interface' }),
    isLooped: flag(),
    reserved17: reserved(1),
    version: uint(2),
    source: uint(12, { doc: 'Virtual interface' }),
    etherType,
  },
});

/** The start of any IPv6 extension header but that of a fragment. */
export const Ipv6Extension = struct({
  name: 'ipv6Extension',
  size: 2,
  fields: { nextHeader: uint(8), length: uint(8, { doc: 'In 8-byte units, less the first' }) },
});

/** IPv6 fragment header. */
export const Ipv6Fragment = struct({
  name: 'ipv6Fragment',
  size: 8,
  fields: {
    nextHeader: uint(8),
    reserved8: reserved(8),
    fragmentOffset: uint(13),
    reserved29: reserved(2),
    moreFragments: flag(),
    identification: uint(32),
  },
});
