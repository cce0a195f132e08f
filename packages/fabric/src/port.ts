import { MANAGEMENT_VL } from '@ibkit/packet';
import { Channel, vlOf } from './link/channel.js';
import type { Frame } from './link/frame.js';
import { MAX_CREDITS } from './link/lane.js';
import { sendLinkPacket } from './link/link-packets.js';
import { DEFAULT_RATE, type LinkRate } from './link/rate.js';
import type { FabricNode } from './node.js';
import type { PortAddress } from './topology/topology.js';

/** SMPs flow from `initialize` on; a port receives data from `armed` on and sends it when `active`. */
export type PortState = 'down' | 'initialize' | 'armed' | 'active';

/** A link trains when one end is `polling` and the other is not `disabled`. */
export type PhysicalState = 'sleep' | 'polling' | 'disabled' | 'linkUp';

/** What a port has carried and dropped. Bytes run from the LRH through the VCRC. */
export interface PortCounters {
  transmittedPackets: number;
  transmittedBytes: number;
  receivedPackets: number;
  receivedBytes: number;
  /** Packets that could not be sent: the link was not active, or lacked their lane. */
  transmitDiscards: number;
  /** Packets that arrived damaged, malformed or in a state that does not take them. */
  receiveErrors: number;
  /** Packets that their sender had marked as bad. */
  remotePhysicalErrors: number;
  /** Packets for which a switch had no route. */
  relayErrors: number;
  /** Packets that came without credit and found no room. */
  bufferOverruns: number;
}

/** The data lanes and the MTU code that every port is capable of. */
export const DATA_VL_CAP = 8;
export const MTU_CAP = 5;

const LINK_LOCAL_PREFIX = 0xfe80_0000_0000_0000n;

/** One port of a node. A switch also has a port 0, with its address and no cable. */
export class Port {
  readonly node: FabricNode;
  readonly number: number;
  readonly guid: bigint;
  /** 0 until a topology file or a subnet manager gives it one. */
  lid: number;
  /** The port answers to 2 to this power LIDs. */
  lmc: number;
  gidPrefix: bigint = LINK_LOCAL_PREFIX;
  smLid = 0;
  /** A subnet manager runs here. */
  isSm = false;
  /** The MTU code that the subnet manager set: 1 (256 bytes) to 5 (4096). */
  mtuCode: number = MTU_CAP;
  /** How many data lanes are in use, from VL 0 up. */
  dataVls: number = DATA_VL_CAP;
  readonly counters: PortCounters = {
    transmittedPackets: 0,
    transmittedBytes: 0,
    receivedPackets: 0,
    receivedBytes: 0,
    transmitDiscards: 0,
    receiveErrors: 0,
    remotePhysicalErrors: 0,
    relayErrors: 0,
    bufferOverruns: 0,
  };

  /** @internal Towards the peer, while the link is up. */
  channel: Channel | undefined = undefined;
  #peer: Port | undefined = undefined;
  #rate = DEFAULT_RATE;
  #state: PortState = 'down';
  #physicalState: PhysicalState = 'polling';
  #creditOverrides: (number | undefined)[] | undefined = undefined;

  /** @internal */
  constructor(node: FabricNode, { port, guid, lid, lmc }: PortAddress) {
    this.node = node;
    this.number = port;
    this.guid = guid;
    this.lid = lid;
    this.lmc = lmc;
    if (port === 0) {
      this.#physicalState = 'linkUp';
      this.#state = node.spec.enhancedPort0 ? 'initialize' : 'active';
    }
  }

  /** The port at the other end of the cable. */
  get peer(): Port | undefined {
    return this.#peer;
  }

  get rate(): LinkRate {
    return this.#rate;
  }

  get state(): PortState {
    return this.#state;
  }

  get physicalState(): PhysicalState {
    return this.#physicalState;
  }

  hasLid(lid: number): boolean {
    return this.lid !== 0 && lid >> this.lmc === this.lid >> this.lmc;
  }

  /** Whether a packet is waiting to go out on a lane. */
  hasBacklog(vl: number): boolean {
    return this.channel?.lane(vl).head !== undefined;
  }

  /** Takes over a frame, and sends it on the lane that its LRH names. */
  send(frame: Frame): void {
    if (frame.released) throw new Error('this frame has already been released');
    const { clock } = this.node.fabric;
    // A packet that is still coming in over a slower link must not run dry on its way out.
    const earliestNs = frame.tailNs - (this.channel?.durationNs(frame) ?? 0);
    if (earliestNs <= clock.now) {
      this.enqueue(frame);
    } else {
      frame.waitingFor = this;
      clock.schedule(earliestNs, frame);
    }
  }

  /** Sends any bytes as a link packet. The peer obeys a sound flow control packet. */
  sendLinkPacket(packet: Uint8Array): void {
    if (this.channel) sendLinkPacket(this.channel, new Uint8Array(packet));
  }

  /** Advertises a buffer of `blocks` on a lane, whatever its real size; `undefined` ends that. */
  overrideCredits(vl: number, blocks: number | undefined): void {
    if (!isWithin(vl, MANAGEMENT_VL - 1)) throw new RangeError(`VL ${vl} is not a data lane`);
    if (!isWithin(blocks ?? 0, MAX_CREDITS)) {
      throw new RangeError(`a port can grant 0 to ${MAX_CREDITS} blocks, not ${blocks}`);
    }
    this.#creditOverrides ??= [];
    this.#creditOverrides[vl] = blocks;
    const lane = this.#peer?.channel?.lane(vl);
    if (!lane) return;
    lane.advertised = this.advertisedBlocks(vl);
    lane.free(0, this.node.fabric.clock.now);
  }

  /** Takes the link down. It trains again at once, to `initialize`, if both ends allow. */
  setPhysicalState(state: Exclude<PhysicalState, 'linkUp'>): void {
    if (this.number === 0) throw new RangeError("a switch's port 0 has no link");
    const peer = this.#peer;
    const wasUp = this.channel !== undefined;
    this.#goDown(state);
    if (peer && wasUp) peer.#goDown('polling');
    this.node.portChanged(this);
    if (peer && wasUp) peer.node.portChanged(peer);
    this.#train();
  }

  /** A port arms from `initialize`, and goes active from `armed` once its peer has armed. */
  canAdvanceTo(state: 'armed' | 'active'): boolean {
    if (state === 'armed') return this.#state === 'initialize';
    return this.#state === 'armed' && this.#peer?.state !== 'initialize';
  }

  /** Does what a subnet manager would ask for. Throws unless `canAdvanceTo` allows it. */
  advanceTo(state: 'armed' | 'active'): void {
    if (!this.canAdvanceTo(state)) {
      throw new Error(`port ${this.number} cannot go from ${this.#state} to ${state} now`);
    }
    this.#state = state;
    this.node.portChanged(this);
  }

  /** @internal */
  connect(peer: Port, rate: LinkRate): void {
    this.#peer = peer;
    peer.#peer = this;
    this.#rate = peer.#rate = rate;
    this.#train();
  }

  /** @internal */
  advertisedBlocks(vl: number): number {
    return this.#creditOverrides?.[vl] ?? this.node.fabric.bufferBlocks;
  }

  /** @internal */
  enqueue(frame: Frame): void {
    const vl = vlOf(frame);
    const carriesData = this.#state === 'active' && vl < this.dataVls;
    if (this.channel && (carriesData || vl === MANAGEMENT_VL || frame.ignoreCredits)) {
      this.channel.enqueue(frame, vl);
    } else {
      this.discard(frame);
    }
  }

  /** @internal */
  discard(frame: Frame): void {
    this.counters.transmitDiscards++;
    frame.release();
  }

  #goDown(physicalState: PhysicalState): void {
    this.channel?.close();
    this.channel = undefined;
    this.#state = 'down';
    this.#physicalState = physicalState;
  }

  #train(): void {
    const peer = this.#peer;
    if (!peer) return;
    const states = [this.#physicalState, peer.#physicalState];
    if (!states.includes('polling') || states.includes('disabled')) return;
    for (const end of [this, peer]) {
      end.channel = new Channel(end, end.#peer!, this.#rate);
      end.#state = 'initialize';
      end.#physicalState = 'linkUp';
    }
    this.node.portChanged(this);
    peer.node.portChanged(peer);
  }
}

function isWithin(value: number, most: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= most;
}
