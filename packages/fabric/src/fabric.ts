import { CREDIT_BLOCK_SIZE } from '@ibkit/packet';
import { guidOf } from './guid.js';
import { type Frame, FramePool } from './link/frame.js';
import { MAX_CREDITS } from './link/lane.js';
import { type LinkRate, SPEEDS, WIDTH_BITS } from './link/rate.js';
import { type LinkStreams, linkStreams } from './link/streams.js';
import { connect, disconnect } from './link/training.js';
import { tapHook, type WireHook, withHook, withoutHook } from './link/wire.js';
import { FabricNode } from './node.js';
import type { Port } from './port.js';
import { SharedSettings } from './ports/settings.js';
import { Random } from './random.js';
import { Clock } from './time/clock.js';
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

/** Sees a packet as its sender starts to put it on the wire. `packet` is valid only for the call. */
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
  /** @internal */
  hasLinkPacketObservers = false;
  #links: readonly (readonly [Port, Port])[];
  #packetHops = 0;

  constructor(topology: Topology, options: FabricOptions = {}) {
    const { seed = 1, linkLatencyNs = 50, switchLatencyNs = 100, bufferBlocks = 1024 } = options;
    if (!(linkLatencyNs >= 0 && switchLatencyNs >= 0)) {
      throw new RangeError('a latency must be 0 ns or more');
    }
    if (!(bufferBlocks >= FEWEST_BUFFER_BLOCKS && bufferBlocks <= MAX_CREDITS)) {
      throw new RangeError(`bufferBlocks must be from ${FEWEST_BUFFER_BLOCKS} to ${MAX_CREDITS}`);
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

  /** The node with this id, or else the first with this description, or with this GUID or a port's. */
  findNode(name: string): FabricNode | undefined {
    const guid = guidOf(name);
    return (
      this.nodes.find(({ spec }) => spec.id === name) ??
      this.nodes.find(({ spec }) => spec.description === name) ??
      this.nodes.find(({ description }) => description === name) ??
      this.nodes.find(({ spec }) => spec.guid === guid) ??
      this.nodes.find(({ ports }) => ports.some((port) => port.guid === guid))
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

  /** Shows `tap` every packet once, until the returned function is called. */
  tap(tap: Tap): () => void {
    return this.hook(tapHook(tap, true));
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
