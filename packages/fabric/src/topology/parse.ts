import { printable } from '@ibkit/codec';
import { cablesOf } from './cabling.js';
import { type Includer, Records, type TopologyText } from './records.js';
import { checkLidCount, type Topology, TopologyError } from './topology.js';

/** A topology that was read from text. */
export interface ParsedTopology extends Topology {
  /** What was odd but could be settled. Each is one line that names its place, safe to print. */
  readonly warnings: readonly string[];
}

/** Reads `ibnetdiscover` output or an ibsim topology file. Throws a `TopologyError`. */
export function parseTopology(file: TopologyText, include?: Includer): ParsedTopology {
  const { source, text } = file;
  if (!/\S/.test(text)) throw new TopologyError(`${source}: the file is empty`);
  const records = new Records(include);
  records.read(file);
  if (records.nodes.size === 0) {
    const expected = 'expected the output of ibnetdiscover or an ibsim topology';
    throw new TopologyError(`${source}: no Switch, Ca or Rt line found; ${expected}`);
  }
  const cables = cablesOf(records);
  const { awaitingNode } = records.settings;
  if (awaitingNode) throw awaitingNode.error('no node follows this line; is the file cut off?');
  if (cables.length === 0) throw new TopologyError(`${source}: no cables; is the file cut off?`);

  const nodes = Array.from(records.nodes.values(), ({ spec }) => spec);
  const cabledEndPorts = cables
    .flatMap(({ ends }) => ends)
    .filter(({ node }) => nodes[node]!.kind !== 'switch').length;
  checkLidCount(source, cabledEndPorts + nodes.filter(({ kind }) => kind === 'switch').length);
  return { nodes, cables, warnings: records.warnings.map(printable) };
}
