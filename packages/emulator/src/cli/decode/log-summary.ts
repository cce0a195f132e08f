import { printable } from '@ibkit/codec';
import { dumpLayers, type Finding, type FindingGroup, type FindingSummary } from '@ibkit/dissect';
import type { Output } from '../output.js';
import type { DecodeFlags } from './flags.js';
import { indent, paragraph } from './prose.js';

const MOST_LISTED = 8;

export function printSummary(
  { groups, firstError }: FindingSummary,
  { verbose }: DecodeFlags,
  output: Output,
): void {
  for (const [i, group] of groups.entries()) {
    const { line, source, title, problem, explanation } = group.first;
    if (i > 0) output.line('');
    output.line(printable(`line ${line}: ${source ? `${source}: ` : ''}${title}`));
    const paragraphs = [...coverage(group), problem && `Problem: ${problem}`, explanation];
    for (const text of paragraphs) if (text) output.line(paragraph(text));
    if (verbose) output.line(indent(fieldsOf(group.first)));
  }
  if (firstError && groups.length > 1) {
    output.line(`\nStart at line ${firstError.line}: it is the first error that is not a flush.`);
  }
}

function coverage({ count, lines, lastLine, qpns, sources, peers }: FindingGroup): string[] {
  if (count === 1) return [];
  const where =
    count > MOST_LISTED
      ? `${lines.slice(0, MOST_LISTED - 1).join(', ')}, ... ${lastLine}`
      : lines.join(', ');
  return [
    `Seen ${count} times, on lines ${where}.`,
    listed('From', sources, String),
    listed('Queue pairs', qpns, (qpn) => `0x${qpn.toString(16)}`),
    listed('Peers', peers, String),
  ];
}

/** The most frequent first, since a peer that many name is the likely culprit. */
function listed<Key>(
  label: string,
  counts: ReadonlyMap<Key, number>,
  show: (key: Key) => string,
): string {
  const items = [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_LISTED)
    .map(([key, count]) => (count > 1 ? `${show(key)} (${count} times)` : show(key)));
  if (counts.size > MOST_LISTED) items.push('and others');
  return items.length > 0 ? `${label}: ${items.join(', ')}.` : '';
}

function fieldsOf({ dump, fields }: Finding): string {
  if (dump) return dumpLayers(dump.layers, dump.bytes);
  const width = Math.max(...Object.keys(fields).map(({ length }) => length));
  return Object.entries(fields)
    .map(([name, value]) => printable(`  ${name.padEnd(width)}  ${value}`))
    .join('\n');
}
