// Which of tshark's fields is which of ours.
import type { Layout } from '@ibkit/codec';
import * as mad from '@ibkit/mad';
import * as packet from '@ibkit/packet';
import { readCapture } from './captures.ts';
import { tshark } from './tshark.ts';

/** Each word is `ours:theirs`, or our name alone where tshark spells it alike in lower case. */
function names(prefix: string, list: string): [ours: string, theirs: string][] {
  return list
    .trim()
    .split(/\s+/)
    .map((pair) => pair.split(':'))
    .map(([ours, theirs]) => [ours, `infiniband.${prefix}.${theirs ?? ours.toLowerCase()}`]);
}

const NAMES = new Map<Layout, [ours: string, theirs: string][]>([
  [packet.Lrh, names('lrh', 'vl linkVersion:lver sl lnh dlid packetLength:pktlen slid')],
  [
    packet.Grh,
    names(
      'grh',
      'ipVersion:ipver trafficClass:tclass flowLabel payloadLength:paylen nextHeader:nxthdr hopLimit:hoplmt',
    ),
  ],
  [
    packet.Bth,
    names(
      'bth',
      'opcode solicited:se migReq:m padCount:padcnt transportVersion:tver pKey:p_key destQp ackRequest:a psn',
    ),
  ],
  [packet.Deth, names('deth', 'qKey:q_key srcQp')],
  [packet.Reth, names('reth', 'virtualAddress:va rKey:r_key dmaLength:dmalen')],
  [packet.Aeth, names('aeth', 'syndrome msn')],
  [
    mad.MadHeader,
    names(
      'mad',
      'baseVersion mgmtClass classVersion method status classSpecific transactionId attributeId attributeModifier',
    ),
  ],
  [mad.LidRoutedSmp, names('smplid', 'mKey')],
  [
    mad.DirectedSmp,
    names('smpdirected', 'hopPointer hopCount drSlid drDlid initialPath returnPath'),
  ],
  [mad.NodeDescription, names('nodedescription', 'description:nodestring')],
  [
    mad.NodeInfo,
    names(
      'nodeinfo',
      `baseVersion classVersion nodeType numPorts systemImageGuid nodeGuid portGuid partitionCap
       deviceId revision localPortNum vendorId`,
    ),
  ],
  [
    mad.SwitchInfo,
    names(
      'switchinfo',
      `linearFdbCap randomFdbCap multicastFdbCap linearFdbTop defaultPort lifeTimeValue
       defaultMulticastPrimaryPort defaultMulticastNotPrimaryPort portStateChange lidsPerPort
       optimizedSlToVlMappingProgramming partitionEnforcementCap inboundEnforcementCap
       outboundEnforcementCap filterRawInboundCap filterRawOutboundCap enhancedPort0:enhancedportzero`,
    ),
  ],
  [
    mad.PortInfo,
    names(
      'portinfo',
      `mKey:m_key gidPrefix:guid lid masterSmLid capabilityMask diagCode localPortNum lmc
       mKeyLeasePeriod:m_keyleaseperiod linkWidthEnabled linkWidthSupported linkWidthActive
       linkSpeedSupported portState portPhysicalState linkDownDefaultState linkSpeedActive
       mKeyProtectBits:m_keyprotectbits linkSpeedEnabled neighborMtu masterSmSl vlCap initType
       vlHighLimit vlArbitrationHighCap vlArbitrationLowCap initTypeReply mtuCap vlStallCount hoqLife
       operationalVls partitionEnforcementInbound partitionEnforcementOutbound filterRawInbound
       filterRawOutbound mKeyViolations:m_keyviolations pKeyViolations:p_keyviolations
       qKeyViolations:q_keyviolations guidCap clientReregister subnetTimeout respTimeValue
       localPhyErrors overrunErrors maxCreditHint linkRoundTripLatency`,
    ),
  ],
]);

const ATTRIBUTES = new Map<number, Layout>([
  [mad.SmpAttribute.nodeDescription, mad.NodeDescription],
  [mad.SmpAttribute.nodeInfo, mad.NodeInfo],
  [mad.SmpAttribute.switchInfo, mad.SwitchInfo],
  [mad.SmpAttribute.portInfo, mad.PortInfo],
]);

const MALFORMED = '_ws.malformed';

/**
 * Has tshark read a capture, and compares each field above with ours. A packet that tshark calls
 * malformed, or whose payload it takes for another protocol, is a disagreement too.
 */
export async function compareWithTshark(path: string, { anyPayload = false } = {}) {
  const theirNames = [...NAMES.values()].flat().map(([, theirs]) => theirs);
  const frames = await tshark(path, ['frame.protocols', MALFORMED, ...theirNames]);
  const packets = readCapture(path);
  const disagreements: string[] = [];
  if (frames.length !== packets.length) disagreements.push(`tshark has ${frames.length} frames`);
  for (const { index, bytes } of packets) {
    const frame = frames[index - 1];
    const isPlain = /^erf:infiniband(:data)?$/.test(frame['frame.protocols']) && !frame[MALFORMED];
    if (!isPlain && !anyPayload) disagreements.push(`frame ${index}: ${JSON.stringify(frame)}`);
    for (const [name, value] of ourFields(bytes)) {
      if (agrees(value, frame[name] ?? '')) continue;
      disagreements.push(`frame ${index}: ${name} is ${frame[name]}, but we read ${value}`);
    }
  }
  return { frames, packets, disagreements: disagreements.slice(0, 20) };
}

function ourFields(bytes: Uint8Array): Map<string, unknown> {
  const { lrh, grh, bth, deth, reth, aeth, payload } = packet.parsePacket(bytes);
  const layers = new Map<Layout, object | undefined>([
    [packet.Lrh, lrh],
    [packet.Grh, grh],
    [packet.Bth, bth],
    [packet.Deth, deth],
    [packet.Reth, reth],
    [packet.Aeth, aeth],
  ]);
  if (payload && bth?.destQp === 0) {
    const header = mad.MadHeader.decode(payload);
    const Smp = header.mgmtClass === mad.MgmtClass.directedSmp ? mad.DirectedSmp : mad.LidRoutedSmp;
    const Attribute = ATTRIBUTES.get(header.attributeId);
    layers.set(mad.MadHeader, header).set(Smp, Smp.decode(payload));
    if (Attribute) layers.set(Attribute, Attribute.decode(payload, mad.SMP_DATA_OFFSET));
  }
  const fields = new Map();
  for (const [layout, decoded] of layers) {
    for (const [ours, theirs] of decoded ? NAMES.get(layout) : []) {
      const { field } = layout.fields.find(({ name }) => name === ours);
      const value =
        field.kind === 'enum' ? (field.names[decoded[ours]] ?? decoded[ours]) : decoded[ours];
      fields.set(theirs, value);
    }
  }
  return fields;
}

function agrees(value: unknown, text: string): boolean {
  if (typeof value === 'string') return value === text;
  if (value instanceof Uint8Array)
    return Buffer.from(value).toString('hex') === text.replaceAll(':', '');
  if (typeof value === 'boolean' && /^(true|false)$/i.test(text))
    return String(value) === text.toLowerCase();
  return text !== '' && BigInt(value as number) === BigInt(text);
}
