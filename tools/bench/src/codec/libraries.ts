// The libraries, set up from the same tables. They are spared the checks, booleans and names.
import type { Layout } from '@ibkit/codec';
import { Parser } from 'binary-parser';
import type { BitView } from 'bit-buffer';

interface Run {
  readonly name: string;
  readonly start: number;
  readonly bits: number;
}

/** In wire order. */
function runsOf({ fields }: Layout): Run[] {
  return fields
    .map(({ name, spans, field }) => ({ name, start: spans[0]!.start, bits: field.bits }))
    .sort((a, b) => a.start - b.start);
}

export function binaryParser(layout: Layout): Parser {
  const parser = new Parser();
  for (const { name, start, bits } of runsOf(layout)) {
    const isWhole = start % 8 === 0 && [8, 16, 32, 64].includes(bits);
    parser[(isWhole ? `uint${bits}` : `bit${bits}`) as 'uint8'](name);
  }
  return parser;
}

// For bit-buffer, one call for each field in a straight line, as its users write them.
function read({ start, bits }: Run): string {
  if (bits <= 32) return `view.getBits(8 * o + ${start}, ${bits}, false)`;
  const half = (from: number): string => `BigInt(view.getBits(8 * o + ${from}, 32, false))`;
  return `${half(start)} << 32n | ${half(start + 32)}`;
}

function write({ name, start, bits }: Run): string {
  const set = (from: number, value: string, width: number): string =>
    `view.setBits(8 * o + ${from}, ${value}, ${width});`;
  if (bits <= 32) return set(start, `v.${name}`, bits);
  const low = set(start + 32, `Number(v.${name} & 0xffffffffn)`, 32);
  return set(start, `Number(v.${name} >> 32n)`, 32) + low;
}

export interface BitBufferCoder {
  decode(view: BitView, o: number): object;
  encode(v: object, view: BitView, o: number): void;
  /** Adds up some fields. */
  sum(view: BitView, o: number): number;
}

export function bitBuffer(layout: Layout, summed: readonly string[]): BitBufferCoder {
  const runs = runsOf(layout);
  const terms = runs.filter(({ name }) => summed.includes(name)).map(read);
  return new Function(`return {
    decode: (view, o) => ({ ${runs.map((run) => `${run.name}: ${read(run)}`).join()} }),
    encode(v, view, o) { ${runs.map(write).join('')} },
    sum: (view, o) => ${terms.join('+')},
  }`)();
}

/** A decoded value as the libraries have it: every field there, and each a number. */
export function asNumbers({ fields }: Layout, value: object): object {
  const members = fields.map(({ name, field }) => {
    const member = (value as Record<string, unknown>)[name] ?? 0;
    if (typeof member === 'string') return [name, field.names![member]];
    return [name, typeof member === 'boolean' ? Number(member) : member];
  });
  return Object.fromEntries(members);
}
