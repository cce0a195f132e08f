import type { Value } from '@ibkit/codec';
import type { PortInfo } from '@ibkit/mad';
import { MAX_UNICAST_LID } from '@ibkit/packet';
import { isUp } from '../link/ports.js';
import { DATA_VL_CAP, MTU_CAP } from '../link/settings.js';
import { reconfigure, retrain, train } from '../link/training.js';
import type { ManagedPort } from './managed.js';
import { enableRates, wantedRates } from './port-rates.js';
import { vlCode } from './settings.js';

type Wanted = Value<typeof PortInfo>;

/** Changes nothing, and returns false, if a value is invalid or the port cannot go to the wanted state. */
export function setPortInfo(port: ManagedPort, wanted: Wanted, askedThrough: ManagedPort): boolean {
  const rates = isValid(port, wanted) && wantedRates(port, wanted);
  if (!rates) return false;
  if (port.endPort === port) setAddresses(port, wanted);
  else setFilters(port, wanted);
  enableRates(port, rates);
  setLink(port, wanted);
  setStates(port, wanted, askedThrough);
  return true;
}

function isValid(port: ManagedPort, wanted: Wanted): boolean {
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

function setAddresses(port: ManagedPort, wanted: Wanted): void {
  const { device } = port.node;
  const lidChanged = port.lid !== wanted.lid || port.lmc !== wanted.lmc;
  const smChanged = port.smLid !== wanted.masterSmLid || port.smSl !== wanted.masterSmSl;
  const prefixChanged = port.gidPrefix !== wanted.gidPrefix;
  port.lid = wanted.lid;
  port.lmc = wanted.lmc;
  port.configure({
    gidPrefix: wanted.gidPrefix,
    smLid: wanted.masterSmLid,
    smSl: wanted.masterSmSl,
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

function setFilters(port: ManagedPort, wanted: Wanted): void {
  port.rules.change(port.row, {
    partitionEnforcementInbound: wanted.partitionEnforcementInbound,
    partitionEnforcementOutbound: wanted.partitionEnforcementOutbound,
    filterRawInbound: wanted.filterRawInbound,
    filterRawOutbound: wanted.filterRawOutbound,
  });
}

function setLink(port: ManagedPort, wanted: Wanted): void {
  const { links, row } = port;
  const { neighborMtu, operationalVls, linkDownDefaultState } = wanted;
  if (neighborMtu) port.mtuCode = neighborMtu;
  if (operationalVls) port.dataVls = 1 << (operationalVls - 1);
  if (linkDownDefaultState === 'sleep' || linkDownDefaultState === 'polling') {
    links.settings.change(row, { linkDownDefaultState });
  }
  const { vlHighLimit, vlStallCount, hoqLife, localPhyErrors, overrunErrors } = wanted;
  const limits = { vlHighLimit, vlStallCount, hoqLife, localPhyErrors, overrunErrors };
  if (links.settings.change(row, limits)) reconfigure(links, row);
}

function setStates(port: ManagedPort, wanted: Wanted, askedThrough: ManagedPort): void {
  const { links, row } = port;
  const { portState, portPhysicalState: physical } = wanted;
  if (portState === 'armed' || portState === 'active') port.advanceTo(portState);
  const state =
    physical === 'noChange' ? undefined : (physical as 'sleep' | 'polling' | 'disabled');
  if (!state && !(portState === 'down' && isUp(links, row))) {
    if (port.state === 'down') train(links, row);
  } else if (askedThrough === port) {
    // The response has to cross this very link first.
    links.clock.after(lastWordsNs(port), () => retrain(links, row, state));
  } else {
    retrain(links, row, state);
  }
}

/** Enough for an SMP to follow the longest packet over the slowest link. */
function lastWordsNs({ links }: ManagedPort): number {
  return 20_000 + links.linkLatencyNs + links.switchLatencyNs;
}
