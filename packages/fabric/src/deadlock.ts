import type { Fabric } from './fabric.js';
import type { Lane } from './link/lane.js';
import type { Port } from './port.js';

/** One direction of one lane of a link, on which packets wait for credit that will never come. */
export interface BlockedLink {
  /** The port whose packets wait. */
  readonly from: Port;
  /** The port whose buffer is full. */
  readonly to: Port;
  /** The virtual lane. */
  readonly vl: number;
}

/** For each lane, the blocks of its receiver's buffer that are held by packets waiting on each other lane. */
type Holdings = Map<Lane, Map<Lane, number>>;

/**
 * Looks for links that each wait for the buffer space held by packets that wait on the next.
 * Congestion that will clear is no deadlock, and nor is a queue behind a port that withholds credit.
 *
 * @returns One such cycle, in the order that packets would go round it; `undefined` if there is none.
 */
export function findCreditDeadlock(fabric: Fabric): BlockedLink[] | undefined {
  const holdings: Holdings = new Map();
  for (const ends of fabric.links) {
    for (const lane of ends.flatMap(({ channel }) => channel?.dataLanes ?? [])) {
      if (lane.head && lane.head.blocksNeeded() <= lane.advertised) holdings.set(lane, new Map());
    }
  }
  for (const waiting of holdings.keys()) {
    for (const [inLane, blocks] of buffersHeldBy(waiting))
      holdings.get(inLane)?.set(waiting, blocks);
  }
  dropThoseThatWillMove(holdings);

  const visited = new Set<Lane>();
  let [lane] = holdings.keys();
  while (lane && !visited.has(lane)) {
    visited.add(lane);
    [lane] = holdings.get(lane)!.keys();
  }
  if (!lane) return undefined;
  const path = [...visited];
  return path.slice(path.indexOf(lane)).map(({ channel: { from, to }, vl }) => ({ from, to, vl }));
}

/** The blocks that the packets which wait on a lane still take up in each lane that they came by. */
export function buffersHeldBy(lane: Lane): Map<Lane, number> {
  const held = new Map<Lane, number>();
  for (let frame = lane.head; frame; frame = frame.next) {
    const { lane: inLane, blocks } = frame.original ?? frame;
    if (inLane) held.set(inLane, (held.get(inLane) ?? 0) + blocks);
  }
  return held;
}

/** A lane will move if its first packet fits beside those that cannot, and then frees others. */
function dropThoseThatWillMove(holdings: Holdings): void {
  const toCheck = [...holdings.keys()];
  for (const lane of toCheck) {
    const holders = holdings.get(lane);
    if (!holders) continue;
    let blocks = lane.head!.blocksNeeded();
    for (const held of holders.values()) blocks += held;
    if (blocks > lane.advertised) continue;
    holdings.delete(lane);
    for (const inLane of buffersHeldBy(lane).keys()) {
      if (holdings.get(inLane)?.delete(lane)) toCheck.push(inLane);
    }
  }
}
