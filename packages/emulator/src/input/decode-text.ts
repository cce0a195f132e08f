// Text is UTF-8 unless a byte order mark says UTF-16, as the WHATWG Encoding Standard's "decode" has it.
import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';

/** Enough to show UTF-16's mark. A decoder of UTF-8 drops its own, in whatever pieces it comes. */
const MARK_SIZE = 2;

export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Gives text as soon as its bytes arrive. */
export async function* decodePieces(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let start: Uint8Array = new Uint8Array();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const piece of pieces) {
    const bytes = decoder ? piece : Buffer.concat([start, piece]);
    if (bytes.length >= MARK_SIZE) decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8');
    if (decoder) yield decoder.decode(bytes, { stream: true });
    else start = bytes;
  }
  yield decoder ? decoder.decode() : decodeText(start);
}
