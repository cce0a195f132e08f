import type { Value } from '@ibkit/codec';
import type { PortInfo } from '@ibkit/mad';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import { retrain, train } from '../link/training.js';
import type { Port } from '../port.js';
import { DATA_VL_CAP, MTU_CAP, vlCode } from '../ports/settings.js';
import { enableRates, wantedRates } from './port-rates.js';

type Wanted = Value<typeof PortInfo>;

/** Changes nothing, and returns false, if a value is invalid or the port cannot go to the wanted state. */
export function setPortInfo(port: Port, wanted: Wanted, askedThrough: Port): boolean {
  const rates = isValid(port, wanted) && wantedRates(port, wanted);
  if (!rates) return false;
  if (port.endPort === port) setAddresses(port, wanted);
  else setFilters(port, wanted);
  enableRates(port, rates);
  setLink(port, wanted);
  setStates(port, wanted, askedThrough);
  return true;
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
  port.configure({
    mKey: wanted.mKey,
    mKeyLeasePeriod: wanted.mKeyLeasePeriod,
    mKeyProtectBits: wanted.mKeyProtectBits,
    mKeyViolations: wanted.mKeyViolations,
    pKeyViolations: wanted.pKeyViolations,
    qKeyViolations: wanted.qKeyViolations,
    subnetTimeout: wanted.subnetTimeout,
  });
  if (lidChanged) device?.portConfigured?.(port, 'lid');
  if (smChanged) device?.portConfigured?.(port, 'smLid');
  if (prefixChanged) device?.portConfigured?.(port, 'guids');
  if (wanted.clientReregister) device?.portConfigured?.(port, 'clientReregister');
}

function setFilters(port: Port, wanted: Wanted): void {
  port.configure({
    partitionEnforcementInbound: wanted.partitionEnforcementInbound,
    partitionEnforcementOutbound: wanted.partitionEnforcementOutbound,
    filterRawInbound: wanted.filterRawInbound,
    filterRawOutbound: wanted.filterRawOutbound,
  });
}

function setLink(port: Port, wanted: Wanted): void {
  const { neighborMtu, operationalVls, linkDownDefaultState } = wanted;
  if (neighborMtu) port.mtuCode = neighborMtu;
  if (operationalVls) port.dataVls = 1 << (operationalVls - 1);
  if (linkDownDefaultState === 'sleep' || linkDownDefaultState === 'polling') {
    port.configure({ linkDownDefaultState });
  }
  const { vlHighLimit, vlStallCount, hoqLife, localPhyErrors, overrunErrors } = wanted;
  if (port.configure({ vlHighLimit, vlStallCount, hoqLife, localPhyErrors, overrunErrors }))
    port.channel?.reconfigure();
}

function setStates(port: Port, wanted: Wanted, askedThrough: Port): void {
  const { portState, portPhysicalState: physical } = wanted;
  if (portState === 'armed' || portState === 'active') port.advanceTo(portState);
  const state =
    physical === 'noChange' ? undefined : (physical as 'sleep' | 'polling' | 'disabled');
  if (!state && !(portState === 'down' && port.channel)) {
    if (port.state === 'down') train(port);
  } else if (askedThrough === port) {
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
