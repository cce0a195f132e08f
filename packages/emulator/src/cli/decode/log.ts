import { printable } from '@ibkit/codec';
import { dumpLayers, type Finding, FindingSummary, LogReader } from '@ibkit/dissect';
import { type Output, toJson, warn } from '../output.js';
import { decodeUnnamedHex } from './bytes.js';
import type { DecodeFlags } from './flags.js';
import type { Input } from './input.js';
import { indent, paragraph } from './prose.js';

/** The start of the text is kept, in case it turns out to be plain hex and no log. */
const KEPT_FOR_HEX = 2 ** 20;

export async function decodeLog(input: Input, flags: DecodeFlags, output: Output): Promise<void> {
  const { source } = input;
  const summary = new FindingSummary();
  let [found, shown] = [0, 0];
  const reader = new LogReader((finding) => {
    found++;
    if (flags.qp !== undefined && finding.fields.qpn !== flags.qp) return;
    shown++;
    summary.add(finding);
    if (flags.json) output.line(asJson(finding, found, finding === summary.firstError));
  });
  const decoder = new TextDecoder();
  let start = '';
  for await (const piece of input.pieces()) {
    const text = decoder.decode(piece, { stream: true });
    if (start.length <= KEPT_FOR_HEX) start += text;
    reader.push(text);
    await output.flush();
  }
  reader.push(decoder.decode());
  reader.end();

  if (found === 0)
    decodeUnnamedHex({ source, text: start.length > KEPT_FOR_HEX ? '' : start }, flags, output);
  else if (shown === 0)
    warn(`${source}: none of its ${found} findings is of queue pair ${flags.qp}`);
  else if (!flags.json) printSummary(summary, flags, output);
}

function asJson(finding: Finding, index: number, isFirstError: boolean): string {
  const { line, layout, source, title, fields, explanation, isFlush, problem } = finding;
  return toJson({
    index,
    line,
    layout,
    source,
    title,
    fields,
    explanation,
    isFlush,
    isFirstError,
    problem,
  });
}

function printSummary(
  { groups, firstError }: FindingSummary,
  { verbose }: DecodeFlags,
  output: Output,
): void {
  for (const [i, { first, count }] of groups.entries()) {
    if (i > 0) output.line('');
    output.line(
      printable(`line ${first.line}: ${first.source ? `${first.source}: ` : ''}${first.title}`),
    );
    if (count > 1) output.line(paragraph(`Seen ${count} times.`));
    if (first.problem) output.line(paragraph(`Problem: ${first.problem}`));
    if (first.explanation) output.line(paragraph(first.explanation));
    if (verbose && first.dump) output.line(indent(dumpLayers(first.dump.layers, first.dump.bytes)));
  }
  if (firstError && groups.length > 1) {
    output.line(`\nStart at line ${firstError.line}: it is the first error that is not a flush.`);
  }
}
