// What one end of a cable says about its width and speed.

import type { Location } from './location.js';
import { type LinkSpeed, type LinkWidth, SPEEDS, WIDTH_BITS } from './rate.js';
import type { PortStatement } from './syntax.js';
import type { Warnings } from './warnings.js';

export interface StatedRate {
  readonly width: LinkWidth | undefined;
  readonly speed: LinkSpeed | undefined;
  /** It is `ibnetdiscover`'s note, which every port line of its output ends in. */
  readonly discovered: boolean;
}

/** ibsim's masks of enabled widths and speeds, with the bits of PortInfo. */
export type RateMasks = Partial<Record<'width' | 'speed' | 'extspeed', number>>;

const MASK_LIMITS = { width: [1, 31], speed: [0, 7], extspeed: [0, 15] } as const;
/** An option is any start of one of these words. */
const OPTIONS = [
  ['width', 'width'],
  ['speed', 'speed'],
  ['extspeed', 'extspeed'],
  ['espeed', 'extspeed'],
] as const;

export function checkMask(name: keyof RateMasks, value: number, where: Location): number {
  const [least, most] = MASK_LIMITS[name];
  return where.checkRange(`the ${name} mask`, value, least, most);
}

const DISCOVERED = /\blid \d+ +(?:(\d+)x|\?\?)(\S*)/i;
const WRITTEN = new RegExp(
  String.raw`(?:^|\s)(${[...WIDTH_BITS.keys()].join('|')})x(${[...SPEEDS.keys()].join('|')})\b`,
  'i',
);

const RATE_LIKE = /(?:^|\s)(\d+x\s?[a-z]*DR\w*)/i;

export function statedRate(
  line: PortStatement,
  defaults: RateMasks,
  where: Location,
  warnings: Warnings,
): StatedRate {
  const { masks, written } = readOptions(line.options, where);
  const { after } = line.comment;
  const discovered = DISCOVERED.exec(after);
  const named = discovered ?? written ?? WRITTEN.exec(after);
  const warn = (message: string): void => warnings.add(where, message, 'rates that are skipped');
  if (!named) {
    const unread = RATE_LIKE.exec(after)?.[1];
    if (unread) warn(`"${unread}" is no rate such as 4xQDR, and is skipped`);
    const all = { ...defaults, ...masks };
    return { width: widest(all), speed: fastest(all), discovered: false };
  }

  // `ibnetdiscover` prints question marks for what is newer than itself.
  const width = named[1] === undefined ? undefined : (Number(named[1]) as LinkWidth);
  const speed = named[2] === '???' ? undefined : (named[2]!.toUpperCase() as LinkSpeed);
  if (width !== undefined && !WIDTH_BITS.has(width)) {
    throw where.syntaxError(`there is no link width ${width}x`);
  }
  if (speed !== undefined && !SPEEDS.has(speed)) {
    throw where.syntaxError(`there is no link speed "${speed}"`);
  }
  const used = `${width}x${speed}`;
  const differs =
    (widest(masks) ?? width) !== width ||
    (fastest(masks) ?? speed) !== speed ||
    (written && `${written[1]}x${written[2]!.toUpperCase()}` !== used);
  if (differs) warn(`the line gives two rates; using ${named[0].trim().split(' ').at(-1)}`);
  return { width, speed, discovered: discovered !== null };
}

function readOptions(
  options: string,
  where: Location,
): { masks: RateMasks; written: RegExpExecArray | undefined } {
  const masks: RateMasks = {};
  let written: RegExpExecArray | undefined;
  for (const word of options.match(/\w+\s*=\s*\S*|\S+/g) ?? []) {
    const [, key, value] = /^([a-z]+)\s*=\s*(0x[0-9a-f]+|\d+)$/i.exec(word) ?? [];
    const name = key && OPTIONS.find(([whole]) => whole.startsWith(key.toLowerCase()))?.[1];
    const rate = WRITTEN.exec(word);
    if (!name && rate?.[0] !== word) {
      throw where.syntaxError(`expected w=, s=, e= or a rate such as 4xQDR, not "${word}"`);
    }
    if (name ? name in masks : written)
      throw where.error(`the line gives its ${name || 'rate'} twice`);
    if (name) masks[name] = checkMask(name, Number(value), where);
    else written = rate!;
  }
  return { masks, written };
}

function widest({ width = 0 }: RateMasks): LinkWidth | undefined {
  return [...WIDTH_BITS].findLast(([, bit]) => width & bit)?.[0];
}

function fastest({ speed, extspeed }: RateMasks): LinkSpeed | undefined {
  if (speed === 0 && !extspeed) return 'QDR';
  const [field, mask] = extspeed ? [1, extspeed] : [0, speed];
  if (!mask) return undefined;
  const topBit = 2 ** Math.floor(Math.log2(mask));
  return [...SPEEDS].find(([, { bits }]) => bits[field] === topBit)?.[0];
}
