import type { Input } from '@ibkit/codec';
import { MlnxExtPortInfo, PortInfo } from '@ibkit/mad';
import { ARBITRATION_CAP } from '../link/arbiter.js';
import { enabledRates, supportedRates } from '../link/training.js';
import type { Port } from '../port.js';
import { DATA_VL_CAP, GUID_CAP, MTU_CAP, vlCode } from '../ports/settings.js';
import type { Attribute, AttributeRequest } from './attribute.js';
import { RESPONSE_TIME } from './listeners.js';
import { capabilityMasks } from './local-changes.js';
import { describeRates, enableRates } from './port-rates.js';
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

function describe(port: Port, request: AttributeRequest): Input<typeof PortInfo> {
  const { settings } = port;
  const info: Input<typeof PortInfo> = {
    localPortNum: request.port.number,
    portState: port.state,
    portPhysicalState: port.physicalState,
    linkDownDefaultState: settings.linkDownDefaultState,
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
  };
  describeRates(port, info);
  if (port.endPort !== port) return info;
  const masks = capabilityMasks(port);
  info.capabilityMask = masks.capabilityMask;
  info.capabilityMask2 = masks.capabilityMask2;
  info.gidPrefix = port.gidPrefix;
  info.lid = port.lid;
  info.lmc = port.lmc;
  info.masterSmLid = port.smLid;
  info.masterSmSl = port.smSl;
  info.guidCap = GUID_CAP;
  info.mKey = request.trusted ? settings.mKey : 0n;
  info.mKeyLeasePeriod = settings.mKeyLeasePeriod;
  info.mKeyProtectBits = settings.mKeyProtectBits;
  info.mKeyViolations = settings.mKeyViolations;
  info.pKeyViolations = settings.pKeyViolations;
  info.qKeyViolations = settings.qKeyViolations;
  info.subnetTimeout = settings.subnetTimeout;
  info.respTimeValue = RESPONSE_TIME;
  return info;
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
