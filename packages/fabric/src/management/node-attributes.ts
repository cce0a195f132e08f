import { LedInfo, NodeDescription, NodeInfo } from '@ibkit/mad';
import { P_KEY_CAP } from '../switch/port-rules.js';
import type { Attribute } from './attribute.js';

export const nodeInfo: Attribute = {
  get({ port, packet, at }) {
    const { spec, systemImageGuid } = port.node;
    const info = {
      baseVersion: 1,
      classVersion: 1,
      nodeType: spec.kind,
      numPorts: spec.portCount,
      systemImageGuid,
      nodeGuid: spec.guid,
      portGuid: port.endPort.guid,
      partitionCap: P_KEY_CAP,
      deviceId: spec.deviceId,
      localPortNum: port.number,
      vendorId: spec.vendorId,
    };
    NodeInfo.encode(info, packet, at);
    return true;
  },
};

export const nodeDescription: Attribute = {
  get({ port, packet, at }) {
    const description = startOf(port.node.description, NodeDescription.size);
    NodeDescription.encode({ description }, packet, at);
    return true;
  },
};

export const ledInfo: Attribute = {
  get({ port, packet, at }) {
    LedInfo.encode({ ledMask: port.node.ledOn }, packet, at);
    return true;
  },
  set({ port, packet, at }) {
    port.node.ledOn = LedInfo.get.ledMask(packet, at);
    return true;
  },
};

/** The whole characters that fit `size` bytes of UTF-8: a name map can give longer names. */
function startOf(text: string, size: number): string {
  let left = size;
  let end = 0;
  for (const character of text) {
    const code = character.codePointAt(0)!;
    left -= code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    if (left < 0 || code === 0) break;
    end += character.length;
  }
  return text.slice(0, end);
}
