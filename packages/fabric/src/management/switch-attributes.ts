import { LIDS_PER_BLOCK, SwitchInfo } from '@ibkit/mad';
import { TABLE_CAPACITY } from '../switch-relay.js';
import type { Attribute, AttributeRequest } from './attribute.js';

export const switchInfo: Attribute = {
  switchOnly: true,
  get({ port: { node }, packet, at }) {
    const info = {
      linearFdbCap: TABLE_CAPACITY,
      linearFdbTop: node.relay!.top,
      portStateChange: node.relay!.portStateChanged,
      enhancedPort0: node.spec.enhancedPort0 ?? false,
    };
    SwitchInfo.encode(info, packet, at);
    return true;
  },
  set({ port: { node }, packet, at }) {
    const { linearFdbTop, portStateChange } = SwitchInfo.decode(packet, at);
    if (linearFdbTop >= TABLE_CAPACITY) return false;
    node.relay!.top = linearFdbTop;
    if (portStateChange) node.relay!.portStateChanged = false;
    return true;
  },
};

function blockOf({ port, modifier }: AttributeRequest): Uint8Array | undefined {
  return modifier * LIDS_PER_BLOCK < TABLE_CAPACITY ? port.node.relay!.block(modifier) : undefined;
}

export const linearForwardingTable: Attribute = {
  switchOnly: true,
  get(request) {
    const block = blockOf(request);
    if (block) request.packet.set(block, request.at);
    return block !== undefined;
  },
  set(request) {
    const block = blockOf(request);
    block?.set(request.packet.subarray(request.at, request.at + LIDS_PER_BLOCK));
    return block !== undefined;
  },
};
