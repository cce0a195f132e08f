import type { Location } from './location.js';
import type { PortAddress } from './topology.js';

/** The LID and LMC that the comment on a line gives a port. */
export function readAddress(
  port: number,
  guid: bigint,
  comment: string,
  where: Location,
): PortAddress {
  const number = (name: string): number =>
    Number(
      new RegExp(String.raw`\b${name}\s+(-?(?:0x[0-9a-f]+|\d+))`, 'i').exec(comment)?.[1] ?? 0,
    );
  return {
    port,
    guid,
    lid: where.checkRange('a LID', number('lid'), 0, 0xffff),
    lmc: where.checkRange('an LMC', number('lmc'), 0, 7),
  };
}
