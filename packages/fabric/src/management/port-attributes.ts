import type { Input, Value } from '@ibkit/codec';
import { Capability, PortInfo } from '@ibkit/mad';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import { describeRate, rateCapabilities } from '../link/rate.js';
import { DATA_VL_CAP, MTU_CAP, type Port } from '../port.js';
import type { Attribute, AttributeRequest } from './attribute.js';

/** The top bit of the modifier only says that the asker understands extended speeds. */
const PORT_NUMBER_BITS = 0x7fffffff;

/** PortInfo codes 1, 2, 4 and 8 data lanes as 1 to 4. */
const vlCode = (dataVls: number): number => Math.log2(dataVls) + 1;

function subject({ port, modifier }: AttributeRequest): Port | undefined {
  const number = modifier & PORT_NUMBER_BITS;
  return number === 0 && !port.node.relay ? port : port.node.port(number);
}

/** A switch's external ports have no address of their own. */
const isEndPort = (port: Port): boolean => !port.node.relay || port.number === 0;

export const portInfo: Attribute = {
  get(request) {
    const port = subject(request);
    if (port) PortInfo.encode(describe(port, request.port), request.packet, request.at);
    return port !== undefined;
  },
  set(request) {
    const port = subject(request);
    const wanted = PortInfo.decode(request.packet, request.at);
    return port !== undefined && isValid(port, wanted) && apply(port, wanted);
  },
};

function describe(port: Port, askedThrough: Port): Input<typeof PortInfo> {
  const info: Input<typeof PortInfo> = {
    localPortNum: askedThrough.number,
    portState: port.state,
    portPhysicalState: port.physicalState,
    linkDownDefaultState: 'polling',
    neighborMtu: port.mtuCode,
    mtuCap: MTU_CAP,
    vlCap: vlCode(DATA_VL_CAP),
    operationalVls: vlCode(port.dataVls),
  };
  describeRate(port.rate, info);
  if (!isEndPort(port)) return info;

  let mask = Capability.systemImageGuid | (port.isSm ? Capability.isSm : 0);
  let mask2 = 0;
  for (const { rate } of port.node.relay ? port.node.ports : [port]) {
    const [needed, needed2] = rateCapabilities(rate);
    mask |= needed;
    mask2 |= needed2;
  }
  return Object.assign(info, {
    gidPrefix: port.gidPrefix,
    lid: port.lid,
    lmc: port.lmc,
    masterSmLid: port.smLid,
    guidCap: 1,
    capabilityMask: mask,
    capabilityMask2: mask2,
  });
}

function isValid(port: Port, wanted: Value<typeof PortInfo>): boolean {
  const { portState, portPhysicalState, lid, masterSmLid, neighborMtu, operationalVls } = wanted;
  const physicalStates = port.number === 0 ? [] : ['sleep', 'polling', 'disabled'];
  return (
    (!isEndPort(port) || (lid <= MAX_UNICAST_LID && masterSmLid <= MAX_UNICAST_LID)) &&
    neighborMtu <= MTU_CAP &&
    operationalVls <= vlCode(DATA_VL_CAP) &&
    ['noChange', 'down', 'armed', 'active'].includes(portState as string) &&
    (portPhysicalState === 'noChange' || physicalStates.includes(portPhysicalState as string))
  );
}

/** Changes nothing, and returns false, if the port cannot go to the wanted state from its own. */
function apply(port: Port, wanted: Value<typeof PortInfo>): boolean {
  const { portState, portPhysicalState } = wanted;
  if ((portState === 'armed' || portState === 'active') && !port.canAdvanceTo(portState)) {
    return false;
  }
  if (isEndPort(port)) {
    port.gidPrefix = wanted.gidPrefix;
    port.lid = wanted.lid;
    port.lmc = wanted.lmc;
    port.smLid = wanted.masterSmLid;
  }
  if (wanted.neighborMtu) port.mtuCode = wanted.neighborMtu;
  if (wanted.operationalVls) port.dataVls = 2 ** (wanted.operationalVls - 1);

  if (portState === 'armed' || portState === 'active') port.advanceTo(portState);
  if (portPhysicalState !== 'noChange') {
    port.setPhysicalState(portPhysicalState as 'sleep' | 'polling' | 'disabled');
  } else if (portState === 'down' && port.channel) {
    port.setPhysicalState('polling');
  }
  return true;
}
