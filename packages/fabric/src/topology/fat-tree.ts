import { checkKeys } from '@ibkit/codec';
import { checkLidCount, RATE_KEYS, refuse } from './check.js';
import type { LinkRate } from './rate.js';
import { type Cable, type NodeSpec, type Topology, TopologyError } from './topology.js';

const MELLANOX = 0x2c9;
const MODELS = {
  switch: { prefix: 'S', deviceId: 0xbd36, guidBase: 0x0002c902_00000000n },
  adapter: { prefix: 'H', deviceId: 0x673c, guidBase: 0x0002c903_00000000n },
} as const;

/**
 * A full fat tree of switches with `radix` ports, in 2 or 3 levels, with `2 * (radix / 2) ** levels`
 * hosts. Nodes are described as `leaf-0`, `spine-0`, `core-0`, `host-0` and so on.
 */
export function fatTree(
  radix: number,
  levels: number,
  rate: LinkRate = { width: 4, speed: 'QDR' },
): Topology {
  const name = `fat-tree:${radix}x${levels}`;
  checkKeys(`${name}: rate`, rate, RATE_KEYS, refuse);
  if (radix % 2 !== 0 || radix < 4 || radix > 254) {
    throw new TopologyError(`${name}: the radix must be even, from 4 to 254`);
  }
  if (levels !== 2 && levels !== 3) throw new TopologyError(`${name}: it must have 2 or 3 levels`);

  const half = radix / 2;
  const hostCount = 2 * half ** levels;
  const leafCount = hostCount / half;
  const spineCount = levels === 2 ? half : leafCount;
  const coreCount = levels === 2 ? 0 : half * half;
  const [firstSpine, firstCore] = [leafCount, leafCount + spineCount];
  const firstHost = firstCore + coreCount;
  checkLidCount(name, firstHost + hostCount);

  const nodes: NodeSpec[] = [];
  const addTier = (tier: string, count: number): void => {
    const kind = tier === 'host' ? 'adapter' : 'switch';
    const { prefix, deviceId, guidBase } = MODELS[kind];
    for (let i = 0; i < count; i++) {
      // Sixteen apart, which leaves room for port GUIDs.
      const guid = guidBase + 16n * BigInt(1 + (kind === 'adapter' ? i : nodes.length));
      nodes.push({
        kind,
        id: `${prefix}-${guid.toString(16).padStart(16, '0')}`,
        description: `${tier}-${i}`,
        guid,
        systemImageGuid: guid,
        vendorId: MELLANOX,
        deviceId,
        portCount: kind === 'adapter' ? 1 : radix,
        addresses: [],
      });
    }
  };
  addTier('leaf', leafCount);
  addTier('spine', spineCount);
  addTier('core', coreCount);
  addTier('host', hostCount);

  const cables: Cable[] = [];
  const join = (node: number, port: number, peer: number, peerPort: number): void => {
    const ends = [
      { node, port },
      { node: peer, port: peerPort },
    ] as const;
    cables.push({ ends, rate });
  };
  const leavesPerPod = levels === 2 ? radix : half;
  for (let leaf = 0; leaf < leafCount; leaf++) {
    const podSpines = firstSpine + Math.floor(leaf / leavesPerPod) * half;
    for (let i = 0; i < half; i++) join(leaf, 1 + i, firstHost + leaf * half + i, 1);
    for (let i = 0; i < half; i++)
      join(leaf, 1 + half + i, podSpines + i, 1 + (leaf % leavesPerPod));
  }
  for (let spine = 0; coreCount > 0 && spine < spineCount; spine++) {
    const [pod, planeCores] = [Math.floor(spine / half), firstCore + (spine % half) * half];
    for (let i = 0; i < half; i++) join(firstSpine + spine, 1 + half + i, planeCores + i, 1 + pod);
  }
  return { nodes, cables };
}
