/** Takes an even number of hex digits, and nothing else. */
export function bytesOf(digits: string): Uint8Array {
  const bytes = new Uint8Array(digits.length / 2);
  for (let i = 0; i < bytes.length; i++) {
    bytes[i] = (nibble(digits.charCodeAt(2 * i)) << 4) | nibble(digits.charCodeAt(2 * i + 1));
  }
  return bytes;
}

function nibble(code: number): number {
  return (code & 0xf) + (code >> 6) * 9;
}

export function has0x(group: string): boolean {
  return group[1] === 'x' || group[1] === 'X';
}

export function digitsOf(group: string): string {
  return has0x(group) ? group.slice(2) : group;
}

/** In bytes, as written. */
export function sizeOfGroup(group: string): number {
  return group.length / 2 - Number(has0x(group));
}

export function sizeOf(groups: readonly string[]): number {
  return groups.reduce((size, group) => size + sizeOfGroup(group), 0);
}
