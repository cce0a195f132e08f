// A library ends with the SHA-256 of its other bytes, which the dynamic linker never reads.
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';

const DIGEST_BYTES = 32;

const digestOf = (bytes: Buffer): Buffer => createHash('sha256').update(bytes).digest();

export function appendChecksum(library: string): void {
  appendFileSync(library, digestOf(readFileSync(library)));
}

/** False for a library that is missing, unreadable, empty, cut short or changed. */
export function isIntact(library: string): boolean {
  try {
    const bytes = readFileSync(library);
    const end = bytes.length - DIGEST_BYTES;
    return end > 0 && digestOf(bytes.subarray(0, end)).equals(bytes.subarray(end));
  } catch {
    return false;
  }
}
