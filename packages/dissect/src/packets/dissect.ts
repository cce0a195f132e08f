import type { LinkType } from '@ibkit/capture';
import { type ParsedMad, parseMad } from '@ibkit/mad';
import {
  type CheckedCrc,
  type Layer,
  type Packet,
  type PacketProblem,
  parseLinkPacket,
  parsePacket,
  parseRoce,
} from '@ibkit/packet';

/** A packet taken apart, as far as its bytes allow. */
export interface Dissection {
  /** The whole packet. */
  readonly bytes: Uint8Array;
  /** Its headers, then those of any MAD in it, with offsets into `bytes`. */
  readonly layers: readonly Layer[];
  /** The values of its headers and CRCs. */
  readonly packet: Packet;
  /** If it is to or from QP 0 or 1. */
  readonly mad?: ParsedMad | undefined;
  /** The first thing wrong with the packet or its MAD, CRCs aside. */
  readonly problem?: PacketProblem | undefined;
}

/** QPs 0 and 1 send and receive nothing but MADs. */
const LAST_MANAGEMENT_QP = 1;
export const CRCS = ['icrc', 'vcrc', 'lpcrc'] as const;

/** Never throws. `undefined` for an Ethernet or cooked frame that is not RoCE. */
export function dissect(bytes: Uint8Array, linkType: LinkType): Dissection | undefined {
  const packet = parse(bytes, linkType);
  if (!packet) return undefined;
  if (!holdsMad(packet)) return { bytes, layers: packet.layers, packet, problem: packet.problem };

  const at = packet.payloadOffset!;
  const mad = parseMad(packet.payload!);
  const madLayers = mad.layers.map(({ name, layout, offset }) => ({
    name,
    layout,
    offset: at + offset,
  }));
  const problem =
    packet.problem ?? (mad.problem && { ...mad.problem, offset: at + mad.problem.offset });
  return { bytes, layers: [...packet.layers, ...madLayers], packet, mad, problem };
}

/** The CRCs that a packet has, in wire order. */
export function crcsOf(packet: Packet): [name: (typeof CRCS)[number], crc: CheckedCrc][] {
  return CRCS.filter((name) => packet[name]).map((name) => [name, packet[name]!]);
}

function parse(bytes: Uint8Array, linkType: LinkType): Packet | undefined {
  if (linkType === 'infiniband') return parsePacket(bytes);
  return linkType === 'infinibandLink' ? parseLinkPacket(bytes) : parseRoce(bytes, linkType);
}

function holdsMad({ bth, deth, rdeth, payload }: Packet): boolean {
  if (!bth || !deth || rdeth || !payload) return false;
  return Math.min(bth.destQp, deth.srcQp) <= LAST_MANAGEMENT_QP;
}
