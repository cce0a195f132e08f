// The Sets of PortInfo and SwitchInfo that turn a discovered fabric into a working subnet.
import { PortInfo, SwitchInfo } from '@ibkit/mad';
import type { SubnetManagerOptions } from '../options.js';
import type { Batch, SmpRequest } from '../smp/request.js';
import { sameBytes } from '../subnet/bytes.js';
import {
  endPortOf,
  isEndPort,
  type KnownNode,
  type KnownPort,
  SUBNET_PREFIX,
  SUBNET_TIMEOUT,
  stateOf,
} from '../subnet/known.js';
import { writeSwitchInfo } from './discovery.js';
import { enforcesPartitions } from './partitions.js';

// OpenSM's defaults.
const SWITCH_LIFE = 18;
const LEAF_LIFE = 16;
const VL_STALL_COUNT = 7;

const UNLIMITED_LIFE = 31;

/** Gives end ports their addresses, agrees on each link's MTU and lanes, and arms new links. */
export function* armPorts(
  ports: readonly KnownPort[],
  smLid: number,
  options: SubnetManagerOptions,
): Batch {
  for (const port of ports) {
    if (!port.peer?.info && !isEndPort(port)) continue;
    const wanted = port.info!.slice();
    if (isEndPort(port)) setAddress(wanted, port, smLid, options);
    if (port.peer?.info) setLink(wanted, port, options);
    const isNew = stateOf(port) === 'initialize';
    if (!isNew && sameBytes(wanted, port.info!)) continue;
    yield setPortInfo(port, port.path, wanted, isNew ? 'armed' : 'noChange');
  }
}

function setAddress(
  wanted: Uint8Array,
  port: KnownPort,
  smLid: number,
  { mKey = 0n, mKeyProtection = 0 }: SubnetManagerOptions,
): void {
  const { set } = PortInfo;
  set.mKey(wanted, 0, mKey);
  set.mKeyProtectBits(wanted, 0, mKeyProtection);
  set.gidPrefix(wanted, 0, SUBNET_PREFIX);
  set.lid(wanted, 0, port.lid);
  set.lmc(wanted, 0, port.lmc);
  set.masterSmLid(wanted, 0, smLid);
  set.subnetTimeout(wanted, 0, SUBNET_TIMEOUT);
}

function setLink(wanted: Uint8Array, port: KnownPort, options: SubnetManagerOptions): void {
  const { get, set } = PortInfo;
  const peer = port.peer!;
  set.neighborMtu(wanted, 0, Math.min(get.mtuCap(wanted), get.mtuCap(peer.info!)));
  set.operationalVls(wanted, 0, Math.min(get.vlCap(wanted), get.vlCap(peer.info!)));
  if (options.vlArbitration) set.vlHighLimit(wanted, 0, options.vlArbitration.highLimit ?? 0);

  const { switchInfo } = port.node;
  if (!switchInfo) return;
  set.hoqLife(wanted, 0, lifeOr(isEndPort(peer) ? LEAF_LIFE : SWITCH_LIFE, options));
  set.vlStallCount(wanted, 0, VL_STALL_COUNT);
  const enforces = enforcesPartitions(port, options);
  const { inboundEnforcementCap, outboundEnforcementCap } = SwitchInfo.get;
  set.partitionEnforcementInbound(wanted, 0, enforces && inboundEnforcementCap(switchInfo));
  set.partitionEnforcementOutbound(wanted, 0, enforces && outboundEnforcementCap(switchInfo));
}

function lifeOr(usual: number, { headOfQueueLife }: SubnetManagerOptions): number {
  return headOfQueueLife === 'unlimited' ? UNLIMITED_LIFE : (headOfQueueLife ?? usual);
}

export function* setUpSwitches(
  switches: readonly KnownNode[],
  topLid: number,
  options: SubnetManagerOptions,
): Batch {
  for (const node of switches) {
    if (!node.switchInfo) continue;
    const data = node.switchInfo.slice();
    SwitchInfo.set.linearFdbTop(data, 0, topLid);
    SwitchInfo.set.lifeTimeValue(data, 0, Math.max(SWITCH_LIFE, lifeOr(SWITCH_LIFE, options)));
    if (sameBytes(data, node.switchInfo)) continue;
    SwitchInfo.set.portStateChange(data, 0, false);
    yield writeSwitchInfo(node, data);
  }
}

/** By LID, a port turns active only if the new routes lead to it and back. */
export function* activatePorts(ports: readonly KnownPort[], byLid: boolean): Batch {
  for (const port of ports) {
    const { lid } = endPortOf(port);
    if (!lid || stateOf(port) !== 'armed') continue;
    yield setPortInfo(port, byLid ? lid : port.path, port.info!.slice(), 'active');
  }
}

function setPortInfo(
  port: KnownPort,
  to: SmpRequest['to'],
  data: Uint8Array,
  state: 'noChange' | 'armed' | 'active',
): SmpRequest {
  const { set } = PortInfo;
  set.portState(data, 0, state);
  // Zero leaves each as it is, whatever has become of it since it was read.
  set.portPhysicalState(data, 0, 'noChange');
  set.linkDownDefaultState(data, 0, 'noChange');
  set.linkWidthEnabled(data, 0, 0);
  set.linkSpeedEnabled(data, 0, 0);
  set.linkSpeedExtEnabled(data, 0, 0);
  return {
    to,
    attribute: 'portInfo',
    modifier: port.number,
    data,
    onReply: (reply) => port.info!.set(reply.subarray(0, PortInfo.size)),
    isAlreadyDone: (reply) => PortInfo.get.portState(reply) === state,
  };
}
