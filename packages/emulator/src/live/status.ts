import { type Fabric, type FabricNode, type Port, readCounters } from '@ibkit/fabric';
import { formatGuid } from '@ibkit/packet';
import { isUp, nameOf, rateOf } from '../traffic/port-name.js';
import type { LiveStatus, NodeStatus, PortStatus } from './requests.js';

export function fabricStatus(
  fabric: Fabric,
): Omit<LiveStatus, 'clients' | 'traffic' | 'faults' | 'settings'> {
  const { clock, nodes, links, packetHops } = fabric;
  return {
    virtualTimeNs: Math.round(clock.now),
    packetHops,
    switches: nodes.filter(({ spec }) => spec.kind === 'switch').length,
    hosts: nodes.filter(({ spec }) => spec.kind === 'adapter').length,
    links: links.length,
    upLinks: links.filter(([end]) => isUp(end)).length,
    activeLinks: links.filter((ends) => ends.every(({ state }) => state === 'active')).length,
    managers: nodes.flatMap(({ ports }) => ports.filter(({ isSm }) => isSm)).map(nameOf),
  };
}

export function describeNode(node: FabricNode): NodeStatus {
  const { spec, description, powered } = node;
  const ports = node.ports.filter((port) => port.peer || port.endPort === port).map(describePort);
  return { id: spec.id, description, kind: spec.kind, guid: formatGuid(spec.guid), powered, ports };
}

function describePort(port: Port): PortStatus {
  const { number, state, physicalState, peer } = port;
  return {
    number,
    lid: port.endPort.lid,
    state,
    physicalState,
    rate: peer && isUp(port) ? rateOf(port) : undefined,
    peer: peer && nameOf(peer),
    counters: Object.fromEntries(Object.entries(readCounters(port)).filter(([, count]) => count)),
  };
}
