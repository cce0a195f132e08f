// What one end of a cable says about its width and speed.
import { type LinkSpeed, type LinkWidth, SPEEDS, WIDTH_BITS } from '../link/rate.js';
import type { Location } from './location.js';
import type { PortStatement } from './syntax.js';

export interface StatedRate {
  readonly width: LinkWidth | undefined;
  readonly speed: LinkSpeed | undefined;
  /** It is `ibnetdiscover`'s note, which every port line of its output ends in. */
  readonly discovered: boolean;
}

/** ibsim's masks of enabled widths and speeds, with the bits of PortInfo. */
export type RateMasks = Partial<Record<'width' | 'speed' | 'extspeed', number>>;

const MASK_LIMITS = { width: [1, 31], speed: [0, 7], extspeed: [0, 15] } as const;
const MASK_OF_OPTION = { w: 'width', s: 'speed', e: 'extspeed' } as const;

export function checkMask(name: keyof RateMasks, value: number, where: Location): number {
  const [least, most] = MASK_LIMITS[name];
  return where.checkRange(`the ${name} mask`, value, least, most);
}

const DISCOVERED = /\blid \d+ +(?:(\d+)x|\?\?)(\S*)/i;
const WRITTEN = new RegExp(
  String.raw`(?:^|\s)(${[...WIDTH_BITS.keys()].join('|')})x(${[...SPEEDS.keys()].join('|')})\b`,
  'i',
);

export function statedRate(line: PortStatement, defaults: RateMasks, where: Location): StatedRate {
  const discovered = DISCOVERED.exec(line.comment.after);
  const named = discovered ?? WRITTEN.exec(`${line.options} ${line.comment.after}`);
  const masks = { ...defaults };
  for (const word of line.options.match(/\w+\s*=\s*\S*|\S+/g) ?? []) {
    const option = /^([wse])[a-z]*\s*=\s*(0x[0-9a-f]+|\d+)$/i.exec(word);
    if (option) {
      const name = MASK_OF_OPTION[option[1]!.toLowerCase() as 'w' | 's' | 'e'];
      masks[name] = checkMask(name, Number(option[2]), where);
    } else if (!WRITTEN.test(word)) {
      throw where.syntaxError(`expected w=, s=, e= or a rate such as 4xQDR, not "${word}"`);
    }
  }
  if (!named) return { width: widest(masks), speed: fastest(masks), discovered: false };

  // `ibnetdiscover` prints question marks for what is newer than itself.
  const width = named[1] === undefined ? undefined : (Number(named[1]) as LinkWidth);
  const speed = named[2] === '???' ? undefined : (named[2]!.toUpperCase() as LinkSpeed);
  if (width !== undefined && !WIDTH_BITS.has(width)) {
    throw where.syntaxError(`there is no link width ${width}x`);
  }
  if (speed !== undefined && !SPEEDS.has(speed)) {
    throw where.syntaxError(`there is no link speed "${speed}"`);
  }
  return { width, speed, discovered: discovered !== null };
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
