import { LIDS_PER_BLOCK, MulticastForwardingTable, SwitchInfo } from '@ibkit/mad';
import { P_KEY_CAP } from '../ports/settings.js';
import { MULTICAST_CAPACITY } from '../switch/multicast-table.js';
import { TABLE_CAPACITY } from '../switch/relay.js';
import type { Attribute, AttributeRequest } from './attribute.js';

export const switchInfo: Attribute = {
  switchOnly: true,
  get({ port: { node }, packet, at }) {
    const info = {
      linearFdbCap: TABLE_CAPACITY,
      multicastFdbCap: MULTICAST_CAPACITY,
      linearFdbTop: node.relay!.top,
      multicastFdbTop: node.relay!.multicast.top,
      ...node.relay!.settings,
      partitionEnforcementCap: P_KEY_CAP,
      inboundEnforcementCap: true,
      outboundEnforcementCap: true,
      filterRawInboundCap: true,
      filterRawOutboundCap: true,
      portStateChange: node.relay!.portStateChanged,
      enhancedPort0: node.spec.enhancedPort0 ?? false,
    };
    SwitchInfo.encode(info, packet, at);
    return true;
  },
  set({ port: { node }, packet, at }) {
    const wanted = SwitchInfo.decode(packet, at);
    const { linearFdbTop, multicastFdbTop, portStateChange } = wanted;
    const { lifeTimeValue, defaultMulticastPrimaryPort, defaultMulticastNotPrimaryPort } = wanted;
    if (linearFdbTop >= TABLE_CAPACITY) return false;
    node.relay!.top = linearFdbTop;
    node.relay!.multicast.top = multicastFdbTop;
    node.relay!.settings = {
      lifeTimeValue,
      defaultMulticastPrimaryPort,
      defaultMulticastNotPrimaryPort,
    };
    if (portStateChange) node.relay!.portStateChanged = false;
    return true;
  },
};

function tableOf({ port, modifier }: AttributeRequest): Uint8Array | undefined {
  const end = (modifier + 1) * LIDS_PER_BLOCK;
  return end <= TABLE_CAPACITY ? port.node.relay!.tableUpTo(end) : undefined;
}

/** Quicker than making the view that `set` needs. */
function copyBlock(from: Uint8Array, fromAt: number, to: Uint8Array, toAt: number): void {
  for (let i = 0; i < LIDS_PER_BLOCK; i++) to[toAt + i] = from[fromAt + i]!;
}

export const linearForwardingTable: Attribute = {
  switchOnly: true,
  get(request) {
    const table = tableOf(request);
    if (table) copyBlock(table, request.modifier * LIDS_PER_BLOCK, request.packet, request.at);
    return table !== undefined;
  },
  set(request) {
    const table = tableOf(request);
    if (table) copyBlock(request.packet, request.at, table, request.modifier * LIDS_PER_BLOCK);
    return table !== undefined;
  },
};

function masksOf({ port, modifier }: AttributeRequest): Uint16Array | undefined {
  return port.node.relay!.multicast.block(modifier & 0x1ff, modifier >>> 28);
}

export const multicastForwardingTable: Attribute = {
  switchOnly: true,
  get(request) {
    const masks = masksOf(request);
    if (masks)
      MulticastForwardingTable.encode({ portMasks: [...masks] }, request.packet, request.at);
    return masks !== undefined;
  },
  set(request) {
    const masks = masksOf(request);
    masks?.set(MulticastForwardingTable.get.portMasks(request.packet, request.at));
    return masks !== undefined;
  },
};
