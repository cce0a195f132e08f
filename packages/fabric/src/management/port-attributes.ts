import type { Input } from '@ibkit/codec';
import { MlnxExtPortInfo, PortInfo } from '@ibkit/mad';
import { ARBITRATION_CAP, DATA_VL_CAP, MTU_CAP } from '../link/settings.js';
import { enabledRates, supportedRates } from '../link/training.js';
import { SPEEDS, WIDTH_BITS } from '../topology/rate.js';
import type { Attribute, AttributeRequest } from './attribute.js';
import { RESPONSE_TIME } from './listeners.js';
import { capabilityMasks } from './local-changes.js';
import type { ManagedPort } from './managed.js';
import { enableRates } from './port-rates.js';
import { setPortInfo } from './set-port-info.js';
import { GUID_CAP, vlCode } from './settings.js';

/** The top bits of the modifier only say which speeds the asker understands. */
const PORT_NUMBER_BITS = 0x3fffffff;

function subject({ port, modifier }: AttributeRequest): ManagedPort | undefined {
  const number = modifier & PORT_NUMBER_BITS;
  return number === 0 && !port.node.tables ? port : port.node.port(number);
}

export const portInfo: Attribute = {
  get(request) {
    const port = subject(request);
    if (port) PortInfo.encode(describe(port, request), request.packet, request.at);
    return port !== undefined;
  },
  set(request) {
    const port = subject(request);
    return (
      port !== undefined &&
      setPortInfo(port, PortInfo.decode(request.packet, request.at), request.port)
    );
  },
};

/** One literal, so that the encoder sees one shape. A switch's external ports have no address. */
function describe(port: ManagedPort, request: AttributeRequest): Input<typeof PortInfo> {
  const { links, row } = port;
  const [link, rules] = [links.settings.of(row), port.rules.of(row)];
  const [supported, enabled] = [supportedRates(links, row), enabledRates(links, row)];
  const speedBits = SPEEDS.get(port.rate.speed)!.bits;
  const end = port.endPort === port ? port : undefined;
  const masks = end && capabilityMasks(end);
  const own = end?.settings;
  return {
    localPortNum: request.port.number,
    portState: port.state,
    portPhysicalState: port.physicalState,
    linkDownDefaultState: link.linkDownDefaultState,
    linkWidthActive: WIDTH_BITS.get(port.rate.width)!,
    linkWidthSupported: supported.width,
    linkWidthEnabled: enabled.width,
    linkSpeedActive: speedBits[0],
    linkSpeedSupported: supported.speed,
    linkSpeedEnabled: enabled.speed,
    linkSpeedExtActive: speedBits[1],
    linkSpeedExtSupported: supported.extended,
    linkSpeedExtEnabled: enabled.extended,
    linkSpeedExtActive2: speedBits[2],
    linkSpeedExtSupported2: supported.extended2,
    linkSpeedExtEnabled2: enabled.extended2,
    neighborMtu: port.mtuCode,
    mtuCap: MTU_CAP,
    vlCap: vlCode(DATA_VL_CAP),
    operationalVls: vlCode(port.dataVls),
    vlArbitrationHighCap: ARBITRATION_CAP,
    vlArbitrationLowCap: ARBITRATION_CAP,
    vlHighLimit: link.vlHighLimit,
    vlStallCount: link.vlStallCount,
    hoqLife: link.hoqLife,
    localPhyErrors: link.localPhyErrors,
    overrunErrors: link.overrunErrors,
    partitionEnforcementInbound: rules.partitionEnforcementInbound,
    partitionEnforcementOutbound: rules.partitionEnforcementOutbound,
    filterRawInbound: rules.filterRawInbound,
    filterRawOutbound: rules.filterRawOutbound,
    capabilityMask: masks?.capabilityMask ?? 0,
    capabilityMask2: masks?.capabilityMask2 ?? 0,
    gidPrefix: own?.gidPrefix ?? 0n,
    lid: end?.lid ?? 0,
    lmc: end?.lmc ?? 0,
    masterSmLid: own?.smLid ?? 0,
    masterSmSl: own?.smSl ?? 0,
    guidCap: end ? GUID_CAP : 0,
    mKey: own && request.trusted ? own.mKey : 0n,
    mKeyLeasePeriod: own?.mKeyLeasePeriod ?? 0,
    mKeyProtectBits: own?.mKeyProtectBits ?? 0,
    mKeyViolations: own?.mKeyViolations ?? 0,
    pKeyViolations: own?.pKeyViolations ?? 0,
    qKeyViolations: own?.qKeyViolations ?? 0,
    subnetTimeout: own?.subnetTimeout ?? 0,
    respTimeValue: end ? RESPONSE_TIME : 0,
  };
}

export const mlnxExtPortInfo: Attribute = {
  get(request) {
    const port = subject(request);
    if (!port) return false;
    const info = {
      linkSpeedSupported: supportedRates(port.links, port.row).fdr10,
      linkSpeedEnabled: enabledRates(port.links, port.row).fdr10,
      linkSpeedActive: port.rate.speed === 'FDR10' ? 1 : 0,
    };
    MlnxExtPortInfo.encode(info, request.packet, request.at);
    return true;
  },
  set(request) {
    const port = subject(request);
    const fdr10 = MlnxExtPortInfo.get.linkSpeedEnabled(request.packet, request.at);
    if (!port || fdr10 & ~supportedRates(port.links, port.row).fdr10) return false;
    enableRates(port, { ...enabledRates(port.links, port.row), fdr10 });
    return true;
  },
};
