import { ArgumentError, checkRange } from '@ibkit/codec';
import { Capability } from '@ibkit/mad';
import { LINK_LOCAL_PREFIX, MANAGEMENT_VL, MAX_UNICAST_LID, PERMISSIVE_LID } from '@ibkit/packet';
import type { Tap } from './fabric.js';
import type { Channel } from './link/channel.js';
import type { Frame } from './link/frame.js';
import { MAX_CREDITS } from './link/lane.js';
import { sendLinkPacket } from './link/link-packets.js';
import { DEFAULT_RATE, type LinkRate } from './link/rate.js';
import type { ErrorThresholds } from './link/thresholds.js';
import { type Cabling, retrain } from './link/training.js';
import { tapHook, type WireHook, withHook, withoutHook } from './link/wire.js';
import { capabilityMasks, reportLocalChange } from './management/local-changes.js';
import type { FabricNode } from './node.js';
import { type Cause, countCause, type PortTotals, zeroCounters } from './ports/counters.js';
import { pKeysMatch, reportBadKey } from './ports/keys.js';
import {
  DATA_VL_CAP,
  MTU_CAP,
  NO_DEFECTS,
  P_KEY_CAP,
  POWER_ON_SETTINGS,
  type PortDefects,
  type PortSettings,
} from './ports/settings.js';
import type { PortAddress } from './topology/topology.js';

/** SMPs flow from `initialize` on; a port sends data when `active`, and data that reaches an `armed` one makes it so. */
export type PortState = 'down' | 'initialize' | 'armed' | 'active';

/** A link trains when one end is `polling` and the other is not `disabled`. */
export type PhysicalState = 'sleep' | 'polling' | 'disabled' | 'linkUp';

const DOWN_STATES: readonly PhysicalState[] = ['sleep', 'polling', 'disabled'];
const DATA_VL_COUNTS = [1, 2, 4, DATA_VL_CAP];
const MAX_LMC = 7;
const MAX_SL = 15;

/** One port of a node. A switch also has a port 0, with its address and no cable. */
export class Port {
  /** The node that it is on. */
  readonly node: FabricNode;
  /** From 1, but for a switch's port 0. */
  readonly number: number;
  /** The port GUID. A switch's ports share one. */
  readonly guid: bigint;
  /** Running totals. `readCounters` gives them as a MAD would. */
  readonly counters: PortTotals = zeroCounters();

  /** @internal Towards the peer, while the link is up. */
  channel: Channel | undefined = undefined;
  /** @internal */
  farEnd: Port | undefined = undefined;
  /** @internal */
  cabling: Cabling | undefined = undefined;
  /** @internal */
  settings: PortSettings = POWER_ON_SETTINGS;
  /** @internal */
  defects: PortDefects = NO_DEFECTS;
  /** @internal Those that see what it sends. */
  hooks: readonly WireHook[] | undefined = undefined;
  /** @internal From its first error on. */
  thresholds: ErrorThresholds | undefined = undefined;
  /** @internal `busyNs` as it stood when the link last went down. */
  earlierBusyNs = 0;
  #lid = 0;
  #lmc = 0;
  #gidPrefix = LINK_LOCAL_PREFIX;
  #smLid = 0;
  #smSl = 0;
  #mtuCode = MTU_CAP;
  #dataVls = DATA_VL_CAP;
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
    if (port === 0) this.enter(node.spec.enhancedPort0 ? 'initialize' : 'active', 'linkUp');
  }

  /** The base LID: 0 until a topology file or a subnet manager gives the port one. */
  get lid(): number {
    return this.#lid;
  }

  set lid(lid: number) {
    // Real adapters show the permissive LID until they are configured, and so do dumps of them.
    this.#lid = lid === PERMISSIVE_LID ? lid : checkRange("a port's lid", lid, 0, MAX_UNICAST_LID);
  }

  /** The port answers to 2 to this power LIDs. */
  get lmc(): number {
    return this.#lmc;
  }

  set lmc(lmc: number) {
    this.#lmc = checkRange("a port's lmc", lmc, 0, MAX_LMC);
  }

  /** The upper half of the port's GIDs: the link-local prefix, until a subnet manager sets another. */
  get gidPrefix(): bigint {
    return this.#gidPrefix;
  }

  set gidPrefix(prefix: bigint) {
    if (typeof prefix !== 'bigint' || BigInt.asUintN(64, prefix) !== prefix)
      throw new ArgumentError(`a port's gidPrefix is a bigint of 64 bits, not ${prefix}`);
    this.#gidPrefix = prefix;
  }

  /** MasterSMLID: where the port's traps and its users' queries go. */
  get smLid(): number {
    return this.#smLid;
  }

  set smLid(lid: number) {
    this.#smLid = checkRange("a port's smLid", lid, 0, MAX_UNICAST_LID);
  }

  /** MasterSMSL: the service level of the port's traps and its users' queries. */
  get smSl(): number {
    return this.#smSl;
  }

  set smSl(sl: number) {
    this.#smSl = checkRange("a port's smSl", sl, 0, MAX_SL);
  }

  /** The MTU code that the subnet manager set: 1 (256 bytes) to 5 (4096). */
  get mtuCode(): number {
    return this.#mtuCode;
  }

  set mtuCode(code: number) {
    this.#mtuCode = checkRange("a port's mtuCode", code, 1, MTU_CAP);
  }

  /** How many data lanes are in use, from VL 0 up: 1, 2, 4 or 8. */
  get dataVls(): number {
    return this.#dataVls;
  }

  set dataVls(count: number) {
    if (!DATA_VL_COUNTS.includes(count))
      throw new ArgumentError(
        `a port's dataVls is one of ${DATA_VL_COUNTS.join(', ')}, not ${count}`,
      );
    this.#dataVls = count;
  }

  /** How long the port has spent sending `counters.transmittedBytes`, each at the link's rate of the time. */
  get busyNs(): number {
    return this.earlierBusyNs + (this.channel?.busyNs ?? 0);
  }

  /** The port at the other end of the cable, even while that is pulled. */
  get peer(): Port | undefined {
    return this.farEnd;
  }

  /** The port that holds this one's address: itself, or port 0 on a switch. */
  get endPort(): Port {
    return this.node.relay ? this.node.ports[0]! : this;
  }

  /** What the link last trained to. */
  get rate(): LinkRate {
    return this.cabling?.active ?? DEFAULT_RATE;
  }

  /** The logical state, which a subnet manager advances once the link is up. */
  get state(): PortState {
    return this.#state;
  }

  /** `linkUp` once the link has trained. */
  get physicalState(): PhysicalState {
    return this.#physicalState;
  }

  /** A subnet manager runs here. Changing it raises trap 144. */
  get isSm(): boolean {
    return (this.settings.capabilities & Capability.isSm) !== 0;
  }

  set isSm(isSm: boolean) {
    this.setCapability(Capability.isSm, isSm);
  }

  /** The `Capability` bits that PortInfo shows for the port that holds this one's address. */
  get capabilityMask(): number {
    return capabilityMasks(this.endPort).capabilityMask;
  }

  /** The P_Key table, without the empty entries at its end. It starts as `[0xffff]`. */
  get pKeys(): readonly number[] {
    return this.settings.pKeys;
  }

  set pKeys(pKeys: readonly number[]) {
    if (pKeys.length > P_KEY_CAP || !pKeys.every((pKey) => isWithin(pKey, 0xffff))) {
      throw new ArgumentError(`a P_Key table holds up to ${P_KEY_CAP} numbers of 16 bits`);
    }
    const used = pKeys.slice(0, pKeys.findLastIndex(Boolean) + 1);
    if (used.join() === this.pKeys.join()) return;
    this.configure({ pKeys: Object.freeze(used) });
    this.node.device?.portConfigured?.(this, 'pKeys');
  }

  /** The GUID table: the port's own, then any that a subnet manager gave it. 0 is an empty entry. */
  get guids(): readonly bigint[] {
    return [this.guid, ...this.settings.aliasGuids];
  }

  /** Whether the port answers to this LID. */
  hasLid(lid: number): boolean {
    return this.#lid !== 0 && lid >> this.#lmc === this.#lid >> this.#lmc;
  }

  /** The first entry of `pKeys` that lets in a packet with this P_Key; -1 if none does. */
  pKeyIndex(pKey: number): number {
    const { pKeys } = this.settings;
    for (let index = 0; index < pKeys.length; index++)
      if (pKeysMatch(pKeys[index]!, pKey)) return index;
    return -1;
  }

  /** Counts a packet that a device refuses for its P_Key, and raises trap 257. The frame stays the device's. */
  reportBadPKey(frame: Frame): void {
    reportBadKey(this.endPort, frame, 'pKey');
  }

  /** The same for a datagram's Q_Key, with trap 258. */
  reportBadQKey(frame: Frame): void {
    reportBadKey(this.endPort, frame, 'qKey');
  }

  /**
   * The lane on which the port sends a service level; 15 means that it must not be sent. On a switch
   * it depends on the port by which the packet came in. Until a table is set, levels take lanes in turn.
   */
  vlFor(sl: number, inPort: number = 0): number {
    return this.settings.slToVl?.[inPort]?.[sl] ?? sl % this.dataVls;
  }

  /** @internal Sets or clears `Capability` bits, as software on the node does. A change raises trap 144. */
  setCapability(bits: number, on: boolean): void {
    const { capabilities } = this.settings;
    if (this.configure({ capabilities: on ? capabilities | bits : capabilities & ~bits })) {
      reportLocalChange(this.endPort, 0);
    }
  }

  /** Whether a packet is waiting to go out on a lane. */
  hasBacklog(vl: number): boolean {
    return this.channel?.lane(vl).head !== undefined;
  }

  /** Takes over a frame, and sends it on the lane that its LRH names. */
  send(frame: Frame): void {
    const { dlid } = frame;
    frame.checkSendable();
    frame.readRoute();
    // A frame that a device has readdressed, as for a reply, is a new packet to taps and faults.
    if (frame.dlid !== dlid) frame.hops = 0;
    this.relay(frame);
  }

  /**
   * Shows the fabric's taps a packet that the device delivers to this very port, and so never puts on
   * the wire. The frame stays the device's.
   */
  reportLoopback(frame: Frame): void {
    const { taps, clock } = this.node.fabric;
    for (const tap of taps.all) tap(frame.packet(), clock.now, this);
  }

  /** @internal The same for a frame whose route has been read. */
  relay(frame: Frame): void {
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

  /** Shows `tap` each packet that this port sends, relayed ones too, until the returned function is called. */
  tap(tap: Tap): () => void {
    return this.hook(tapHook(tap, false));
  }

  /** Advertises a buffer of `blocks` on a lane, whatever its real size; `undefined` ends that. */
  overrideCredits(vl: number, blocks: number | undefined): void {
    if (!isWithin(vl, MANAGEMENT_VL - 1)) throw new ArgumentError(`VL ${vl} is not a data lane`);
    if (!isWithin(blocks ?? 0, MAX_CREDITS)) {
      throw new ArgumentError(`a port can grant 0 to ${MAX_CREDITS} blocks, not ${blocks}`);
    }
    this.#creditOverrides ??= [];
    this.#creditOverrides[vl] = blocks;
    const lane = this.farEnd?.channel?.lane(vl);
    if (!lane) return;
    lane.advertised = this.advertisedBlocks(vl);
    lane.free(0, this.node.fabric.clock.now);
  }

  /** Takes the link down. It trains again at once, to `initialize`, if both ends allow. */
  setPhysicalState(state: Exclude<PhysicalState, 'linkUp'>): void {
    if (this.number === 0) throw new ArgumentError("a switch's port 0 has no link");
    if (!DOWN_STATES.includes(state))
      throw new ArgumentError(`a port can be set to ${DOWN_STATES.join(', ')}; not to ${state}`);
    retrain(this, state);
  }

  /** A port arms from `initialize` or `active`, and goes active from `armed` once its peer has armed. */
  canAdvanceTo(state: 'armed' | 'active'): boolean {
    if (state === 'armed') return this.#state === 'initialize' || this.#state === 'active';
    return state === 'active' && this.#state === 'armed' && this.farEnd?.state !== 'initialize';
  }

  /** Does what a subnet manager would ask for. Throws unless `canAdvanceTo` allows it. */
  advanceTo(state: 'armed' | 'active'): void {
    if (!this.canAdvanceTo(state)) {
      throw new Error(`port ${this.number} cannot go from ${this.#state} to ${state} now`);
    }
    this.#state = state;
    this.node.device?.portChanged?.(this);
  }

  /** @internal */
  enter(state: PortState, physicalState: PhysicalState): void {
    this.#state = state;
    this.#physicalState = physicalState;
  }

  /** @internal Returns whether anything changed. */
  configure(changes: Partial<PortSettings>): boolean {
    const old = this.settings;
    this.settings = this.node.fabric.settings.changed(old, changes);
    return this.settings !== old;
  }

  /** @internal */
  hook(hook: WireHook): () => void {
    this.hooks = withHook(this.hooks, hook);
    return () => {
      this.hooks = withoutHook(this.hooks, hook);
    };
  }

  /** @internal */
  advertisedBlocks(vl: number): number {
    return this.#creditOverrides?.[vl] ?? this.node.fabric.bufferBlocks;
  }

  /** @internal */
  enqueue(frame: Frame): void {
    const { vl } = frame;
    const carriesData = this.#state === 'active' && vl < this.dataVls;
    if (this.channel && (carriesData || vl === MANAGEMENT_VL || frame.ignoreCredits)) {
      this.channel.enqueue(frame, vl);
    } else {
      this.discard(frame);
    }
  }

  /** @internal */
  discard(frame: Frame, cause?: Cause): void {
    if (cause) countCause(this.counters, cause);
    this.counters.transmitDiscards++;
    frame.release();
  }
}

function isWithin(value: number, most: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= most;
}
