import { checkKeys, type KeyTable } from '@ibkit/codec';
import { checkAddresses } from './addresses.js';
import { cablesOf } from './cabling.js';
import { checkAddressSpace, checkPortCount, refuse } from './check.js';
import { type Includer, Records, type TopologyText } from './records.js';
import { type Topology, TopologyError } from './topology.js';

/** A topology that was read from text. */
export interface ParsedTopology extends Topology {
  /** What was odd but could be settled. Each is one line that names its place, safe to print. */
  readonly warnings: readonly string[];
}

const FILE_KEYS: KeyTable<TopologyText> = { source: 0, text: 0 };

/** Reads `ibnetdiscover` output or an ibsim topology file. Throws a `TopologyError`. */
export function parseTopology(file: TopologyText, include?: Includer): ParsedTopology {
  checkKeys('parseTopology', file, FILE_KEYS, refuse);
  const { source, text } = file;
  if (typeof text !== 'string') throw new TopologyError(`${source}: the text must be a string`);
  if (!/\S/.test(text)) throw new TopologyError(`${source}: the file is empty`);
  const records = new Records(include);
  records.read(file);
  if (records.nodes.size === 0) {
    const expected = 'expected the output of ibnetdiscover or an ibsim topology';
    throw new TopologyError(`${source}: no Switch, Ca or Rt line found; ${expected}`);
  }
  const nodes = Array.from(records.nodes.values(), ({ spec }) => spec);
  checkPortCount(source, nodes);
  const cables = cablesOf(records);
  const { awaitingNode } = records.settings;
  if (awaitingNode) throw awaitingNode.error('no node follows this line; is the file cut off?');
  if (cables.length === 0) throw new TopologyError(`${source}: no cables; is the file cut off?`);
  checkAddressSpace(source, { nodes, cables });
  checkAddresses(records);
  records.settings.finish();
  return { nodes, cables, warnings: records.warnings.list() };
}
