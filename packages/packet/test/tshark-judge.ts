// Walks tshark's tree, not ours: a field that it shows and no table knows is a disagreement.
import {
  formatGid,
  formatIpv4,
  formatMac,
  parseLinkPacket,
  parsePacket,
  parseRoce,
} from '@ibkit/packet';
import { tsharkTrees } from '#oracle';
import { NOT_HEADER_FIELDS, swapped, THEIR_FIELDS, THEIR_HEADERS } from './tshark-names.ts';

/** tshark guesses at what payloads carry, and gives up on the CRCs after a wrong guess. */
const GUESSES = 'smc smb_direct rpcordma nvme-rdma lnet iser infiniband.eoib infiniband_sdp fcoib';
const OPTIONS = [
  ...GUESSES.split(' ').flatMap((protocol) => ['--disable-protocol', protocol]),
  ...['--disable-heuristic', 'eth_over_ib'],
  // Of a packet's two UDP ports it would go by the lower, even if that is the source port.
  ...['-d', 'udp.port==1-4790,infiniband'],
  ...['-o', 'ip.check_checksum:TRUE'],
];

const HEADER_PROTOCOLS =
  /^(eth|sll|vlan|ieee8021ad|ip|ipv6|udp|infiniband|infiniband_link|fake-field-wrapper)$/;

export const treesOf = (path) => tsharkTrees(path, OPTIONS);

export function parse({ bytes, linkType }) {
  if (linkType === 'infiniband') return parsePacket(bytes);
  return linkType === 'infinibandLink' ? parseLinkPacket(bytes) : parseRoce(bytes, linkType);
}

function agrees(ours, theirs) {
  if (ours instanceof Uint8Array) {
    if (ours.length === 16) return formatGid(ours) === theirs;
    return Buffer.from(ours).toString('hex') === theirs.replaceAll(':', '');
  }
  if (theirs.includes('.')) return formatIpv4(ours) === theirs;
  if (/^(..:){5}..$/.test(theirs)) return formatMac(ours) === theirs;
  if (/^(true|false)$/i.test(theirs)) return Boolean(ours) === /true/i.test(theirs);
  return theirs !== '' && BigInt(ours) === BigInt(theirs);
}

/** The fields that tshark shows as bytes, where we have a number. */
const AS_BYTES = /^infiniband\.(reserved|immdt|ieth)$/;

/** What tshark and our parser say of the same frames. */
export class Comparison {
  /** The first for each of tshark's fields. */
  disagreements = [];
  #faulty = new Set();
  /** How often each field agreed, by `layout tshark.name`. */
  agreed = new Map();

  add(label, tree, packet) {
    for (const [i, shown] of tree.entries()) {
      const { name, protocol, value, offset } = shown;
      if (!HEADER_PROTOCOLS.test(protocol) || NOT_HEADER_FIELDS.has(name)) continue;
      const isRemark = tree[i - 1]?.name === '_ws.expert' && value === '';
      if (isRemark) continue;
      const fault = this.#check(shown, packet);
      if (!fault || this.#faulty.has(name)) continue;
      this.#faulty.add(name);
      this.disagreements.push(`${label}: ${name} at ${offset} is ${value}, ${fault}`);
    }
  }

  #check({ name, value, offset, size }, packet) {
    const crc = { 'infiniband.invariant.crc': 'icrc', 'infiniband.variant.crc': 'vcrc' }[name];
    if (crc) return this.#match(`${crc} ${name}`, swapped(packet[crc]?.value ?? 0, size), value);

    if (name === 'data.data') {
      const ours = [packet.payloadOffset, packet.payload.length + (packet.bth?.padCount ?? 0)];
      // Its payload includes the padding.
      const same = ours[0] === offset && ours[1] === size;
      return same
        ? this.#match('payload data.data', size, `${size}`)
        : `${size} bytes, not ${ours[1]} at ${ours[0]}`;
    }

    const layer = packet.layers.find(
      (it) => it.offset <= offset && offset < it.offset + it.layout.size,
    );
    if (!layer) {
      // What a payload carries, a MAD or IP over InfiniBand, is not ours to read.
      const isPayload = offset >= packet.payloadOffset && !isTransportField(name);
      return isPayload ? undefined : 'where we have no header';
    }
    const { layout } = layer;
    if (name in THEIR_HEADERS) {
      const same = THEIR_HEADERS[name].includes(layout) && offset === layer.offset;
      return same && size === layout.size ? undefined : `where we have ${layer.name}`;
    }
    const field = THEIR_FIELDS.get(layout)?.[name];
    if (!field) return `which is no field of our ${layer.name}`;
    // ImmDt and IETH have a title of the same name as their field, with no value.
    if (value === '' && AS_BYTES.test(name)) return undefined;
    const header = packet[layer.name];
    // Reserved bits that are zero are absent.
    const ours =
      typeof field === 'string' ? (header[field] ?? 0) : field(header, offset - layer.offset);
    const theirs = AS_BYTES.test(name) ? `0x${value.replaceAll(':', '')}` : value;
    return this.#match(`${layout.name} ${name}`, ours, theirs);
  }

  #match(key, ours, theirs) {
    if (!agrees(ours, theirs)) return `but we read ${ours}`;
    this.agreed.set(key, (this.agreed.get(key) ?? 0) + 1);
  }
}

const isTransportField = (name) => /^infiniband\.(lrh|rwh|grh|bth|[a-z]*eth|immdt)\b/.test(name);
