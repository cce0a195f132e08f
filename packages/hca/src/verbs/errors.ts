/** A call that the adapter refuses at once. Work that fails later says so in its completion. */
export class VerbsError extends Error {
  override readonly name = 'VerbsError';
}

export function checkRange(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new VerbsError(`${name} must be a whole number from ${least} to ${most}, not ${value}`);
}
