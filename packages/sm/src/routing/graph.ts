import { activeRate, gigabitsPerSecond, isAggregationNode } from '@ibkit/fabric';
import { PortInfo } from '@ibkit/mad';
import type { KnownNode, KnownPort } from '../subnet.js';

/** The links between switches, as flat arrays. A switch is its index; a link is an edge each way. */
export class SwitchGraph {
  /** The edges of switch `s` are those from `firstEdge[s]` up to `firstEdge[s + 1]`. */
  readonly firstEdge: Int32Array;
  /** For each edge: where it leads, by which port, and the time that it takes over a bit. */
  readonly target: Int32Array;
  readonly port: Uint8Array;
  readonly slowness: Float64Array;
  /** For each switch: the adapter ports on it that can carry traffic. */
  readonly hosts: Int32Array;

  constructor(readonly switches: readonly KnownNode[]) {
    const indexOf = new Map(switches.map((node, index) => [node, index]));
    const edges: KnownPort[] = [];
    this.firstEdge = new Int32Array(switches.length + 1);
    this.hosts = new Int32Array(switches.length);
    for (const [index, node] of switches.entries()) {
      for (const port of node.ports) {
        if (!port?.info || !port.peer?.info) continue;
        if (indexOf.has(port.peer.node)) edges.push(port);
        else if (carriesTraffic(port.peer.node)) this.hosts[index]!++;
      }
      this.firstEdge[index + 1] = edges.length;
    }
    this.target = Int32Array.from(edges, ({ peer }) => indexOf.get(peer!.node)!);
    this.port = Uint8Array.from(edges, ({ number }) => number);
    this.slowness = Float64Array.from(edges, ({ info }) => {
      const rate = activeRate(PortInfo.decode(info!));
      return rate ? 1 / gigabitsPerSecond(rate) : 1;
    });
  }

  get size(): number {
    return this.switches.length;
  }
}

export function carriesTraffic({ kind, description }: KnownNode): boolean {
  return kind !== 'switch' && !isAggregationNode(description);
}
