import type { Input } from '@ibkit/codec';
import { MlnxExtPortInfo, PortInfo } from '@ibkit/mad';
import { ARBITRATION_CAP } from '../link/arbiter.js';
import { SPEEDS, WIDTH_BITS } from '../link/rate.js';
import { enabledRates, supportedRates } from '../link/training.js';
import type { Port } from '../port.js';
import { DATA_VL_CAP, GUID_CAP, MTU_CAP, vlCode } from '../ports/settings.js';
import type { Attribute, AttributeRequest } from './attribute.js';
import { RESPONSE_TIME } from './listeners.js';
import { capabilityMasks } from './local-changes.js';
import { enableRates } from './port-rates.js';
import { setPortInfo } from './set-port-info.js';

/** The top bits of the modifier only say which speeds the asker understands. */
const PORT_NUMBER_BITS = 0x3fffffff;

function subject({ port, modifier }: AttributeRequest): Port | undefined {
  const number = modifier & PORT_NUMBER_BITS;
  return number === 0 && !port.node.relay ? port : port.node.port(number);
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
function describe(port: Port, request: AttributeRequest): Input<typeof PortInfo> {
  const { settings } = port;
  const [supported, enabled] = [supportedRates(port), enabledRates(port)];
  const speedBits = SPEEDS.get(port.rate.speed)!.bits;
  const end = port.endPort === port ? port : undefined;
  const masks = end && capabilityMasks(end);
  return {
    localPortNum: request.port.number,
    portState: port.state,
    portPhysicalState: port.physicalState,
    linkDownDefaultState: settings.linkDownDefaultState,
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
    vlHighLimit: settings.vlHighLimit,
    vlStallCount: settings.vlStallCount,
    hoqLife: settings.hoqLife,
    localPhyErrors: settings.localPhyErrors,
    overrunErrors: settings.overrunErrors,
    partitionEnforcementInbound: settings.partitionEnforcementInbound,
    partitionEnforcementOutbound: settings.partitionEnforcementOutbound,
    filterRawInbound: settings.filterRawInbound,
    filterRawOutbound: settings.filterRawOutbound,
    capabilityMask: masks?.capabilityMask ?? 0,
    capabilityMask2: masks?.capabilityMask2 ?? 0,
    gidPrefix: end?.gidPrefix ?? 0n,
    lid: end?.lid ?? 0,
    lmc: end?.lmc ?? 0,
    masterSmLid: end?.smLid ?? 0,
    masterSmSl: end?.smSl ?? 0,
    guidCap: end ? GUID_CAP : 0,
    mKey: end && request.trusted ? end.settings.mKey : 0n,
    mKeyLeasePeriod: end?.settings.mKeyLeasePeriod ?? 0,
    mKeyProtectBits: end?.settings.mKeyProtectBits ?? 0,
    mKeyViolations: end?.settings.mKeyViolations ?? 0,
    pKeyViolations: end?.settings.pKeyViolations ?? 0,
    qKeyViolations: end?.settings.qKeyViolations ?? 0,
    subnetTimeout: end?.settings.subnetTimeout ?? 0,
    respTimeValue: end ? RESPONSE_TIME : 0,
  };
}

export const mlnxExtPortInfo: Attribute = {
  get(request) {
    const port = subject(request);
    if (!port) return false;
    const info = {
      linkSpeedSupported: supportedRates(port).fdr10,
      linkSpeedEnabled: enabledRates(port).fdr10,
      linkSpeedActive: port.rate.speed === 'FDR10' ? 1 : 0,
    };
    MlnxExtPortInfo.encode(info, request.packet, request.at);
    return true;
  },
  set(request) {
    const port = subject(request);
    const fdr10 = MlnxExtPortInfo.get.linkSpeedEnabled(request.packet, request.at);
    if (!port || fdr10 & ~supportedRates(port).fdr10) return false;
    enableRates(port, { ...enabledRates(port), fdr10 });
    return true;
  },
};
