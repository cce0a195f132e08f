// What the subnet manager knows, all of it from the responses to its SMPs.
import type { NodeKind } from '@ibkit/fabric';

/** The ports to leave by, one for each hop from the subnet manager's own. */
export type Path = readonly number[];

export interface KnownNode {
  readonly guid: bigint;
  readonly kind: NodeKind;
  readonly portCount: number;
  readonly path: Path;
  description: string;
  /** By port number. Of an adapter, only the ports that were reached. */
  readonly ports: (KnownPort | undefined)[];
  /** Of a switch: its SwitchInfo, as last read. */
  switchInfo: Uint8Array | undefined;
}

export interface KnownPort {
  readonly node: KnownNode;
  readonly number: number;
  /** An adapter passes nothing on, so each of its ports has its own. */
  readonly path: Path;
  /** Its PortInfo, as last read. */
  info: Uint8Array | undefined;
  peer: KnownPort | undefined;
  /** 0 on a switch's external ports, and until LIDs are assigned. */
  lid: number;
}

export function* portsOf(nodes: Iterable<KnownNode>): Generator<KnownPort> {
  for (const node of nodes) for (const port of node.ports) if (port?.info) yield port;
}

/** Whether the port has an address: an adapter's or router's, or a switch's port 0. */
export function isEndPort({ node, number }: KnownPort): boolean {
  return node.kind !== 'switch' || number === 0;
}

export function nameOf({ description, guid }: KnownNode): string {
  const hex = `0x${guid.toString(16).padStart(16, '0')}`;
  return description ? `"${description}" (${hex})` : hex;
}
