// Moves an SMP along a directed route, which may begin and end with a part routed by LID (IBA
// 14.2.2). Each step edits the packet in place, and says where it goes next.
import { DirectedSmp, MAD_OFFSET, MAX_DIRECTED_HOPS } from '@ibkit/mad';
import { Lrh, PERMISSIVE_LID } from '@ibkit/packet';
import type { Port } from '../port.js';

/** A port to leave by; this node; wherever the DLID now in the LRH leads; or nowhere. */
export type Next = Port | 'local' | 'byLid' | undefined;

const INITIAL_PATH = MAD_OFFSET + DirectedSmp.offsetOf('initialPath');
const RETURN_PATH = MAD_OFFSET + DirectedSmp.offsetOf('returnPath');

/** The first step of a request or a response. */
export function depart(packet: Uint8Array, port: Port): Next {
  const { get } = DirectedSmp;
  const returning = get.returning(packet, MAD_OFFSET);
  const start = returning ? get.hopCount(packet, MAD_OFFSET) + 1 : 0;
  if (get.hopPointer(packet, MAD_OFFSET) !== start) return undefined;
  const nearLid = (returning ? get.drDlid : get.drSlid)(packet, MAD_OFFSET);
  const dlid = Lrh.get.dlid(packet);
  if (nearLid !== PERMISSIVE_LID && dlid !== PERMISSIVE_LID && !port.endPort.hasLid(dlid)) {
    return routeByLid(packet, port.endPort.lid, dlid);
  }
  const next = step(packet, port);
  return typeof next !== 'object' || next === port || port.node.relay ? next : undefined;
}

/** Any later step. Only a switch passes SMPs on. */
export function arrive(packet: Uint8Array, port: Port): Next {
  const { get } = DirectedSmp;
  const pointer = get.hopPointer(packet, MAD_OFFSET);
  const hopCount = get.hopCount(packet, MAD_OFFSET);
  const returning = get.returning(packet, MAD_OFFSET);
  if (hopCount > MAX_DIRECTED_HOPS || pointer > hopCount + 1) return undefined;
  const isOnDirectedPart = pointer >= 1 && pointer <= hopCount;
  if (isOnDirectedPart !== (Lrh.get.dlid(packet) === PERMISSIVE_LID)) return undefined;
  if (pointer === (returning ? 0 : hopCount + 1)) return 'local';
  if (!returning && isOnDirectedPart) packet[RETURN_PATH + pointer] = port.number;
  const next = step(packet, port);
  return next === 'local' || port.node.relay ? next : undefined;
}

/**
 * The commonest step, at a switch that neither begins nor ends the directed part. It needs none of
 * the checks of `arrive`, which the node before has made. Elsewhere it does nothing.
 */
export function passThrough(packet: Uint8Array, port: Port): Port | undefined {
  const { get, set } = DirectedSmp;
  const returning = get.returning(packet, MAD_OFFSET);
  const pointer = get.hopPointer(packet, MAD_OFFSET);
  const next = returning ? pointer - 1 : pointer + 1;
  if (next === 0 || next > get.hopCount(packet, MAD_OFFSET)) return undefined;
  const number = packet[(returning ? RETURN_PATH : INITIAL_PATH) + next]!;
  const outPort = number === 0 ? undefined : port.node.ports[number];
  if (!outPort) return undefined;
  if (!returning) packet[RETURN_PATH + pointer] = port.number;
  set.hopPointer(packet, MAD_OFFSET, next);
  return outPort;
}

function step(packet: Uint8Array, { node, endPort }: Port): Next {
  const { get, set } = DirectedSmp;
  const hopCount = get.hopCount(packet, MAD_OFFSET);
  if (hopCount > MAX_DIRECTED_HOPS) return undefined;
  const returning = get.returning(packet, MAD_OFFSET);
  const pointer = get.hopPointer(packet, MAD_OFFSET) + (returning ? -1 : 1);
  set.hopPointer(packet, MAD_OFFSET, pointer);
  if (pointer === 0 || pointer > hopCount) {
    const farLid = (returning ? get.drSlid : get.drDlid)(packet, MAD_OFFSET);
    if (farLid === PERMISSIVE_LID || endPort.hasLid(farLid)) return 'local';
    return routeByLid(packet, endPort.lid, farLid);
  }
  Lrh.set.slid(packet, 0, PERMISSIVE_LID);
  Lrh.set.dlid(packet, 0, PERMISSIVE_LID);
  const number = packet[(returning ? RETURN_PATH : INITIAL_PATH) + pointer]!;
  return number === 0 ? undefined : node.port(number);
}

function routeByLid(packet: Uint8Array, slid: number, dlid: number): Next {
  Lrh.set.slid(packet, 0, slid);
  Lrh.set.dlid(packet, 0, dlid);
  return 'byLid';
}
