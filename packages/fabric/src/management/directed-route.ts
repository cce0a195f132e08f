// Moves an SMP along a wholly directed route (IBA 14.2.2). Each step edits the packet in place and
// returns the port to leave by, `LOCAL` if this node is the end, or `undefined` to discard it.
import { DirectedSmp, MAD_OFFSET, MAX_DIRECTED_HOPS } from '@ibkit/mad';
import { PERMISSIVE_LID } from '@ibkit/packet';
import type { Port } from '../port.js';

export const LOCAL: unique symbol = Symbol('local');
type Next = Port | typeof LOCAL | undefined;

const INITIAL_PATH = MAD_OFFSET + DirectedSmp.offsetOf('initialPath');
const RETURN_PATH = MAD_OFFSET + DirectedSmp.offsetOf('returnPath');

/** The first step of a request or a response. */
export function depart(packet: Uint8Array, port: Port): Next {
  const returning = DirectedSmp.get.returning(packet, MAD_OFFSET);
  const start = returning ? DirectedSmp.get.hopCount(packet, MAD_OFFSET) + 1 : 0;
  if (DirectedSmp.get.hopPointer(packet, MAD_OFFSET) !== start) return undefined;
  const next = step(packet, port);
  return next === LOCAL || next === port || port.node.relay ? next : undefined;
}

/** Any later step. Only a switch passes SMPs on. */
export function arrive(packet: Uint8Array, port: Port): Next {
  const pointer = DirectedSmp.get.hopPointer(packet, MAD_OFFSET);
  const hopCount = DirectedSmp.get.hopCount(packet, MAD_OFFSET);
  if (pointer < 1 || pointer > Math.min(hopCount, MAX_DIRECTED_HOPS)) return undefined;
  if (!DirectedSmp.get.returning(packet, MAD_OFFSET)) packet[RETURN_PATH + pointer] = port.number;
  const next = step(packet, port);
  return next === LOCAL || port.node.relay ? next : undefined;
}

function step(packet: Uint8Array, { node }: Port): Next {
  const { get, set } = DirectedSmp;
  const hopCount = get.hopCount(packet, MAD_OFFSET);
  const whollyDirected =
    get.drSlid(packet, MAD_OFFSET) === PERMISSIVE_LID &&
    get.drDlid(packet, MAD_OFFSET) === PERMISSIVE_LID;
  if (hopCount > MAX_DIRECTED_HOPS || !whollyDirected) return undefined;

  const returning = get.returning(packet, MAD_OFFSET);
  const pointer = get.hopPointer(packet, MAD_OFFSET) + (returning ? -1 : 1);
  set.hopPointer(packet, MAD_OFFSET, pointer);
  if (pointer === 0 || pointer > hopCount) return LOCAL;
  const number = packet[(returning ? RETURN_PATH : INITIAL_PATH) + pointer]!;
  return number === 0 ? undefined : node.port(number);
}
