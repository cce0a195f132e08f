// Service levels and lane arbitration.
import { PortInfo, SlToVlMappingTable, VlArbitrationTable } from '@ibkit/mad';
import { MANAGEMENT_VL } from '@ibkit/packet';
import type { SubnetManagerOptions, VlArbitration } from '../options.js';
import type { Batch } from '../smp/request.js';
import type { KnownPort } from '../subnet/known.js';
import { writeBlock } from './blocks.js';

const ENTRIES_PER_BLOCK = 32;
const PRIORITIES = [
  { priority: 'low', firstBlock: 1, capacity: 'vlArbitrationLowCap' },
  { priority: 'high', firstBlock: 3, capacity: 'vlArbitrationHighCap' },
] as const;

/** A lane that the link lacks wraps round to one that it has. */
function fold(vl: number, { info }: KnownPort): number {
  return vl === MANAGEMENT_VL ? vl : vl % 2 ** Math.max(0, PortInfo.get.operationalVls(info!) - 1);
}

/** A line for each way in which the links will not carry traffic as the options say. */
export function laneProblems(
  ports: readonly KnownPort[],
  { slToVl = [], vlArbitration }: SubnetManagerOptions,
): string[] {
  const turns = [...(vlArbitration?.low ?? []), ...(vlArbitration?.high ?? [])];
  const lanes = [...new Set([...slToVl, ...turns.map(({ vl }) => vl)])];
  const problems = lanes.flatMap((vl) => {
    const port = ports.find((each) => each.peer && fold(vl, each) !== vl);
    return port ? `some links have no lane ${vl}, and use lane ${fold(vl, port)} for it` : [];
  });
  const [first = 0] = slToVl;
  if (vlArbitration && !turns.some(({ vl, weight }) => vl === first && weight > 0)) {
    problems.push(`vlArbitration gives no turn to lane ${first}, which SL 0 and the SA use`);
  }
  return problems;
}

export function* writeSlToVlTables(ports: readonly KnownPort[], slToVl: readonly number[]): Batch {
  for (const port of ports) {
    if (!port.peer) continue;
    const data = SlToVlMappingTable.encode({ vls: slToVl.map((vl) => fold(vl, port)) });
    // A switch has a table for each port that a packet can come from.
    const { kind, ports: inputs } = port.node;
    const [first, ...rest] =
      kind === 'switch' ? inputs.map((_, from) => (from << 8) | port.number) : [0];
    yield* writeBlock(port, 'slToVlMappingTable', first!, data, rest);
  }
}

export function* writeArbitrationTables(
  ports: readonly KnownPort[],
  arbitration: VlArbitration,
  problems: string[],
): Batch {
  for (const { priority, firstBlock, capacity } of PRIORITIES) {
    const wanted = arbitration[priority] ?? [];
    let fewest = wanted.length;
    for (const port of ports) {
      if (!port.peer) continue;
      const room = Math.min(PortInfo.get[capacity](port.info!), 2 * ENTRIES_PER_BLOCK);
      fewest = Math.min(fewest, room);
      for (let start = 0; start < room; start += ENTRIES_PER_BLOCK) {
        const entries = wanted
          .slice(start, Math.min(start + ENTRIES_PER_BLOCK, room))
          .map(({ vl, weight }) => ({ vl: fold(vl, port), weight }));
        const block = firstBlock + start / ENTRIES_PER_BLOCK;
        const modifier = (block << 16) | (port.node.kind === 'switch' ? port.number : 0);
        const data = VlArbitrationTable.encode({ entries });
        yield* writeBlock(port, 'vlArbitrationTable', modifier, data);
      }
    }
    if (fewest < wanted.length) {
      problems.push(`some ports hold only ${fewest} entries of vlArbitration.${priority}`);
    }
  }
}
