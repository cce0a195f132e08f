import type { Input, Value } from '@ibkit/codec';
import { MlnxExtPortInfo, PortInfo } from '@ibkit/mad';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import { ARBITRATION_CAP } from '../link/arbiter.js';
import { enabledRates, retrain, supportedRates, train } from '../link/training.js';
import type { Port } from '../port.js';
import {
  DATA_VL_CAP,
  END_PORT_FIELDS,
  FILTER_FIELDS,
  GUID_CAP,
  MTU_CAP,
  PLAIN_FIELDS,
} from '../ports/settings.js';
import type { Attribute, AttributeRequest } from './attribute.js';
import { RESPONSE_TIME } from './listeners.js';
import { capabilityMasks } from './local-changes.js';
import { describeRates, enableRates, wantedRates } from './port-rates.js';

type Wanted = Value<typeof PortInfo>;
type KeptField = keyof (typeof PLAIN_FIELDS & typeof END_PORT_FIELDS & typeof FILTER_FIELDS);

/** The top bits of the modifier only say which speeds the asker understands. */
const PORT_NUMBER_BITS = 0x3fffffff;

const KEPT_BY_END_PORTS = Object.keys({ ...PLAIN_FIELDS, ...END_PORT_FIELDS }) as KeptField[];
const KEPT_BY_EXTERNAL_PORTS = Object.keys({ ...PLAIN_FIELDS, ...FILTER_FIELDS }) as KeptField[];

/** PortInfo codes 1, 2, 4 and 8 data lanes as 1 to 4. */
const vlCode = (dataVls: number): number => Math.log2(dataVls) + 1;

function subject({ port, modifier }: AttributeRequest): Port | undefined {
  const number = modifier & PORT_NUMBER_BITS;
  return number === 0 && !port.node.relay ? port : port.node.port(number);
}

function copyKeptFields(port: Port, from: Pick<Wanted, KeptField>, to: object): void {
  for (const name of port.endPort === port ? KEPT_BY_END_PORTS : KEPT_BY_EXTERNAL_PORTS) {
    (to as Record<string, unknown>)[name] = from[name];
  }
}

export const portInfo: Attribute = {
  get(request) {
    const port = subject(request);
    if (port) PortInfo.encode(describe(port, request), request.packet, request.at);
    return port !== undefined;
  },
  set(request) {
    const port = subject(request);
    const wanted = PortInfo.decode(request.packet, request.at);
    const rates = port && isValid(port, wanted) && wantedRates(port, wanted);
    if (!rates) return false;
    if (port.endPort === port) setAddresses(port, wanted);
    enableRates(port, rates);
    setLink(port, wanted);
    setStates(port, wanted, request);
    return true;
  },
};

function describe(port: Port, request: AttributeRequest): Input<typeof PortInfo> {
  const info: Input<typeof PortInfo> = {
    localPortNum: request.port.number,
    portState: port.state,
    portPhysicalState: port.physicalState,
    linkDownDefaultState: port.settings.linkDownDefaultState,
    neighborMtu: port.mtuCode,
    mtuCap: MTU_CAP,
    vlCap: vlCode(DATA_VL_CAP),
    operationalVls: vlCode(port.dataVls),
    vlArbitrationHighCap: ARBITRATION_CAP,
    vlArbitrationLowCap: ARBITRATION_CAP,
  };
  describeRates(port, info);
  copyKeptFields(port, port.settings, info);
  if (port.endPort !== port) return info;
  if (!request.trusted) info.mKey = 0n;
  return Object.assign(info, capabilityMasks(port), {
    gidPrefix: port.gidPrefix,
    lid: port.lid,
    lmc: port.lmc,
    masterSmLid: port.smLid,
    masterSmSl: port.smSl,
    guidCap: GUID_CAP,
    respTimeValue: RESPONSE_TIME,
  });
}

function isValid(port: Port, wanted: Wanted): boolean {
  const { portState, portPhysicalState, lid, masterSmLid, neighborMtu, operationalVls } = wanted;
  const physicalStates = port.number === 0 ? [] : ['sleep', 'polling', 'disabled'];
  const advances = portState === 'armed' || portState === 'active';
  return (
    (port.endPort !== port || (lid <= MAX_UNICAST_LID && masterSmLid <= MAX_UNICAST_LID)) &&
    neighborMtu <= MTU_CAP &&
    operationalVls <= vlCode(DATA_VL_CAP) &&
    typeof wanted.linkDownDefaultState === 'string' &&
    (advances ? port.canAdvanceTo(portState) : portState === 'noChange' || portState === 'down') &&
    (portPhysicalState === 'noChange' || physicalStates.includes(portPhysicalState as string))
  );
}

function setAddresses(port: Port, wanted: Wanted): void {
  const { device } = port.node;
  const lidChanged = port.lid !== wanted.lid || port.lmc !== wanted.lmc;
  const smChanged = port.smLid !== wanted.masterSmLid || port.smSl !== wanted.masterSmSl;
  const prefixChanged = port.gidPrefix !== wanted.gidPrefix;
  port.gidPrefix = wanted.gidPrefix;
  port.lid = wanted.lid;
  port.lmc = wanted.lmc;
  port.smLid = wanted.masterSmLid;
  port.smSl = wanted.masterSmSl;
  if (lidChanged) device?.portConfigured?.(port, 'lid');
  if (smChanged) device?.portConfigured?.(port, 'smLid');
  if (prefixChanged) device?.portConfigured?.(port, 'guids');
  if (wanted.clientReregister) device?.portConfigured?.(port, 'clientReregister');
}

function setLink(port: Port, wanted: Wanted): void {
  const { neighborMtu, operationalVls, linkDownDefaultState } = wanted;
  if (neighborMtu) port.mtuCode = neighborMtu;
  if (operationalVls) port.dataVls = 2 ** (operationalVls - 1);
  if (linkDownDefaultState === 'sleep' || linkDownDefaultState === 'polling') {
    port.configure({ linkDownDefaultState });
  }
  const kept = {};
  copyKeptFields(port, wanted, kept);
  if (port.configure(kept)) port.channel?.reconfigure();
}

function setStates(port: Port, wanted: Wanted, request: AttributeRequest): void {
  const { portState, portPhysicalState: physical } = wanted;
  if (portState === 'armed' || portState === 'active') port.advanceTo(portState);
  const state =
    physical === 'noChange' ? undefined : (physical as 'sleep' | 'polling' | 'disabled');
  if (!state && !(portState === 'down' && port.channel)) {
    if (port.state === 'down') train(port);
  } else if (request.port === port) {
    // The response has to cross this very link first.
    port.node.fabric.clock.after(lastWordsNs(port), () => retrain(port, state));
  } else {
    retrain(port, state);
  }
}

/** Enough for an SMP to follow the longest packet over the slowest link. */
function lastWordsNs({ node: { fabric } }: Port): number {
  return 20_000 + fabric.linkLatencyNs + fabric.switchLatencyNs;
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
