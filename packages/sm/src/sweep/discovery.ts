import { MAX_DIRECTED_HOPS, NodeDescription, NodeInfo, PortInfo, SwitchInfo } from '@ibkit/mad';
import { DEFAULT_P_KEY } from '@ibkit/packet';
import type { Batch, SmpRequest } from '../smp/request.js';
import { Slab } from '../subnet/bytes.js';
import { type KnownNode, type KnownPort, nameOf, type Path } from '../subnet/known.js';

const DEFAULT_P_KEYS = [DEFAULT_P_KEY];

/** Explores the fabric breadth first, by directed route. */
export class Discovery {
  /** By GUID, the subnet manager's own first. */
  readonly nodes = new Map<bigint, KnownNode>();
  readonly problems: string[] = [];
  /** The subnet manager's own port. */
  home: KnownPort | undefined;

  readonly #kept = new Slab();
  #newNodes: KnownNode[] = [];
  #newPorts: KnownPort[] = [];

  *batches(): Generator<Batch> {
    yield [this.#probe([], undefined)];
    while (this.#newPorts.length > 0) {
      const [nodes, ports] = [this.#newNodes, this.#newPorts];
      this.#newNodes = [];
      this.#newPorts = [];
      yield readNodes(nodes);
      // Cleared before the ports are read, the flag shows any change that the reading missed.
      yield clearPortStateChange(nodes);
      yield readPorts(ports, this.#kept);
      yield this.#probeBeyond(ports);
    }
  }

  *#probeBeyond(ports: KnownPort[]): Batch {
    for (const port of ports) {
      const passesSmpsOn = port.node.kind === 'switch' ? port.number > 0 : port === this.home;
      if (!passesSmpsOn || port.peer || !port.info) continue;
      if (PortInfo.get.portState(port.info) === 'down') continue;
      if (port.path.length < MAX_DIRECTED_HOPS) {
        yield this.#probe(port.path.concat(port.number), port);
      } else {
        const limit = `a directed route ends after ${MAX_DIRECTED_HOPS} hops`;
        this.problems.push(`port ${port.number} of ${nameOf(port.node)} is too far away: ${limit}`);
      }
    }
  }

  #probe(path: Path, from: KnownPort | undefined): SmpRequest {
    const onReply = (data: Uint8Array): void => {
      const { nodeGuid, nodeType, numPorts, localPortNum } = NodeInfo.decode(data);
      if (typeof nodeType === 'number' || localPortNum > numPorts) {
        this.problems.push(
          `the node at directed route ${[0, ...path]} gave an impossible NodeInfo`,
        );
        return;
      }
      const node = this.nodes.get(nodeGuid) ?? this.#addNode(nodeGuid, nodeType, path, data);
      const port =
        node.ports[localPortNum] ??
        this.#addPort(node, localPortNum, path, this.#kept.copy(data, NodeInfo.size));
      if (!from) {
        this.home = port;
      } else if (port === from || (port.peer && port.peer !== from)) {
        this.problems.push(
          `a second node, at directed route ${[0, ...path]}, is also ${nameOf(node)}`,
        );
      } else {
        port.peer = from;
        from.peer = port;
      }
    };
    return { to: path, attribute: 'nodeInfo', modifier: 0, onReply };
  }

  #addNode(guid: bigint, kind: KnownNode['kind'], path: Path, data: Uint8Array): KnownNode {
    const node = {
      guid,
      kind,
      path,
      description: '',
      nodeDescription: this.#kept.take(NodeDescription.size),
      ports: [],
      switchInfo: undefined,
      routes: undefined,
      unconfirmed: undefined,
    };
    this.nodes.set(guid, node);
    this.#newNodes.push(node);
    if (kind !== 'switch') return node;
    const nodeInfo = this.#kept.copy(data, NodeInfo.size);
    for (let i = 0; i <= NodeInfo.get.numPorts(data); i++) this.#addPort(node, i, path, nodeInfo);
    return node;
  }

  #addPort(node: KnownNode, number: number, path: Path, nodeInfo: Uint8Array): KnownPort {
    const port = {
      node,
      number,
      path,
      nodeInfo,
      info: undefined,
      peer: undefined,
      lid: 0,
      lmc: 0,
      pKeys: DEFAULT_P_KEYS,
      written: undefined,
    };
    node.ports[number] = port;
    this.#newPorts.push(port);
    return port;
  }
}

export function readSwitchInfo(node: KnownNode): SmpRequest {
  return { to: node.path, attribute: 'switchInfo', modifier: 0, onReply: keepSwitchInfo(node) };
}

export function writeSwitchInfo(node: KnownNode, data: Uint8Array): SmpRequest {
  return {
    to: node.path,
    attribute: 'switchInfo',
    modifier: 0,
    data,
    onReply: keepSwitchInfo(node),
  };
}

function keepSwitchInfo(node: KnownNode): (data: Uint8Array) => void {
  return (data) => {
    node.switchInfo = data.slice(0, SwitchInfo.size);
  };
}

export function showsPortStateChange({ switchInfo }: KnownNode): boolean {
  return switchInfo !== undefined && SwitchInfo.get.portStateChange(switchInfo);
}

function* readNodes(nodes: KnownNode[]): Batch {
  for (const node of nodes) {
    yield {
      to: node.path,
      attribute: 'nodeDescription',
      modifier: 0,
      onReply(data) {
        node.description = NodeDescription.get.description(data);
        node.nodeDescription.set(data.subarray(0, NodeDescription.size));
      },
    };
    if (node.kind === 'switch') yield readSwitchInfo(node);
  }
}

/** Writing the flag back as it was read clears it. */
function* clearPortStateChange(nodes: KnownNode[]): Batch {
  for (const node of nodes) {
    if (showsPortStateChange(node)) yield writeSwitchInfo(node, node.switchInfo!);
  }
}

function* readPorts(ports: KnownPort[], kept: Slab): Batch {
  for (const port of ports) {
    yield {
      to: port.path,
      attribute: 'portInfo',
      modifier: port.number,
      onReply(data) {
        port.info = kept.copy(data, PortInfo.size);
      },
    };
  }
}
