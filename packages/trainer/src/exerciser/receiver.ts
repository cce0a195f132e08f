import type { Frame } from '@ibkit/fabric';
import { Method } from '@ibkit/mad';
import { LINK_LOCAL_PREFIX, Lrh, MANAGEMENT_VL } from '@ibkit/packet';
import { Action, NotifyEvent, ReceiveMode, VLResource } from '../constants.js';
import { isDeleted } from '../deletable.js';
import { BadResult } from '../error.js';
import { IGCMADPacket, type IGCPacket, IGCSMPPacket, packetOf } from '../packets/packets.js';
import { blocksOf, type Context, packets } from './context.js';
import { CreditControl } from './credits.js';
import type { Deferred } from './deferred.js';
import { Matcher } from './matcher.js';
import { Store } from './store.js';

const BUFFER_BLOCKS = 1024;
const FOR_AGENTS: readonly number[] = [Method.get, Method.set, Method.trapRepress];
const MULTICAST_GID = 0xffn;

/** Takes each packet through its lane's path, the pattern terms and the handlers, into a store. */
export class Receiver {
  readonly matcher = new Matcher();
  readonly credits: CreditControl;
  readonly buffer = new Store(() => BUFFER_BLOCKS);
  readonly memory: Store;
  /** By lane. */
  readonly resources: number[] = [
    ...Array(MANAGEMENT_VL).fill(VLResource.VLRES_MEMORY),
    VLResource.VLRES_BUFFER,
  ];
  /** Calls that wait for a response, and take it ahead of the handlers. */
  readonly claims = new Set<(packet: IGCPacket) => boolean>();
  handlesMads = false;
  /** The losses of each store that the user has been told of. */
  readonly #told = new Map<Store, number>();

  constructor(
    private readonly context: Context,
    private readonly deferred: Deferred,
    private readonly step: () => void,
  ) {
    this.memory = new Store(() => context.settings.IG_ReceiveMemoryBlocks);
    this.credits = new CreditControl(context, (vl) =>
      this.#isControlled(vl) ? this.memory.room : Infinity,
    );
  }

  get overflows(): number {
    return this.buffer.lost + this.memory.lost;
  }

  /** Warns of the packets that were lost since the last warning. */
  reportLosses(): void {
    this.#report(this.buffer);
    // While traffic is measured, a memory that nobody reads is only its sink.
    if (this.#told.has(this.memory) || !this.context.isMeasured()) this.#report(this.memory);
  }

  /** Takes over a frame that passed the port's checks. */
  receive(frame: Frame): void {
    const { port } = this.context;
    const packet = packetOf(frame.packet().slice());
    const isBad = !this.#isForOwnGid(packet);
    const mayAnswer = this.handlesMads && !isBad && isForAgent(packet);
    if (!this.#admit(packet, frame, isBad, mayAnswer) || !mayAnswer) frame.release();
    else if (packet instanceof IGCSMPPacket) port.node.smps.receive(port, frame);
    else port.node.gmps.receive(port, frame);
  }

  /** Sees a frame that failed them. */
  discarded(frame: Frame): void {
    this.#admit(packetOf(frame.packet().slice()), frame, true, false);
  }

  /** The oldest packet of the buffer or, failing that, of the memory, once there is one. */
  take(timeoutNs: number): IGCPacket | undefined {
    this.context.events.waitUntil(timeoutNs, () => this.buffer.size + this.memory.size > 0);
    // The first reader to miss packets hears of it at once, and the rest are summed up at the end.
    for (const store of [this.buffer, this.memory]) if (!this.#told.has(store)) this.#report(store);
    const packet = this.buffer.take() ?? this.memory.take();
    this.credits.freed();
    return packet;
  }

  #report(store: Store): void {
    if (store.lost === (this.#told.get(store) ?? 0)) return;
    this.#told.set(store, store.lost);
    const [name, advice] =
      store === this.buffer
        ? ['buffer, where SMPs go,', 'read them sooner, or call EnableMADHandling']
        : ['memory', 'read them sooner, or hold the sender up with RXMODE_PACKETCONTROL'];
    this.context.warn(
      `the receive ${name} overflowed, and has lost ${packets(store.lost)} unread; ${advice}`,
    );
  }

  /** Returns whether the packet got past every filter. */
  #admit(packet: IGCPacket, frame: Frame, isBad: boolean, isForAgent: boolean): boolean {
    const { counters, events, settings } = this.context;
    const bytes = frame.packet();
    const vl = bytes.length > 0 ? Lrh.get.vl(frame.buffer) : 0;
    const blocks = blocksOf(bytes.length);
    counters.packet('Rx', bytes, isBad);
    if (isBad) events.raise(NotifyEvent.NOTIFY_BADPACKET);
    const passes = !(isBad && settings.BADPacketDiscard) && this.#passes(bytes, vl);
    if (passes && !isForAgent && ![...this.claims].some((claim) => claim(packet))) {
      if (this.#isControlled(vl) && blocks > Math.max(this.credits.granted(vl), this.memory.room))
        this.memory.lost++;
      else this.#deliver(packet, vl, blocks);
    }
    this.credits.arrived(vl, blocks);
    return passes;
  }

  #passes(bytes: Uint8Array, vl: number): boolean {
    const resource = this.resources[vl]!;
    if (resource === VLResource.VLRES_DISCARD) return false;
    const actions = this.matcher.match(bytes, resource);
    if (actions & Action.ACTION_STEPSTROBE) this.step();
    if (actions & Action.ACTION_TRIGGEROUT) this.context.triggerOut();
    if (actions & Action.ACTION_NOTIFY) this.context.events.raise(NotifyEvent.NOTIFY_PATTERN);
    return (actions & Action.ACTION_DISCARDNOHIT) === 0;
  }

  #deliver(packet: IGCPacket, vl: number, blocks: number): void {
    const store = this.resources[vl] === VLResource.VLRES_BUFFER ? this.buffer : this.memory;
    store.used += blocks;
    this.deferred.add(() => {
      let isUsedUp = true;
      try {
        isUsedUp = this.context.events.listener?.handle(packet) ?? false;
      } catch (error) {
        // A script that catches the refusal of a result can still read the packet.
        isUsedUp = !(error instanceof BadResult) || isDeleted(packet);
        throw error;
      } finally {
        if (isUsedUp) {
          store.used -= blocks;
          this.credits.freed();
        } else {
          if (!this.#isControlled(vl)) store.overwrite();
          store.keep(packet, blocks);
          this.context.events.raise(NotifyEvent.NOTIFY_PACKET);
        }
      }
    });
  }

  #isControlled(vl: number): boolean {
    const isOn = this.context.settings.IG_ReceiveMode === ReceiveMode.RXMODE_PACKETCONTROL;
    return isOn && vl !== MANAGEMENT_VL && this.resources[vl] === VLResource.VLRES_MEMORY;
  }

  #isForOwnGid(packet: IGCPacket): boolean {
    if (!packet.draft.headers.has('grh')) return true;
    const { gidPrefix, guids } = this.context.port;
    const dgid = packet.read('GRH_DGID') as bigint;
    const isOwn =
      [gidPrefix, LINK_LOCAL_PREFIX].includes(dgid >> 64n) &&
      guids.includes(BigInt.asUintN(64, dgid));
    return packet.read('GRH_IPVer') === 6 && (isOwn || dgid >> 120n === MULTICAST_GID);
  }
}

function isForAgent(packet: IGCPacket): boolean {
  if (!(packet instanceof IGCMADPacket) || !FOR_AGENTS.includes(packet.Get('MAD_Method')))
    return false;
  return packet instanceof IGCSMPPacket === (packet.draft.vl === MANAGEMENT_VL);
}
