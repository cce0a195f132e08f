// Which of tshark's fields is which of ours, header by header.
import * as packet from '@ibkit/packet';

/** Each word is `theirs:ours`, or one name where both spell it alike but for case. */
function names(layout, prefix, list, others = {}) {
  const pairs = list.split(/\s+/).map((word) => {
    const [theirs, ours = theirs] = word.split(':');
    return [`${prefix}.${theirs.toLowerCase()}`, ours];
  });
  return [layout, { ...Object.fromEntries(pairs), ...others }];
}

const macBit = (field, bit) => (ethernet) => (ethernet[field] >> bit) & 1n;
const syndromeCode = ({ syndrome }) => syndrome & 0x1f;
const TAG = 'priority dei:dropEligible id etype:etherType';
const COOKED = 'pkttype:packetType hatype:hardwareType halen:addressLength etype:etherType';
const COOKED_ADDRESS = {
  'sll.src.eth': ({ address }) => address.subarray(0, 6),
  'sll.unused': ({ address }) => address.subarray(6),
};

/** A value is the name of our field, or a function of the header where tshark cuts it otherwise. */
export const THEIR_FIELDS = new Map([
  names(
    packet.Lrh,
    'infiniband.lrh',
    'vl lver:linkVersion sl reserved2:reserved12 lnh dlid reserved5:reserved32 pktlen:packetLength slid',
  ),
  names(packet.Rwh, 'infiniband', 'reserved:reserved0 rwh.etype:etherType'),
  names(
    packet.Grh,
    'infiniband.grh',
    'ipver:ipVersion tclass:trafficClass flowLabel paylen:payloadLength nxthdr:nextHeader hoplmt:hopLimit sgid dgid',
  ),
  names(
    packet.Bth,
    'infiniband.bth',
    'opcode se:solicited m:migReq padcnt:padCount tver:transportVersion p_key:pKey destQp a:ackRequest reserved7:reserved65 psn',
    { 'infiniband.reserved': (bth) => (bth.fecn << 7) | (bth.becn << 6) | bth.reserved34 },
  ),
  names(packet.Rdeth, 'infiniband', 'reserved:reserved0 rdeth.eecnxt:eeContext'),
  names(packet.Deth, 'infiniband', 'deth.q_key:qKey reserved:reserved32 deth.srcqp:srcQp'),
  names(packet.Reth, 'infiniband.reth', 'va:virtualAddress r_key:rKey dmalen:dmaLength'),
  names(
    packet.AtomicEth,
    'infiniband',
    'reth.va:virtualAddress reth.r_key:rKey atomiceth.swapdt:swapOrAdd atomiceth.cmpdt:compare',
  ),
  names(packet.Aeth, 'infiniband.aeth', 'syndrome msn', {
    'infiniband.aeth.syndrome.reserved': ({ syndrome }) => syndrome >> 7,
    'infiniband.aeth.syndrome.opcode': ({ syndrome }) => (syndrome >> 5) & 3,
    'infiniband.aeth.syndrome.credit_count': syndromeCode,
    'infiniband.aeth.syndrome.timer': syndromeCode,
    'infiniband.aeth.syndrome.reserved_value': syndromeCode,
    'infiniband.aeth.syndrome.error_code': syndromeCode,
  }),
  names(packet.AtomicAckEth, 'infiniband.atomicacketh', 'origremdt:originalData'),
  names(packet.ImmDt, 'infiniband', 'immdt:data'),
  names(packet.Ieth, 'infiniband', 'ieth:rKey'),
  names(packet.FlowControl, 'infiniband_link', 'fctbs vl fccl', {
    'infiniband_link.op': ({ operand }) => ['normal', 'init'].indexOf(operand),
    'infiniband_link.lpcrc': ({ lpcrc }) => swapped(lpcrc, 2),
  }),
  names(packet.Ethernet, 'eth', 'dst:destination src:source type:etherType', {
    'eth.addr': (ethernet, at) => (at === 0 ? ethernet.destination : ethernet.source),
    'eth.dst.lg': macBit('destination', 41n),
    'eth.dst.ig': macBit('destination', 40n),
    'eth.src.lg': macBit('source', 41n),
    'eth.src.ig': macBit('source', 40n),
  }),
  names(packet.Vlan, 'vlan', TAG, {
    'ieee8021ad.priority': 'priority',
    'ieee8021ad.dei': 'dropEligible',
    'ieee8021ad.id': 'id',
    'ieee8021ah.etype': 'etherType',
  }),
  names(packet.LinuxCooked, 'sll', COOKED, COOKED_ADDRESS),
  names(packet.LinuxCooked2, 'sll', `${COOKED} ifindex:interfaceIndex`, COOKED_ADDRESS),
  names(
    packet.Ipv4,
    'ip',
    `version dsfield.dscp:dscp dsfield.ecn:ecn len:totalLength id:identification flags.rb:reserved48
     flags.df:dontFragment flags.mf:moreFragments frag_offset:fragmentOffset ttl:timeToLive
     proto:protocol checksum src:source dst:destination`,
    {
      'ip.hdr_len': ({ headerLength }) => 4 * headerLength,
      'ip.dsfield': ({ dscp, ecn }) => (dscp << 2) | ecn,
      'ip.flags': (ip) => (ip.reserved48 << 2) | (ip.dontFragment << 1) | ip.moreFragments,
    },
  ),
  names(
    packet.Ipv6,
    'ipv6',
    'version tclass:trafficClass flow:flowLabel plen:payloadLength nxt:nextHeader hlim:hopLimit src:source dst:destination',
    {
      'ipv6.tclass.dscp': ({ trafficClass }) => trafficClass >> 2,
      'ipv6.tclass.ecn': ({ trafficClass }) => trafficClass & 3,
    },
  ),
  names(packet.Udp, 'udp', 'srcport:sourcePort dstport:destinationPort length checksum'),
]);

/** The lines that stand for a whole header. */
export const THEIR_HEADERS = {
  'infiniband.lrh': [packet.Lrh],
  'infiniband.rwh': [packet.Rwh],
  'infiniband.grh': [packet.Grh],
  'infiniband.bth': [packet.Bth],
  'infiniband.rdeth': [packet.Rdeth],
  'infiniband.deth': [packet.Deth],
  'infiniband.reth': [packet.Reth],
  'infiniband.atomiceth': [packet.AtomicEth],
  'infiniband.aeth': [packet.Aeth],
  'infiniband.atomicacketh': [packet.AtomicAckEth],
  eth: [packet.Ethernet],
  vlan: [packet.Vlan],
  ieee8021ad: [packet.Vlan],
  sll: [packet.LinuxCooked, packet.LinuxCooked2],
  ip: [packet.Ipv4],
  ipv6: [packet.Ipv6],
  udp: [packet.Udp],
};

/** Titles, tshark's remarks and bookkeeping, and bytes that it shows without reading them. */
export const NOT_HEADER_FIELDS = new Set([
  '',
  'fake-field-wrapper',
  'data',
  'data.len',
  'infiniband',
  'infiniband_link',
  'infiniband.vendor',
  'ip.checksum.status',
  'ip.checksum_calculated',
  'udp.checksum.status',
  'udp.checksum.zero',
  'udp.stream',
  'udp.time_relative',
  'udp.time_delta',
  'udp.payload',
  '_ws.expert',
  '_ws.expert.severity',
  '_ws.expert.group',
]);

/** CRCs go on the wire with their low byte first, but tshark reads them as big-endian. */
export function swapped(crc, size) {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntLE(crc, 0, size);
  return bytes.readUIntBE(0, size);
}
