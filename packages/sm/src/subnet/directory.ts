import { NodeInfo } from '@ibkit/mad';
import { buildGid } from '@ibkit/packet';
import { isEndPort, type KnownNode, type KnownPort, portsOf, SUBNET_PREFIX } from './known.js';

/** The subnet as one sweep found it, with its end ports by address. */
export class Directory {
  /** Those that have a LID, in its order. */
  readonly endPorts: readonly KnownPort[];
  readonly #byLid: (KnownPort | undefined)[] = [];
  #byGuid: Map<bigint, KnownPort> | undefined;

  constructor(
    readonly nodes: ReadonlyMap<bigint, KnownNode>,
    /** The subnet manager's own port. */
    readonly home: KnownPort,
  ) {
    this.endPorts = [...portsOf(nodes.values())]
      .filter((port) => isEndPort(port) && port.lid)
      .sort((a, b) => a.lid - b.lid);
    for (const port of this.endPorts) {
      for (let i = 0; i < 1 << port.lmc; i++) this.#byLid[port.lid + i] = port;
    }
  }

  withLid(lid: number): KnownPort | undefined {
    return this.#byLid[lid];
  }

  withGuid(guid: bigint): KnownPort | undefined {
    this.#byGuid ??= new Map(this.endPorts.map((port) => [guidOf(port), port]));
    return this.#byGuid.get(guid);
  }

  withGid(gid: Uint8Array): KnownPort | undefined {
    const view = new DataView(gid.buffer, gid.byteOffset);
    return view.getBigUint64(0) === SUBNET_PREFIX ? this.withGuid(view.getBigUint64(8)) : undefined;
  }
}

export function guidOf({ nodeInfo }: KnownPort): bigint {
  return NodeInfo.get.portGuid(nodeInfo);
}

export function gidOf(guid: bigint, prefix: bigint = SUBNET_PREFIX): Uint8Array {
  return buildGid(prefix, guid);
}
