import { type Finding, FindingSummary, LogReader, MAX_HEX_SIZE } from '@ibkit/dissect';
import { decodePieces } from '../../input/decode-text.js';
import { type Output, toJson, warn } from '../output.js';
import type { DecodeFlags } from './flags.js';
import type { Input } from './input.js';
import { printSummary } from './log-summary.js';
import { decodeUnnamedHex } from './unnamed-hex.js';

export async function decodeLog(input: Input, flags: DecodeFlags, output: Output): Promise<void> {
  const { source } = input;
  const summary = new FindingSummary();
  let index = 0;
  const reader = new LogReader((finding) => {
    if (!finding.isEcho) index++;
    if (!passes(finding, flags)) return;
    summary.add(finding);
    if (flags.json && !finding.isEcho)
      output.line(asJson(finding, index, finding === summary.firstError));
  });
  // Kept in case it turns out to be plain hex and no log.
  let start = '';
  for await (const text of decodePieces(input.pieces())) {
    if (index === 0 && start.length <= MAX_HEX_SIZE) start += text;
    reader.push(text);
    await output.flush();
  }
  reader.end();

  if (index === 0) decodeUnnamedHex({ source, text: start }, flags, output);
  else if (summary.groups.length === 0)
    warn(`${source}: none of its ${index} findings passes the filter`);
  else if (!flags.json) printSummary(summary, flags, output);
}

function passes({ fields }: Finding, { qp, lid }: DecodeFlags): boolean {
  const lids = [fields.lid, fields.remoteLid, fields.lid1, fields.lid2];
  return (qp === undefined || qp === fields.qpn) && (lid === undefined || lids.includes(lid));
}

function asJson(finding: Finding, index: number, isFirstError: boolean): string {
  const { line, layout, source, title, fields, explanation, isError, isFlush } = finding;
  const problem = finding.problem && { message: finding.problem };
  return toJson({
    index,
    line,
    layout,
    source,
    title,
    fields,
    explanation,
    isError,
    isFlush,
    isFirstError,
    problem,
  });
}
