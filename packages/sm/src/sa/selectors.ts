// The MTU, rate and lifetime of a path or a group, which a query can bound from either side.
import type { LinkSpeed } from '@ibkit/fabric';
import { PortInfo, rateGbps } from '@ibkit/mad';
import { type KnownPort, rateOf } from '../subnet/known.js';
import type { Query } from './components.js';

export const Selector = { greaterThan: 0, lessThan: 1, exactly: 2, best: 3 } as const;

export const QUALITIES = ['mtu', 'rate', 'packetLifeTime'] as const;
export type Quality = (typeof QUALITIES)[number];
export type Qualities = Record<Quality, number>;
type Asked = Qualities & Record<`${Quality}Selector`, number>;

export const QUALITY_FIELDS: string[] = QUALITIES.flatMap((name) => [name, `${name}Selector`]);

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

/** Each one's codes, from the least up. */
const SCALES: Record<Quality, number[]> = {
  mtu: [1, 2, 3, 4, 5],
  rate: range(64)
    .filter(rateGbps)
    .sort((a, b) => rateGbps(a)! - rateGbps(b)!),
  packetLifeTime: range(64),
};

/** Rates are named for the signalling rate up to FDR, and for the data rate after it. */
const LANE_GIGABITS: Record<LinkSpeed, number> = {
  SDR: 2.5,
  DDR: 5,
  QDR: 10,
  FDR10: 10,
  FDR: 14,
  EDR: 25,
  HDR: 50,
  NDR: 100,
  XDR: 200,
};

/** The code of the largest MTU that all these ports can carry. */
export function mtuOf(ports: readonly KnownPort[]): number {
  const { neighborMtu, mtuCap } = PortInfo.get;
  let mtu = Infinity;
  for (const { peer, info } of ports)
    mtu = Math.min(mtu, peer ? neighborMtu(info!) : mtuCap(info!));
  return mtu;
}

/** The most that all these ports can carry. */
export function capacityOf(ports: readonly KnownPort[]): Pick<Qualities, 'mtu' | 'rate'> {
  let gigabits = Infinity;
  for (const port of ports) {
    const rate = rateOf(port);
    gigabits = Math.min(gigabits, rate ? rate.width * LANE_GIGABITS[rate.speed] : 0);
  }
  const rate = SCALES.rate.findLast((code) => rateGbps(code)! <= gigabits) ?? SCALES.rate[0]!;
  return { mtu: mtuOf(ports), rate };
}

export function isAtMost(quality: Quality, code: number, most: number): boolean {
  return SCALES[quality].indexOf(code) <= SCALES[quality].indexOf(most);
}

/** As in OpenSM, a value counts only together with its selector. */
function isBounded(query: Query, asked: Asked, quality: Quality): boolean {
  return query.has(quality, `${quality}Selector`) && asked[`${quality}Selector`] !== Selector.best;
}

export function hasValidCodes(query: Query, asked: Asked): boolean {
  return QUALITIES.every(
    (name) => !isBounded(query, asked, name) || SCALES[name].includes(asked[name]),
  );
}

function allows(query: Query, asked: Asked, quality: Quality, code: number): boolean {
  if (!isBounded(query, asked, quality)) return true;
  const selector = asked[`${quality}Selector`];
  if (selector === Selector.exactly || code === asked[quality]) {
    return selector === Selector.exactly && code === asked[quality];
  }
  return isAtMost(quality, code, asked[quality]) === (selector === Selector.lessThan);
}

export function satisfies(query: Query, asked: Asked, actual: Qualities): boolean {
  return QUALITIES.every((quality) => allows(query, asked, quality, actual[quality]));
}

/**
 * The greatest values, up to `most`, that the query allows; `undefined` if there are none. A group
 * is made to order. A path, as in OpenSM, has its exact rate only, and no longer a lifetime than `most`.
 */
export function select(
  query: Query,
  asked: Asked,
  most: Qualities,
  purpose: 'path' | 'group',
): Asked | undefined {
  const chosen = {} as Asked;
  for (const quality of QUALITIES) {
    const scale = SCALES[quality];
    const isAllowed = (code: number): boolean => allows(query, asked, quality, code);
    let code = scale.slice(0, scale.indexOf(most[quality]) + 1).findLast(isAllowed);
    if (purpose === 'group' && quality === 'packetLifeTime') code ??= scale.find(isAllowed);
    if (code === undefined) return undefined;
    if (purpose === 'path' && code !== most[quality] && !mayLower(quality, code, asked)) {
      return undefined;
    }
    chosen[quality] = code;
    chosen[`${quality}Selector`] = Selector.exactly;
  }
  return chosen;
}

/** Whether OpenSM gives a path with `code`, though the route has more. */
function mayLower(quality: Quality, code: number, asked: Asked): boolean {
  const isExact = asked[`${quality}Selector`] === Selector.exactly;
  return quality === 'rate' ? !isExact : isExact || code > 0;
}
