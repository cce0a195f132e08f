/**
 * Which of a switch's `count` equally good links to try first for the LID at `lidOffset` from a port's
 * base. In a regular tree this makes each offset's routes a turned copy of the base LIDs', and so as
 * well balanced. Past `count` offsets, switches of different `tier` turn by different
 * amounts, so that the same links combine into new paths.
 */
export function firstChoice(lidOffset: number, count: number, tier: number): number {
  return (lidOffset + Math.floor(lidOffset / count) * tier) % count;
}
