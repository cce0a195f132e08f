// Turns what a message's pattern matched into fields.
import { describeCompletionStatus, describeVendorSyndrome, hermon } from '@ibkit/prm';
import { type JsonObject, jsonOf } from '../json.js';
import type { Message } from './messages.js';
import { statusOfWords } from './status-words.js';

export interface Stated {
  readonly fields: JsonObject;
  readonly problem?: string;
}

const TEXTS = new Set(['peer', 'operation', 'gid', 'verb']);

export function statedBy({ format, values }: Message): Stated {
  const { words, status, vendorSyndrome, inHex, lastByte, ...others } = values;
  const fields: JsonObject = { ...format.implies };
  for (const [name, text] of Object.entries(others)) {
    const value = TEXTS.has(name) ? text : numberOf(text, format.radix ?? 10);
    if (value !== undefined) fields[name] = value;
  }
  const number = status ? Number(status) : words && statusOfWords(words);
  if (typeof number === 'number') {
    fields.status = number;
    const syndrome = describeCompletionStatus(number)?.syndrome;
    if (syndrome !== undefined) fields.syndrome = syndrome;
  }
  if (format.layout === hermon.ErrorCqe.name) addMlx4Fields(fields, lastByte);
  if (vendorSyndrome === undefined) return { fields };

  const readings = readingsOf(vendorSyndrome, inHex ? 16 : format.radix, fields.syndrome as number);
  if (readings.length === 1) fields.vendorSyndrome = readings[0]!;
  if (readings.length < 2) return { fields };
  return { fields, problem: `vendor syndrome ${vendorSyndrome} may be decimal or hex` };
}

function numberOf(text: string, radix: number): number | undefined {
  const isHex = radix === 16 || /^0x/i.test(text);
  const value = isHex ? Number.parseInt(text, 16) : /^\d+$/.test(text) ? Number(text) : Number.NaN;
  return value < 2 ** 32 ? value : undefined;
}

/** Where the base is not known, a vendor syndrome must fit a byte, and is likely a documented one. */
function readingsOf(text: string, radix: number | undefined, syndrome: number): number[] {
  const numbers = (radix ? [radix] : [10, 16]).flatMap((base) => numberOf(text, base) ?? []);
  const all = [...new Set(numbers)];
  const bytes = all.filter((value) => value <= 0xff);
  const known = bytes.filter((vendorSyndrome) =>
    describeVendorSyndrome({ syndrome, vendorSyndrome }),
  );
  return [known, bytes, all].find((readings) => readings.length === 1) ?? all;
}

function addMlx4Fields(fields: JsonObject, lastByte: string | undefined): void {
  // Older releases of libmlx4 swap the 16-bit index as if it had 32 bits.
  if ((fields.wqeCounter as number) > 0xffff)
    fields.wqeCounter = (fields.wqeCounter as number) >>> 16;
  if (lastByte === undefined) return;
  const bytes = new Uint8Array(hermon.ErrorCqe.size);
  bytes[bytes.length - 1] = Number.parseInt(lastByte, 16);
  const { opcode, isSend } = jsonOf(hermon.ErrorCqe, bytes);
  Object.assign(fields, { opcode, isSend });
}
