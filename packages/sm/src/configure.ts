// The Set requests that turn a discovered fabric into a working subnet.
import { LIDS_PER_BLOCK, PortInfo, SwitchInfo } from '@ibkit/mad';
import type { Batch, SmpRequest } from './smp-client.js';
import { isEndPort, type KnownNode, type KnownPort } from './subnet.js';

const DEFAULT_SUBNET_PREFIX = 0xfe80_0000_0000_0000n;

/** Gives end ports their addresses, agrees on each link's MTU and lanes, and arms new links. */
export function* armPorts(ports: readonly KnownPort[], smLid: number): Batch {
  for (const port of ports) {
    const peerInfo = port.peer?.info;
    if (!peerInfo && !isEndPort(port)) continue;
    const isNew = PortInfo.get.portState(port.info!) === 'initialize';
    const request = setPortInfo(port, port.path, isNew ? 'armed' : 'noChange');
    const wanted = PortInfo.view(request.data);
    if (isEndPort(port)) {
      wanted.gidPrefix = DEFAULT_SUBNET_PREFIX;
      wanted.lid = port.lid;
      wanted.lmc = 0;
      wanted.masterSmLid = smLid;
    }
    if (peerInfo) {
      wanted.neighborMtu = Math.min(wanted.mtuCap, PortInfo.get.mtuCap(peerInfo));
      wanted.operationalVls = Math.min(wanted.vlCap, PortInfo.get.vlCap(peerInfo));
    }
    yield request;
  }
}

export function* setTableTops(switches: Iterable<KnownNode>, topLid: number): Batch {
  for (const { path, switchInfo } of switches) {
    if (!switchInfo) continue;
    // Writing `portStateChange` back as it was read clears it.
    const data = switchInfo.slice();
    SwitchInfo.set.linearFdbTop(data, 0, topLid);
    yield { to: path, attribute: 'switchInfo', data };
  }
}

export function* writeTables(tables: ReadonlyMap<KnownNode, Uint8Array>): Batch {
  for (const [{ path }, table] of tables) {
    for (let start = 0; start < table.length; start += LIDS_PER_BLOCK) {
      const data = table.subarray(start, start + LIDS_PER_BLOCK);
      yield {
        to: path,
        attribute: 'linearForwardingTable',
        modifier: start / LIDS_PER_BLOCK,
        data,
      };
    }
  }
}

/** It goes by LID, so a port turns active only if the new routes lead to it and back. */
export function* activatePorts(ports: readonly KnownPort[]): Batch {
  for (const port of ports) {
    const lid = isEndPort(port) ? port.lid : port.node.ports[0]!.lid;
    if (lid && PortInfo.get.portState(port.info!) === 'armed')
      yield setPortInfo(port, lid, 'active');
  }
}

function setPortInfo(
  port: KnownPort,
  to: SmpRequest['to'],
  state: 'noChange' | 'armed' | 'active',
): SmpRequest & { data: Uint8Array } {
  const data = port.info!.slice();
  PortInfo.set.portState(data, 0, state);
  PortInfo.set.portPhysicalState(data, 0, 'noChange');
  return {
    to,
    attribute: 'portInfo',
    modifier: port.number,
    data,
    onReply: (reply) => port.info!.set(reply.subarray(0, PortInfo.size)),
    isAlreadyDone: (reply) => PortInfo.get.portState(reply) === state,
  };
}
