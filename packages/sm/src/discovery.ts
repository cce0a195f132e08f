import { MAX_DIRECTED_HOPS, NodeDescription, NodeInfo, PortInfo, SwitchInfo } from '@ibkit/mad';
import type { Batch, SmpRequest } from './smp-client.js';
import { type KnownNode, type KnownPort, nameOf, type Path } from './subnet.js';

/** Explores the fabric breadth first, by directed route. */
export class Discovery {
  /** By GUID, the subnet manager's own first. */
  readonly nodes = new Map<bigint, KnownNode>();
  readonly problems: string[] = [];
  /** The subnet manager's own port. */
  home: KnownPort | undefined;

  #newNodes: KnownNode[] = [];
  #newPorts: KnownPort[] = [];

  *batches(): Generator<Batch> {
    yield [this.#probe([], undefined)];
    while (this.#newPorts.length > 0) {
      const [nodes, ports] = [this.#newNodes, this.#newPorts];
      this.#newNodes = [];
      this.#newPorts = [];
      yield readDetails(nodes, ports);
      yield this.#probeBeyond(ports);
    }
  }

  *#probeBeyond(ports: KnownPort[]): Batch {
    for (const port of ports) {
      const passesSmpsOn = port.node.kind === 'switch' ? port.number > 0 : port === this.home;
      if (!passesSmpsOn || port.peer || !port.info) continue;
      if (PortInfo.get.portState(port.info) === 'down') continue;
      if (port.path.length < MAX_DIRECTED_HOPS) {
        yield this.#probe([...port.path, port.number], port);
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
      const node = this.nodes.get(nodeGuid) ?? this.#addNode(nodeGuid, nodeType, numPorts, path);
      const port = node.ports[localPortNum] ?? this.#addPort(node, localPortNum, path);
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
    return { to: path, attribute: 'nodeInfo', onReply };
  }

  #addNode(guid: bigint, kind: KnownNode['kind'], portCount: number, path: Path): KnownNode {
    const node = { guid, kind, portCount, path, description: '', ports: [], switchInfo: undefined };
    this.nodes.set(guid, node);
    this.#newNodes.push(node);
    if (kind === 'switch') for (let i = 0; i <= portCount; i++) this.#addPort(node, i, path);
    return node;
  }

  #addPort(node: KnownNode, number: number, path: Path): KnownPort {
    const port = { node, number, path, info: undefined, peer: undefined, lid: 0 };
    node.ports[number] = port;
    this.#newPorts.push(port);
    return port;
  }
}

function* readDetails(nodes: KnownNode[], ports: KnownPort[]): Batch {
  for (const node of nodes) {
    yield {
      to: node.path,
      attribute: 'nodeDescription',
      onReply(data) {
        node.description = NodeDescription.get.description(data);
      },
    };
    if (node.kind !== 'switch') continue;
    yield {
      to: node.path,
      attribute: 'switchInfo',
      onReply(data) {
        node.switchInfo = data.slice(0, SwitchInfo.size);
      },
    };
  }
  for (const port of ports) {
    yield {
      to: port.path,
      attribute: 'portInfo',
      modifier: port.number,
      onReply(data) {
        port.info = data.slice(0, PortInfo.size);
      },
    };
  }
}
