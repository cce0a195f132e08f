import { MANAGEMENT_VL } from '@ibkit/packet';
import { type BlockedLink, buffersHeldBy } from './deadlock.js';
import type { Lane } from './link/lane.js';
import type { Port } from './port.js';

/** The link at the front of a queue of packets that wait for credit, and why it gets none. */
export interface Blockage extends BlockedLink {
  /**
   * The port `to` grants too few credits, or sends no flow control packets; or its device holds the
   * frames that fill its buffer; or the link is part of a credit loop.
   */
  readonly cause: 'creditsWithheld' | 'noFlowControl' | 'framesHeld' | 'creditLoop';
}

/**
 * Follows the forwarding tables from a port towards a LID, and then the first queue on that way to its
 * front. Call it once the clock is idle, when every queue that is left is stuck.
 *
 * @returns `undefined` if no packet waits on the way.
 */
export function findBlockage(source: Port, dlid: number, sl: number): Blockage | undefined {
  const visited = new Set<Lane>();
  let lane = firstQueue(source, dlid, sl);
  while (lane) {
    const { from, to } = lane.channel;
    const link = { from, to, vl: lane.vl };
    if (lane.head!.blocksNeeded() > lane.advertised) return { ...link, cause: 'creditsWithheld' };
    if (to.defects.silent) return { ...link, cause: 'noFlowControl' };
    if (visited.has(lane)) return { ...link, cause: 'creditLoop' };
    visited.add(lane);
    lane = queueHolding(lane);
    if (!lane) return { ...link, cause: 'framesHeld' };
  }
  return undefined;
}

function firstQueue(source: Port, dlid: number, sl: number): Lane | undefined {
  const visited = new Set<Port>();
  let out: Port | undefined = source;
  for (let inPort = 0; out?.channel && !visited.has(out); ) {
    const vl = out.vlFor(sl, inPort);
    if (vl === MANAGEMENT_VL) return undefined;
    const queue = out.channel.dataLanes.find((lane) => lane.vl === vl && lane.head);
    if (queue) return queue;
    visited.add(out);
    const { node, number }: Port = out.channel.to;
    inPort = number;
    out = node.relay?.portFor(dlid);
  }
  return undefined;
}

/** A lane out of the next node whose waiting packets fill this lane's receive buffer. */
function queueHolding(lane: Lane): Lane | undefined {
  return lane.to.node.ports
    .flatMap(({ channel }) => channel?.dataLanes ?? [])
    .find((next) => buffersHeldBy(next).has(lane));
}
