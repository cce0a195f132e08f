import { MANAGEMENT_VL } from '@ibkit/packet';
import type { Fabric } from '../fabric.js';
import type { Port } from '../port.js';
import type { Clock } from '../time/clock.js';
import type { Stream } from '../time/event-queue.js';
import type { Timer } from '../time/timers.js';
import { Arbiter } from './arbiter.js';
import type { Frame } from './frame.js';
import { discardExpired, lifetimeNs, timeToLiveNs } from './head-of-queue.js';
import { Lane, UNSET } from './lane.js';
import { announceGrant } from './link-packets.js';
import { gigabitsPerSecond, type LinkRate } from './rate.js';
import { runHooks } from './wire.js';

/** A packet's start and end delimiters each take the time of a byte. */
const DELIMITER_BYTES = 2;

/**
 * One direction of a trained link. A link that goes down and comes back gets new channels. A hop in a
 * large fabric costs a cache miss for each object that it reads, so a channel copies what it can.
 */
export class Channel {
  queued = 0;
  closed = false;
  /** The data lanes that have been used, linked in order of first use. */
  firstLane: Lane | undefined = undefined;
  #managementLane: Lane | undefined = undefined;
  #lastTried: Lane | undefined = undefined;
  #busyUntilNs = UNSET;
  #wakeNs = Infinity;
  readonly #nsPerByte: number;
  readonly #bytesBefore: number;
  readonly fabric: Fabric;
  readonly clock: Clock;
  /** Of a packet at the head of a queue; 0 for no limit. */
  lifeNs = 0;
  #arbiter: Arbiter | undefined = undefined;
  /** Packets wait, and none may go. A flag, so that a busy link never reads the time beside it. */
  #starved = false;
  #starvedSinceNs = UNSET;
  #awaitsExpiry = false;
  #expiry: Timer | undefined = undefined;

  constructor(
    readonly from: Port,
    readonly to: Port,
    rate: LinkRate,
  ) {
    this.fabric = from.node.fabric;
    this.clock = this.fabric.clock;
    this.#nsPerByte = 8 / gigabitsPerSecond(rate);
    this.#bytesBefore = from.counters.transmittedBytes;
    this.reconfigure();
  }

  /** How long the wire has carried packets' bytes, up to now. */
  get busyNs(): number {
    const bytes = this.from.counters.transmittedBytes - this.#bytesBefore;
    const aheadNs = this.#busyUntilNs - DELIMITER_BYTES * this.#nsPerByte - this.clock.now;
    return bytes * this.#nsPerByte - Math.max(0, aheadNs);
  }

  get dataLanes(): Lane[] {
    const lanes = [];
    for (let lane = this.firstLane; lane; lane = lane.nextLane) lanes.push(lane);
    return lanes;
  }

  /** Takes up the sending port's arbitration tables and packet lifetime. */
  reconfigure(): void {
    const { arbitration } = this.from.settings;
    if (arbitration !== this.#arbiter?.tables)
      this.#arbiter = arbitration && new Arbiter(arbitration);
    for (let lane = this.firstLane; lane && !this.lifeNs; lane = lane.nextLane)
      lane.headSinceNs = this.clock.now;
    this.lifeNs = lifetimeNs(this.from);
    if (!this.lifeNs) this.#forgetExpiry();
    this.transmitNext();
  }

  lane(vl: number): Lane {
    if (vl === MANAGEMENT_VL) return this.#managementLane ?? this.#addLane(vl);
    for (let lane = this.firstLane; lane; lane = lane.nextLane) if (lane.vl === vl) return lane;
    return this.#addLane(vl);
  }

  durationNs(frame: Frame): number {
    return (frame.length + DELIMITER_BYTES) * this.#nsPerByte;
  }

  enqueue(frame: Frame, vl: number): void {
    const lane = this.lane(vl);
    if (this.lifeNs && vl !== MANAGEMENT_VL) {
      const { now } = this.clock;
      if (!lane.head) lane.headSinceNs = now;
      if (now < lane.stalledUntilNs) {
        this.from.discard(frame, 'tooOld');
        return;
      }
    }
    if (this.from.defects.ignoresCredits) frame.ignoreCredits = true;
    lane.push(frame);
    this.queued++;
    this.transmitNext();
  }

  /** Starts on a packet if the wire is free and one has credit; else arranges to try again. */
  transmitNext(): void {
    if (this.queued === 0) return;
    const { now } = this.clock;
    if (now < this.#busyUntilNs) {
      this.#wakeAt(this.#busyUntilNs, undefined);
      return;
    }
    if (this.lifeNs) discardExpired(this, now);
    const lane = this.#arbitrate(now);
    if (this.#starved) this.countWait();
    this.#starved = !lane && this.queued > 0;
    if (!lane) {
      this.#starve();
      return;
    }
    this.#transmit(lane);
    if (this.queued > 0) this.#wakeAt(this.#busyUntilNs, this.fabric.streams.ends);
    if (!lane.head) this.from.node.drained(this.from);
  }

  /** A lane's new limit will reach this sender at `arrivalNs`. */
  granted(lane: Lane, limit: number, arrivalNs: number): void {
    if (this.closed) return;
    if (lane.head) this.#wakeAt(Math.max(arrivalNs, this.#busyUntilNs), this.fabric.streams.grants);
    if (this.fabric.hasLinkPacketObservers && this.from.node.device?.receiveLinkPacket)
      announceGrant(this, lane.vl, limit, arrivalNs);
  }

  fire(): void {
    if (this.clock.now < this.#wakeNs) return;
    this.#wakeNs = Infinity;
    this.transmitNext();
  }

  /** Brings the port's count of time spent waiting for credit up to now. */
  countWait(): void {
    if (!this.#starved) return;
    const { now } = this.clock;
    this.from.counters.transmitWaitNs += now - this.#starvedSinceNs;
    this.#starvedSinceNs = now;
  }

  /** The link went down: what waits here is lost, and so is what is on the wire. */
  close(): void {
    this.countWait();
    this.#forgetExpiry();
    this.from.earlierBusyNs += this.busyNs;
    this.closed = true;
    this.queued = 0;
    for (const lane of [...this.dataLanes, this.#managementLane]) {
      while (lane?.head) this.from.discard(lane.shift());
    }
  }

  #addLane(vl: number): Lane {
    const lane = new Lane(this, vl, vl === MANAGEMENT_VL ? 0 : this.to.advertisedBlocks(vl));
    if (vl === MANAGEMENT_VL) this.#managementLane = lane;
    else if (this.firstLane) this.dataLanes.at(-1)!.nextLane = lane;
    else this.firstLane = lane;
    return lane;
  }

  #wakeAt(timeNs: number, stream: Stream | undefined): void {
    if (timeNs >= this.#wakeNs) return;
    this.#wakeNs = timeNs;
    if (stream) stream.add(timeNs, this);
    else this.clock.schedule(timeNs, this);
  }

  /** Nothing can be sent: looks again when credit comes, or when a packet's time is up. */
  #starve(): void {
    const { now } = this.clock;
    this.#starvedSinceNs = now;
    for (let lane = this.firstLane; lane; lane = lane.nextLane) {
      if (lane.head && !lane.canSend(now)) this.#wakeAt(lane.nextGrantNs(), undefined);
    }
    if (!this.lifeNs) return;
    this.#expiry ??= this.#expiryTimer();
    this.#expiry.start(timeToLiveNs(this, now));
    this.#awaitsExpiry = true;
  }

  #expiryTimer(): Timer {
    return this.clock.timer(() => this.transmitNext());
  }

  #forgetExpiry(): void {
    if (this.#awaitsExpiry) this.#expiry!.stop();
    this.#awaitsExpiry = false;
  }

  /** Management packets go first; data lanes take turns, unless tables say otherwise. */
  #arbitrate(now: number): Lane | undefined {
    if (this.#managementLane?.head) return this.#managementLane;
    const { firstLane } = this;
    if (this.#arbiter) return this.#arbiter.choose(firstLane, this.from.settings.vlHighLimit, now);
    if (!firstLane) return undefined;
    const start = this.#lastTried?.nextLane ?? firstLane;
    let lane = start;
    do {
      this.#lastTried = lane;
      if (lane.canSend(now)) return lane;
      lane = lane.nextLane ?? firstLane;
    } while (lane !== start);
    return undefined;
  }

  #transmit(lane: Lane): void {
    const { fabric, from } = this;
    const { now } = this.clock;
    const frame = lane.shift();
    const endNs = now + this.durationNs(frame);
    const isData = lane.vl !== MANAGEMENT_VL;
    this.queued--;
    this.#busyUntilNs = endNs;
    if (this.lifeNs && isData) {
      lane.headSinceNs = endNs;
      lane.expiredInARow = 0;
      this.#forgetExpiry();
    }
    frame.vacate(endNs);
    frame.lane = lane;
    frame.ignoreCredits = false;
    frame.blocks = frame.blocksNeeded();
    lane.sent += frame.blocks;
    frame.tailNs = endNs + fabric.linkLatencyNs;

    const { counters } = from;
    counters.transmittedPackets++;
    counters.transmittedBytes += frame.length;
    if (frame.multicast) counters.transmittedMulticastPackets++;
    fabric.countHop();
    const lateNs = from.hooks || fabric.hooks ? runHooks(this, frame) : 0;
    frame.hops++;
    frame.tailNs += lateNs;

    const { cutsThrough } = this.to.node;
    const { heads, tails } = fabric.streams;
    if (!cutsThrough) tails.add(frame.tailNs, frame);
    else if (isData && frame.crcs !== 'given')
      heads.add(now + fabric.linkLatencyNs + lateNs + fabric.switchLatencyNs, frame);
    else tails.add(frame.tailNs + fabric.switchLatencyNs, frame);
  }
}
