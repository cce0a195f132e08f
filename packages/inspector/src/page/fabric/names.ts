import { printable } from '@ibkit/codec';
import type { FabricData, LinkEndData, NodeData } from '../../fabric-data.js';
import { count, counted } from '../ui/format.js';

export const nameOf = ({ description, id }: NodeData): string => printable(description || id);

/** Unmanaged switches all have their maker's description, so a shared one gets the node's id. */
export function withDistinctNames(fabric: FabricData): FabricData {
  const users = new Map<string, number>();
  for (const { description } of fabric.nodes)
    users.set(description, (users.get(description) ?? 0) + 1);
  const nodes = fabric.nodes.map((node) =>
    users.get(node.description) === 1
      ? node
      : { ...node, description: `${node.description} ${node.id}`.trim() },
  );
  return { ...fabric, nodes };
}

export function portName({ nodes }: FabricData, { node, port }: LinkEndData): string {
  return `${nameOf(nodes[node]!)} [${port}]`;
}

/** At most so many characters. A managed switch calls itself `MF0;NAME:MODEL/SLOT/U1`. */
export function shortNames(nodes: readonly NodeData[], most: number): string[] {
  const names = nodes.map((node) =>
    nameOf(node).replace(/^MF\d+;([^:]+):[^/]*(\/[LS]\d+)?.*$/, '$1$2'),
  );
  const short = names.map((name) => cut(name, most));
  if (new Set(short).size === new Set(names).size) return short;
  // What told them apart was in the middle, so the start that they share goes instead.
  let shared = 0;
  while (names.every((name) => name[shared] === names[0]![shared])) shared++;
  return names.map((name) => cut(shared > 0 ? `…${name.slice(shared)}` : name, most));
}

function cut(name: string, most: number): string {
  if (name.length <= most) return name;
  const head = Math.floor((most - 1) / 2);
  return `${name.slice(0, head)}…${name.slice(head + 1 - most)}`;
}

export function errorsOf({ errors = {} }: LinkEndData): string {
  return Object.entries(errors)
    .map(([name, total]) => `${name} ${count(total)}`)
    .join(', ');
}

export function sizeOf({ nodes, links }: FabricData): string {
  const switches = nodes.filter(({ kind }) => kind === 'switch').length;
  const hosts = nodes.filter(({ kind }) => kind === 'host').length;
  return `${counted(switches, 'switch', 'switches')}, ${counted(hosts, 'host')}, ${counted(links.length, 'cable')}`;
}
