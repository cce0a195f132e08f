// Loose bytes, as hex or raw, read as the layout that the user names.
import {
  DECODERS,
  type Decoded,
  type Decoder,
  findDecoder,
  HexError,
  parseHex,
  readLog,
} from '@ibkit/dissect';
import { tooLarge } from '../../files/read-text.js';
import { InputError } from '../../input-error.js';
import { type Output, toJson, warn } from '../output.js';
import type { DecodeFlags } from './flags.js';
import type { Input } from './input.js';
import { paragraph } from './prose.js';

const MAX_SIZE = 64 * 2 ** 20;
const MOST_SUGGESTED = 6;

interface Text {
  readonly source: string;
  readonly text: string;
}

interface Dump {
  /** Raw bytes have none. */
  readonly line?: number;
  readonly bytes: Uint8Array;
}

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
    if (size > MAX_SIZE) throw tooLarge(source, 'input for --as', MAX_SIZE);
    pieces.push(piece);
  }
  const bytes = Buffer.concat(pieces);
  if (
    bytes[0] === 0xff &&
    bytes[1] === 0xfe &&
    bytes[3] === 0 &&
    bytes[5] === 0 &&
    bytes[2] !== 0
  ) {
    throw new InputError(`${source}: this looks like UTF-16 text; save it as UTF-8`);
  }
  const dumps: Dump[] = input.isText
    ? dumpsIn({ source, text: new TextDecoder().decode(bytes) })
    : [{ bytes }];

  let index = 0;
  let firstProblem: string | undefined;
  for (const dump of dumps) {
    const where = dump.line ? `${source}:${dump.line}` : source;
    for (const [offset, decoded] of records(dump.bytes, decoder, where)) {
      print(decoder, decoded, { index: ++index, line: dump.line, offset }, flags, output);
      if (decoded.problem)
        firstProblem ??= `${where}: byte ${offset + decoded.problem.offset}: ${decoded.problem.message}`;
      if (index % 256 === 0) await output.flush();
    }
  }
  if (firstProblem) throw new InputError(firstProblem);
}

/** Text in which no log's line was found. A packet proves itself by its CRC; anything else needs a name. */
export function decodeUnnamedHex(file: Text, flags: DecodeFlags, output: Output): void {
  const dumps = attemptHex(file);
  if (dumps instanceof HexError) {
    const looked = 'found no capture, completion dump, status line or trap';
    throw new InputError(`${file.source}: ${looked}; to read plain hex, name its layout with --as`);
  }
  const packets = ['packet', 'roce'].map((name) => findDecoder(name)!);
  const decoder = packets.find(({ decode }) =>
    dumps.every(({ bytes }) => hasRightIcrc(decode(bytes))),
  );
  if (!decoder) {
    const { line, bytes } = dumps[0]!;
    const fitting = DECODERS.filter(({ layout }) => layout?.size === bytes.length).map(
      ({ name }) => name,
    );
    const hint =
      fitting.length > 0 ? `, such as ${fitting.slice(0, MOST_SUGGESTED).join(', ')}` : '';
    throw new InputError(
      `${file.source}:${line}: cannot tell what these ${bytes.length} bytes are; name a layout with --as${hint} (--list has all)`,
    );
  }
  for (const [i, { line, bytes }] of dumps.entries()) {
    print(decoder, decoder.decode(bytes), { index: i + 1, line, offset: 0 }, flags, output);
  }
}

function hasRightIcrc({ fields }: Decoded): boolean {
  return (fields.icrc as { valid: boolean } | undefined)?.valid === true;
}

function attemptHex(file: Text): Dump[] | HexError {
  try {
    return parseHex(file);
  } catch (error) {
    if (error instanceof HexError) return error;
    throw error;
  }
}

/** As plain hex or as the dumps in a log, whichever reading accounts for more bytes. */
function dumpsIn(file: Text): Dump[] {
  const logged = readLog(file.text).flatMap(({ line, dump }) =>
    dump ? { line, bytes: dump.bytes } : [],
  );
  const plain = attemptHex(file);
  if (plain instanceof HexError && logged.length === 0)
    throw new InputError(plain.message, { cause: plain });
  const total = (dumps: Dump[]): number => dumps.reduce((sum, { bytes }) => sum + bytes.length, 0);
  return plain instanceof HexError || total(logged) >= total(plain) ? logged : plain;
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

function print(
  { name }: Decoder,
  { fields, dump, explanation, problem }: Decoded,
  place: { index: number; line: number | undefined; offset: number },
  { json }: DecodeFlags,
  output: Output,
): void {
  if (json) {
    output.line(toJson({ ...place, layout: name, fields, explanation, problem }));
    return;
  }
  output.line(place.index > 1 ? `\n${dump()}` : dump());
  if (explanation) output.line(`\n${paragraph(explanation)}`);
}
