// The widths and speeds that a port supports and enables, and the rate that two ports agree on.
import { Capability, Capability2 } from '@ibkit/mad';
import { type LinkRate, type LinkSpeed, SPEEDS, WIDTH_BITS } from '../topology/rate.js';

/** Sets of widths and speeds, with the bits of PortInfo and of Mellanox's extension to it. */
export interface RateMasks {
  readonly width: number;
  readonly speed: number;
  readonly extended: number;
  readonly extended2: number;
  readonly fdr10: number;
}

/** The one field, and the bit in it, that stands for a speed. */
function bitOf(speed: LinkSpeed): [field: keyof RateMasks, bit: number] {
  if (speed === 'FDR10') return ['fdr10', 1];
  const [base, extended, extended2] = SPEEDS.get(speed)!.bits;
  if (extended2) return ['extended2', extended2];
  return extended ? ['extended', extended] : ['speed', base];
}

export interface SupportedRates extends RateMasks {
  /** The capability bits without which a reader would ignore part of the masks. */
  readonly capabilities: readonly [mask: number, mask2: number];
}

/** By speed, then width. */
const supportedByRate = new Map<LinkSpeed, SupportedRates[]>();

/** A port that is built for `rate` can also run slower, and narrower. */
export function supportedMasks(rate: LinkRate): SupportedRates {
  const known = supportedByRate.get(rate.speed)?.[rate.width];
  if (known) return known;
  const masks = { width: 0, speed: 0, extended: 0, extended2: 0, fdr10: 0 };
  for (const speed of SPEEDS.keys()) {
    const [field, bit] = bitOf(speed);
    masks[field] |= bit;
    if (speed === rate.speed) break;
  }
  // 2x came with HDR.
  const hasTwoLanes = masks.extended >= bitOf('HDR')[1];
  for (const [width, bit] of WIDTH_BITS) {
    if (width === rate.width || (width < rate.width && (width !== 2 || hasTwoLanes)))
      masks.width |= bit;
  }
  const supported = Object.assign(masks, { capabilities: rateCapabilities(masks) });
  const byWidth = supportedByRate.get(rate.speed) ?? [];
  byWidth[rate.width] = supported;
  supportedByRate.set(rate.speed, byWidth);
  return supported;
}

/** The best rate up to `most` that both ends enable; `undefined` if they share none. */
export function negotiate(
  a: RateMasks,
  b: RateMasks,
  most: Partial<LinkRate>,
): LinkRate | undefined {
  let width: LinkRate['width'] | undefined;
  for (const [lanes, bit] of WIDTH_BITS) {
    if (a.width & b.width & bit && lanes <= (most.width ?? lanes)) width = lanes;
  }
  let speed: LinkSpeed | undefined;
  for (const name of SPEEDS.keys()) {
    const [field, bit] = bitOf(name);
    if (a[field] & b[field] & bit) speed = name;
    if (name === most.speed) break;
  }
  return width && speed && { width, speed };
}

function rateCapabilities(masks: RateMasks): [mask: number, mask2: number] {
  let mask2 = masks.width & WIDTH_BITS.get(2)! ? Capability2.linkWidth2x : 0;
  for (const [speed, { capability2 = 0 }] of SPEEDS) {
    const [field, bit] = bitOf(speed);
    if (masks[field] & bit) mask2 |= capability2;
  }
  const extended = masks.extended ? Capability.extendedSpeeds : 0;
  return [extended | (mask2 ? Capability.capabilityMask2 : 0), mask2];
}
