/** Whether two buffers agree from `start` up to `end`. */
export function sameBytes(
  a: Uint8Array,
  b: Uint8Array,
  start = 0,
  end: number = a.length,
): boolean {
  for (let i = start; i < end; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function isZero(bytes: Uint8Array): boolean {
  return bytes.every((byte) => byte === 0);
}
