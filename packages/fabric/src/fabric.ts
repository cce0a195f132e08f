import { ArgumentError, checkKeys, type KeyTable } from '@ibkit/codec';
import { CREDIT_BLOCK_SIZE } from '@ibkit/packet';
import { guidOf } from './guid.js';
import { type Frame, FramePool } from './link/frame.js';
import { MAX_CREDITS } from './link/lane.js';
import { type LinkRate, SPEEDS, WIDTH_BITS } from './link/rate.js';
import { type LinkStreams, linkStreams } from './link/streams.js';
import { connect, disconnect } from './link/training.js';
import { tapHook, type WireHook, withHook, withoutHook } from './link/wire.js';
import { Listeners } from './management/listeners.js';
import { FabricNode } from './node.js';
import type { Port } from './port.js';
import { droppedAt } from './ports/counters.js';
import { SharedSettings } from './ports/settings.js';
import { Random } from './random.js';
import { Clock } from './time/clock.js';
import { checkTopology } from './topology/check.js';
import { type CableEnd, type Topology, TopologyError } from './topology/topology.js';

/** The physical constants of a fabric, and its seed. */
export interface FabricOptions {
  /** 1 unless given. */
  readonly seed?: number | undefined;
  /** From one port to its peer. 50 unless given. */
  readonly linkLatencyNs?: number | undefined;
  /** From a packet's first byte entering a switch to its leaving. 100 unless given. */
  readonly switchLatencyNs?: number | undefined;
  /** Each lane's receive buffer, in 64-byte blocks: 66 to 2048. 1024 unless given. */
  readonly bufferBlocks?: number | undefined;
}

const OPTIONS: KeyTable<FabricOptions> = {
  seed: true,
  linkLatencyNs: true,
  switchLatencyNs: true,
  bufferBlocks: true,
};

/** Sees a packet as its sender starts to send it. `packet` is valid only for the call. */
export type Tap = (packet: Uint8Array, timeNs: number, sender: Port) => void;

/** Room for one packet at the largest MTU, with every header. */
const FEWEST_BUFFER_BLOCKS = Math.ceil((4096 + 126) / CREDIT_BLOCK_SIZE);

/** A topology, powered on: every link is trained, and waits for a subnet manager. */
export class Fabric {
  /** Nothing happens until it is run. */
  readonly clock: Clock = new Clock();
  /** The only source of chance, started from the seed. */
  readonly random: Random;
  /** In the topology's order. */
  readonly nodes: readonly FabricNode[];

  /** @internal */
  readonly linkLatencyNs: number;
  /** @internal */
  readonly switchLatencyNs: number;
  /** @internal */
  readonly bufferBlocks: number;
  /** @internal */
  readonly streams: LinkStreams = linkStreams(this.clock);
  /** @internal */
  readonly settings: SharedSettings = new SharedSettings();
  /** @internal */
  readonly frames: FramePool = new FramePool();
  /** @internal Those that see every hop of every packet. */
  hooks: readonly WireHook[] | undefined = undefined;
  /** @internal For packets that cross no link. */
  readonly taps: Listeners<Tap> = new Listeners();
  /** @internal */
  hasLinkPacketObservers = false;
  #links: readonly (readonly [Port, Port])[];
  #packetHops = 0;

  constructor(topology: Topology, options: FabricOptions = {}) {
    checkTopology(topology);
    checkKeys('a fabric', options, OPTIONS);
    const { seed = 1, linkLatencyNs = 50, switchLatencyNs = 100, bufferBlocks = 1024 } = options;
    if (![linkLatencyNs, switchLatencyNs].every((ns) => Number.isFinite(ns) && ns >= 0)) {
      throw new ArgumentError('a latency must be 0 ns or more');
    }
    if (!(bufferBlocks >= FEWEST_BUFFER_BLOCKS && bufferBlocks <= MAX_CREDITS)) {
      throw new ArgumentError(
        `bufferBlocks must be from ${FEWEST_BUFFER_BLOCKS} to ${MAX_CREDITS}`,
      );
    }
    this.random = new Random(seed);
    this.linkLatencyNs = linkLatencyNs;
    this.switchLatencyNs = switchLatencyNs;
    this.bufferBlocks = Math.floor(bufferBlocks);
    this.nodes = topology.nodes.map((spec) => new FabricNode(this, spec));
    this.#links = topology.cables.map(({ ends, rate }, index) => {
      const [a, b] = [this.#freePort(ends[0], index), this.#freePort(ends[1], index)];
      if (a === b) throw new TopologyError(`cable ${index} joins a port to itself`);
      if (!WIDTH_BITS.has(rate.width) || !SPEEDS.has(rate.speed)) {
        throw new TopologyError(`cable ${index}: there is no rate ${rate.width}x${rate.speed}`);
      }
      connect(a, b, rate);
      return [a, b];
    });
  }

  /** The two ends of each cable, pulled or not, in the topology's order. */
  get links(): readonly (readonly [Port, Port])[] {
    return this.#links;
  }

  /** How many times a packet has crossed a link. */
  get packetHops(): number {
    return this.#packetHops;
  }

  /** How many packets ports and switches have thrown away, or `drop` faults have taken. */
  get droppedPackets(): number {
    let dropped = 0;
    for (const { ports } of this.nodes)
      for (const { counters } of ports) dropped += droppedAt(counters);
    return dropped;
  }

  /**
   * The node with this id, or else with this description, or else with this GUID or a port's. Throws a
   * `TopologyError` if several nodes have the description.
   */
  findNode(name: string): FabricNode | undefined {
    const { nodes } = this;
    const byId = nodes.find(({ spec }) => spec.id === name);
    if (byId) return byId;
    const described = nodes.filter(
      (node) => node.description === name || node.spec.description === name,
    );
    if (described.length > 1) {
      throw new TopologyError(
        `${described.length} nodes are called "${name}": give an id, such as "${described[0]!.spec.id}"`,
      );
    }
    const guid = guidOf(name);
    return (
      described[0] ??
      nodes.find(({ spec }) => spec.guid === guid) ??
      nodes.find(({ ports }) => ports.some((port) => port.guid === guid))
    );
  }

  /**
   * A frame for a well-formed packet of `length` bytes, which the caller writes into its `buffer`.
   * It gets the right CRCs, but only if someone comes to look at them.
   */
  allocateFrame(length: number): Frame {
    return this.frames.take(length);
  }

  /** A frame that holds exactly these bytes, CRCs included, sound or not. */
  frameOf(packet: Uint8Array): Frame {
    const frame = this.frames.take(packet.length);
    frame.buffer.set(packet);
    frame.crcs = 'given';
    return frame;
  }

  /** Shows `tap` every packet once, also one that a port sends to itself, until the returned function is called. */
  tap(tap: Tap): () => void {
    const [unhook, remove] = [this.hook(tapHook(tap, true)), this.taps.add(tap)];
    return () => {
      unhook();
      remove();
    };
  }

  /** @internal */
  hook(hook: WireHook): () => void {
    this.hooks = withHook(this.hooks, hook);
    return () => {
      this.hooks = withoutHook(this.hooks, hook);
    };
  }

  /** @internal Joins two ports whose links are down, and takes their old cables away. */
  recable(a: Port, b: Port, rate: LinkRate): void {
    for (const end of [a.peer, b.peer, a, b]) if (end) disconnect(end);
    this.#links = [...this.#links.filter(([end]) => end.peer), [a, b]];
    connect(a, b, rate);
  }

  /** @internal */
  countHop(): void {
    this.#packetHops++;
  }

  #freePort(end: CableEnd, cable: number): Port {
    const port = end.port > 0 ? this.nodes[end.node]?.port(end.port) : undefined;
    if (port && !port.peer) return port;
    const fault = port ? 'already has a cable' : 'does not exist';
    throw new TopologyError(`cable ${cable}: port ${end.port} of node ${end.node} ${fault}`);
  }
}
