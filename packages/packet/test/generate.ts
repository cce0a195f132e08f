// Builders' inputs with random bits in every field that a packet's framing leaves free.
import * as packet from '@ibkit/packet';
import fc from 'fast-check';

const randomBytes = (minLength, maxLength = minLength) =>
  fc.noBias(fc.uint8Array({ minLength, maxLength, size: 'max' }));

/** Any value of the layout, reserved bits included, without the fields named. */
export const header = (layout, ...leftOut) =>
  randomBytes(layout.size).map((bytes) => {
    const value = layout.decode(bytes);
    for (const name of leftOut) delete value[name];
    return value;
  });

export const layoutNamed = (name) => packet.LAYOUTS.find((layout) => layout.name === name);

export const payload = randomBytes(0, 40);
export const lrh = header(packet.Lrh, 'lnh', 'packetLength');
export const grh = header(packet.Grh, 'ipVersion', 'payloadLength', 'nextHeader');
export const ipv6 = header(packet.Ipv6, 'version', 'payloadLength', 'nextHeader');
export const vlan = header(packet.Vlan, 'etherType');
const udp = header(packet.Udp, 'destinationPort', 'length');
const FIXED_IN_IPV4 =
  'version headerLength totalLength moreFragments fragmentOffset protocol checksum';

/** The headers before the BTH, for each way to carry one. */
export const CARRIERS = {
  local: { lrh },
  global: { lrh, grh },
  roceV1: { ethernet: header(packet.Ethernet, 'etherType'), grh },
  roceIpv4: {
    ethernet: header(packet.Ethernet, 'etherType'),
    ipv4: header(packet.Ipv4, ...FIXED_IN_IPV4.split(' ')),
    udp,
  },
  roceIpv6: { ethernet: header(packet.Ethernet, 'etherType'), ipv6, udp },
};

const HAS_PAYLOAD = ['send', 'write', 'readResponse', 'atomicWrite'];

export function input(opcode, carrier) {
  const { headers, operation } = packet.describeOpcode(opcode);
  return fc.record(
    {
      ...carrier,
      bth: header(packet.Bth, 'padCount').map((bth) => ({ ...bth, opcode })),
      ...Object.fromEntries(headers.map((name) => [name, header(layoutNamed(name))])),
      payload: HAS_PAYLOAD.includes(operation) ? payload : fc.constant(new Uint8Array()),
    },
    { noNullPrototype: true },
  );
}

export const OPCODES = Object.values(packet.Opcode);

export const anyInput = (carrier) =>
  fc.constantFrom(...OPCODES).chain((opcode) => input(opcode, carrier));

export const build = (given) => (given.lrh ? packet.buildPacket(given) : packet.buildRoce(given));

/** A frame as a capture on Linux's `any` device has it, written from libpcap's description. */
export function cooked(frame, framing) {
  const [source, etherType] = [frame.subarray(6, 12), frame.subarray(12, 14)];
  const start =
    framing === 'linuxCooked'
      ? [0, 4, 0, 1, 0, 6, ...source, 0xa5, 0x5a, ...etherType]
      : [...etherType, 0, 0, 1, 2, 3, 4, 0, 1, 3, 6, ...source, 0xa5, 0x5a];
  return Uint8Array.of(...start, ...frame.subarray(14));
}
