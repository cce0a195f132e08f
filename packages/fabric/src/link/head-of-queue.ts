// A switch port discards packets that wait too long at the head of its queues (IBA 18.2.5.4).
import { LANE, PORT, PORT_FLAG, portIndex } from './columns.js';
import { discard, shift } from './lanes.js';
import type { Links } from './links.js';
import { hasFlag } from './ports.js';
import { timeoutNs } from './settings.js';
import type { Row } from './table.js';

const { FLAGS, FIRST_LANE, LIFE_NS } = PORT;
const { ON_SWITCH, AWAITS_EXPIRY } = PORT_FLAG;
const { NEXT_LANE, HEAD, HEAD_SINCE_NS, STALLED_UNTIL_NS, EXPIRED_IN_A_ROW } = LANE;

const LONGEST_HOQ_LIFE = 19;
const LIFETIMES_STALLED = 8;

/** 0 for no limit. */
export function lifetimeNs(links: Links, port: Row): number {
  const { hoqLife } = links.settings.of(port);
  return hasFlag(links, port, ON_SWITCH) && hoqLife <= LONGEST_HOQ_LIFE ? timeoutNs(hoqLife) : 0;
}

export function discardExpired(links: Links, port: Row): void {
  const { ports, lanes, clock } = links;
  const lifeNs = ports.floats[(port >> 1) + LIFE_NS]!;
  for (let lane = ports.ints[port + FIRST_LANE]!; lane; lane = lanes.ints[lane + NEXT_LANE]!) {
    if (lanes.ints[lane + HEAD] && clock.now >= lanes.floats[(lane >> 1) + HEAD_SINCE_NS]! + lifeNs)
      discardHead(links, port, lane);
  }
}

function discardHead(links: Links, port: Row, lane: Row): void {
  const { ports, lanes, clock } = links;
  const stalls = ++lanes.ints[lane + EXPIRED_IN_A_ROW]! === links.settings.of(port).vlStallCount;
  if (stalls) {
    const stallNs = LIFETIMES_STALLED * ports.floats[(port >> 1) + LIFE_NS]!;
    lanes.ints[lane + EXPIRED_IN_A_ROW] = 0;
    lanes.floats[(lane >> 1) + STALLED_UNTIL_NS] = clock.now + stallNs;
  }
  do discard(links, port, shift(links, lane), 'tooOld');
  while (stalls && lanes.ints[lane + HEAD]);
  lanes.floats[(lane >> 1) + HEAD_SINCE_NS] = clock.now;
}

/** Until the oldest packet's time is up, and a whole nanosecond more, so that rounding cannot matter. */
export function timeToLiveNs({ ports, lanes, clock }: Links, port: Row): number {
  let oldestNs = Infinity;
  for (let lane = ports.ints[port + FIRST_LANE]!; lane; lane = lanes.ints[lane + NEXT_LANE]!) {
    if (lanes.ints[lane + HEAD])
      oldestNs = Math.min(oldestNs, lanes.floats[(lane >> 1) + HEAD_SINCE_NS]!);
  }
  return Math.max(0, oldestNs + ports.floats[(port >> 1) + LIFE_NS]! - clock.now) + 1;
}

export function forgetExpiry({ ports: { ints }, expiries }: Links, port: Row): void {
  if (!(ints[port + FLAGS]! & AWAITS_EXPIRY)) return;
  ints[port + FLAGS]! &= ~AWAITS_EXPIRY;
  expiries[portIndex(port)]!.stop();
}
