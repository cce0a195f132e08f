import fc from 'fast-check';

export function namedFields(layout) {
  return layout.fields.filter(({ field }) => field.kind !== 'reserved');
}

/** A decoded value as the unsigned big-endian integer that its bits spell. */
export function asInteger(value, field) {
  if (value instanceof Uint8Array) return BigInt(`0x${Buffer.from(value).toString('hex')}`);
  return BigInt.asUintN(field.bits, BigInt(typeof value === 'string' ? field.names[value] : value));
}

export function randomBuffers(size, count) {
  return fc.sample(fc.noBias(fc.uint8Array({ minLength: size, maxLength: size })), count);
}
