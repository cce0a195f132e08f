import { AddressError, parseGuid } from '@ibkit/packet';

/** The GUID that a value is or spells, if any. */
export function guidOf(value: unknown): bigint | undefined {
  if (typeof value === 'bigint') return BigInt.asUintN(64, value) === value ? value : undefined;
  try {
    return typeof value === 'string' ? parseGuid(value) : undefined;
  } catch (error) {
    if (error instanceof AddressError) return undefined;
    throw error;
  }
}
