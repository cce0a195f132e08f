// Loose bytes, as hex or raw, read as the layout that the user names.
import { type Decoded, type Decoder, HexError, MAX_HEX_SIZE, readLog } from '@ibkit/dissect';
import { decodeText } from '../../input/decode-text.js';
import { InputError } from '../../input/input-error.js';
import { tooLarge } from '../../input/read-text.js';
import { type Output, warn } from '../output.js';
import type { DecodeFlags } from './flags.js';
import { attemptHex, type Dump, printDecoded, type Text } from './hex.js';
import type { Input } from './input.js';

export async function decodeBytes(
  input: Input,
  decoder: Decoder,
  flags: DecodeFlags,
  output: Output,
): Promise<void> {
  const { source } = input;
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of input.pieces()) {
    size += piece.length;
    if (size > MAX_HEX_SIZE) throw tooLarge(source, 'input for --as', MAX_HEX_SIZE);
    pieces.push(piece);
  }
  const bytes = Buffer.concat(pieces);
  const dumps: Dump[] = input.isText
    ? dumpsIn({ source, text: decodeText(bytes) }, decoder)
    : [{ bytes }];

  let index = 0;
  let firstProblem: string | undefined;
  for (const dump of dumps) {
    const where = dump.line ? `${source}:${dump.line}` : source;
    for (const [offset, decoded] of records(dump.bytes, decoder, where)) {
      printDecoded(decoder, decoded, { index: ++index, line: dump.line, offset }, flags, output);
      if (decoded.problem)
        firstProblem ??= `${where}: byte ${offset + decoded.problem.offset}: ${decoded.problem.message}`;
      if (index % 256 === 0) await output.flush();
    }
  }
  if (firstProblem) throw new InputError(firstProblem);
}

/** As plain hex or as the dumps in a log, whichever reading accounts for more bytes. */
function dumpsIn(file: Text, decoder: Decoder): Dump[] {
  const logged = readLog(file.text).flatMap(({ line, layout, dump }) =>
    dump ? { line, layout, bytes: dump.bytes } : [],
  );
  const plain = attemptHex(file);
  if (plain instanceof HexError && logged.length === 0)
    throw new InputError(plain.message, { cause: plain });
  const total = (dumps: Dump[]): number => dumps.reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (!(plain instanceof HexError) && total(plain) > total(logged)) return plain;
  // A driver dumps the failed WQE beside its CQE, and one layout does not fit both.
  const isCqe = (name: string): boolean => /cqe|completion/i.test(name);
  const alike = logged.filter(({ layout }) => isCqe(layout) === isCqe(decoder.name));
  return alike.length > 0 ? alike : logged;
}

/** A dump whose length is a multiple of the first record's holds several, as a ring does. */
function* records(
  bytes: Uint8Array,
  decoder: Decoder,
  where: string,
): Generator<[number, Decoded]> {
  const first = decoder.decode(bytes);
  yield [0, first];
  if (first.length === bytes.length) return;
  if (!decoder.layout || bytes.length % first.length !== 0) {
    warn(
      `${where}: ${decoder.name} has ${first.length} bytes; the other ${bytes.length - first.length} are not shown`,
    );
    return;
  }
  for (let at = first.length; at < bytes.length; at += first.length)
    yield [at, decoder.decode(bytes.subarray(at))];
}
