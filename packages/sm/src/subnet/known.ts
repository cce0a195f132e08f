// What the subnet manager knows, all of it from the responses to its SMPs.
import { activeRate, type LinkRate, type NodeKind } from '@ibkit/fabric';
import { PortInfo } from '@ibkit/mad';
import { formatGuid, LINK_LOCAL_PREFIX } from '@ibkit/packet';
import type { ForwardingTable } from './forwarding-table.js';
import type { LinkName, NodeName, PortName } from './results.js';

/** The ports to leave by, one for each hop from the subnet manager's own. */
export type Path = readonly number[];

export interface KnownNode {
  readonly guid: bigint;
  readonly kind: NodeKind;
  readonly path: Path;
  description: string;
  /** The attribute's own bytes, which need not be UTF-8. */
  readonly nodeDescription: Uint8Array;
  /** By port number. Of an adapter, only the ports that were reached. */
  readonly ports: (KnownPort | undefined)[];
  /** Of a switch: its SwitchInfo, as last read. */
  switchInfo: Uint8Array | undefined;
  /** Of a switch: its linear forwarding table. */
  routes: ForwardingTable | undefined;
  /** For each block of that table: 1 until the switch has confirmed it. */
  unconfirmed: Uint8Array | undefined;
}

export interface KnownPort {
  readonly node: KnownNode;
  readonly number: number;
  /** An adapter passes nothing on, so each of its ports has its own. */
  readonly path: Path;
  /** As read through this port. A switch has one for all. */
  readonly nodeInfo: Uint8Array;
  /** Its PortInfo, as last read. */
  info: Uint8Array | undefined;
  peer: KnownPort | undefined;
  /** 0 on a switch's external ports, and until LIDs are assigned. */
  lid: number;
  lmc: number;
  /** The P_Keys that it is meant to have. */
  pKeys: readonly number[];
  /** The blocks of tables other than unicast routes that it has confirmed. */
  written: Map<string, Uint8Array> | undefined;
}

export const SUBNET_PREFIX: bigint = LINK_LOCAL_PREFIX;

/** The longest that a packet may take, as a power of 2 times 4.096 µs. It is OpenSM's. */
export const SUBNET_TIMEOUT = 18;

export function* portsOf(nodes: Iterable<KnownNode>): Generator<KnownPort> {
  for (const node of nodes) for (const port of node.ports) if (port?.info) yield port;
}

/** Whether the port has an address: an adapter's or router's, or a switch's port 0. */
export function isEndPort({ node, number }: KnownPort): boolean {
  return node.kind !== 'switch' || number === 0;
}

/** The port whose address reaches this one. */
export function endPortOf(port: KnownPort): KnownPort {
  return isEndPort(port) ? port : port.node.ports[0]!;
}

export function stateOf(port: KnownPort | undefined): string | number | undefined {
  return port?.info && PortInfo.get.portState(port.info);
}

/** By the fields that state them, since decoding a whole PortInfo for each link is slow. */
const rates = new Map<number, LinkRate | undefined>();

export function rateOf({ info }: KnownPort): LinkRate | undefined {
  const { linkWidthActive, linkSpeedActive, linkSpeedExtActive, linkSpeedExtActive2 } =
    PortInfo.get;
  const speeds =
    (linkSpeedActive(info!) << 16) | (linkSpeedExtActive(info!) << 8) | linkSpeedExtActive2(info!);
  const key = (speeds << 8) | linkWidthActive(info!);
  if (!rates.has(key)) rates.set(key, activeRate(PortInfo.decode(info!)));
  return rates.get(key);
}

export function nameOf({ description, guid }: NodeName): string {
  return description ? `"${description}" (${formatGuid(guid)})` : formatGuid(guid);
}

export function portName({ node: { guid, description }, number }: KnownPort): PortName {
  return { guid, description, port: number };
}

export function linkName(port: KnownPort): LinkName {
  return { from: portName(port), to: portName(port.peer!) };
}
