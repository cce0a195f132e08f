// Says why a queue pair gives no completion, with what only an emulator knows: its peer's state.
import { printable } from '@ibkit/codec';
import type { FabricNode } from '@ibkit/fabric';
import { Engine } from '../engine/engine.js';
import type { QpContext } from '../engine/qp-context.js';

/** Requests that are posted and not yet polled. */
export interface Outstanding {
  readonly sends: number;
  /** Of the sends, those that no later completion will retire. */
  readonly unsignaled: number;
  readonly receives: number;
}

const nameOf = (node: FabricNode, qpn: number): string =>
  `${printable(node.description)}'s queue pair 0x${qpn.toString(16)}`;

const contextOf = ({ device }: FabricNode, qpn: number): QpContext | undefined =>
  device instanceof Engine ? device.queuePairs.get(qpn) : undefined;

export function explainQueuePair(node: FabricNode, qp: QpContext, posted: Outstanding): string {
  const { sends, unsignaled, receives } = posted;
  const silent =
    unsignaled > 0 ? `, besides ${unsignaled} unsignaled (no completion on success)` : '';
  const requests = `${sends - unsignaled} send and ${receives} receive requests posted${silent}`;
  return `${nameOf(node, qp.qpn)} is in ${qp.state} with ${requests}${explainPeer(node, qp)}`;
}

function explainPeer(
  { fabric }: FabricNode,
  { attributes: { path, remoteQpn } }: QpContext,
): string {
  const node = fabric.nodes.find(({ ports }) => ports.some((port) => port.hasLid(path.dlid)));
  if (!(node?.device instanceof Engine)) return '';
  const state = contextOf(node, remoteQpn)?.state;
  return `; its peer, ${nameOf(node, remoteQpn)}, ${state ? `is in ${state}` : 'does not exist'}`;
}
