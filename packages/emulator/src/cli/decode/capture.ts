import { type CapturedPacket, CaptureReader } from '@ibkit/capture';
import {
  CaptureTally,
  type Dissection,
  dumpPacket,
  matchesFilter,
  PacketJsonWriter,
  summarizePacket,
} from '@ibkit/dissect';
import { type Output, warn } from '../output.js';
import type { DecodeFlags } from './flags.js';
import { type Input, reportDamage } from './input.js';
import { indent } from './prose.js';

export async function decodeCapture(
  input: Input,
  flags: DecodeFlags,
  output: Output,
): Promise<void> {
  let startNs: bigint | undefined;
  let shown = 0;
  const { lid, qp, opcode, badCrc } = flags;
  const filter = { lid, qp, opcode, badCrc };
  const tally = new CaptureTally();
  const json = new PacketJsonWriter();
  const flush = (): Promise<void> => (flags.json ? output.write(json.take()) : output.flush());
  const reader = new CaptureReader((captured) => {
    startNs ??= captured.timeNs;
    const dissection = tally.dissect(captured);
    if (!dissection || !matchesFilter(dissection, filter)) return;
    shown++;
    const { index, timeNs, wireLength } = captured;
    if (flags.json) json.write(dissection, { index, time: seconds(timeNs), length: wireLength });
    else output.line(asLine(captured, dissection, startNs));
    if (flags.verbose) output.line(`${indent(dumpPacket(dissection))}\n`);
  });
  try {
    for await (const piece of input.pieces()) {
      reader.push(piece);
      await flush();
    }
    reader.end();
  } catch (error) {
    await flush();
    reportDamage(input.source, error);
  }
  for (const note of tally.notes(reader.frames)) warn(`${input.source}: ${note}`);
  if (tally.packets > 0 && shown === 0)
    warn(`${input.source}: none of its ${tally.packets} packets passes the filter`);
}

function asLine(
  { index, timeNs }: CapturedPacket,
  dissection: Dissection,
  startNs: bigint,
): string {
  return `${String(index).padStart(5)} ${seconds(timeNs - startNs).padStart(12)}  ${summarizePacket(dissection)}`;
}

/** As text, since a number would lose the nanoseconds. */
function seconds(ns: bigint): string {
  if (ns < 0n) return `-${seconds(-ns)}`;
  const digits = String(ns).padStart(10, '0');
  return `${digits.slice(0, -9)}.${digits.slice(-9)}`;
}
