import { MANAGEMENT_VL } from '@ibkit/packet';
import type { Port } from '../port.js';
import type { Clock } from '../time/clock.js';
import { Arbiter } from './arbiter.js';
import type { Frame } from './frame.js';
import { HeadOfQueue } from './head-of-queue.js';
import { Lane } from './lane.js';
import { announceGrant } from './link-packets.js';
import { isMulticast } from './peek.js';
import { gigabitsPerSecond, type LinkRate } from './rate.js';
import { admit } from './receive-checks.js';
import { runHooks } from './wire.js';

/** A packet's start and end delimiters each take the time of a byte. */
const DELIMITER_BYTES = 2;

/** One direction of a trained link. A link that goes down and comes back gets new channels. */
export class Channel {
  readonly clock: Clock;
  readonly latencyNs: number;
  readonly #nsPerByte: number;
  /** Those that have been used, in order of first use. */
  readonly dataLanes: Lane[] = [];
  #managementLane: Lane | undefined = undefined;
  #nextLane = 0;
  #busyUntilNs = 0;
  #wakeNs = Infinity;
  /** Packets wait, and none may go. A flag, so that a busy link never reads the time beside it. */
  #starved = false;
  #starvedSinceNs = 0;
  #arbiter: Arbiter | undefined = undefined;
  #headOfQueue: HeadOfQueue | undefined = undefined;
  queued = 0;
  closed = false;

  constructor(
    readonly from: Port,
    readonly to: Port,
    rate: LinkRate,
  ) {
    const { clock, linkLatencyNs } = from.node.fabric;
    this.clock = clock;
    this.latencyNs = linkLatencyNs;
    this.#nsPerByte = 8 / gigabitsPerSecond(rate);
    this.reconfigure();
  }

  /** Takes up the sending port's arbitration tables and packet lifetime. */
  reconfigure(): void {
    const { settings, node } = this.from;
    const { arbitration, hoqLife } = settings;
    if (arbitration !== this.#arbiter?.tables)
      this.#arbiter = arbitration && new Arbiter(arbitration);
    if (node.spec.kind === 'switch' && HeadOfQueue.isLimited(hoqLife)) {
      this.#headOfQueue ??= new HeadOfQueue(this);
    } else {
      this.#headOfQueue?.stop();
      this.#headOfQueue = undefined;
    }
    this.transmitNext();
  }

  lane(vl: number): Lane {
    if (vl === MANAGEMENT_VL) {
      this.#managementLane ??= new Lane(this, vl, 0);
      return this.#managementLane;
    }
    for (const lane of this.dataLanes) if (lane.vl === vl) return lane;
    const lane = new Lane(this, vl, this.to.advertisedBlocks(vl));
    this.dataLanes.push(lane);
    return lane;
  }

  durationNs(frame: Frame): number {
    return (frame.length + DELIMITER_BYTES) * this.#nsPerByte;
  }

  enqueue(frame: Frame, vl: number): void {
    const lane = this.lane(vl);
    if (this.#headOfQueue?.refuses(lane)) {
      this.from.discard(frame, 'tooOld');
      return;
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
      this.#wakeAt(this.#busyUntilNs);
      return;
    }
    this.#headOfQueue?.expire(now);
    const lane = this.#arbitrate(now);
    this.countWait();
    this.#starved = !lane && this.queued > 0;
    if (!lane) {
      this.#starvedSinceNs = now;
      for (const starved of this.dataLanes) {
        if (starved.head && !starved.canSend(now)) this.#wakeAt(starved.nextGrantNs());
      }
      this.#headOfQueue?.watch();
      return;
    }
    this.#transmit(lane, now);
    if (this.queued > 0) this.#wakeAt(this.#busyUntilNs);
    if (!lane.head) this.from.node.device?.drained?.(this.from);
  }

  /** A lane's new limit will reach this sender at `arrivalNs`. */
  granted(lane: Lane, limit: number, arrivalNs: number): void {
    if (this.closed) return;
    if (lane.head) this.#wakeAt(Math.max(arrivalNs, this.#busyUntilNs));
    if (this.from.node.observesLinkPackets) announceGrant(this, lane.vl, limit, arrivalNs);
  }

  fire(): void {
    if (this.clock.now < this.#wakeNs) return;
    this.#wakeNs = Infinity;
    this.transmitNext();
  }

  deliver(frame: Frame): void {
    const lane = frame.lane!;
    lane.received += frame.blocks;
    if (admit(this.to, lane, frame)) this.to.node.receive(this.to, frame, lane.vl);
    else frame.release();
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
    this.#headOfQueue?.stop();
    this.closed = true;
    this.queued = 0;
    for (const lane of [...this.dataLanes, this.#managementLane]) {
      while (lane?.head) this.from.discard(lane.shift());
    }
  }

  #wakeAt(timeNs: number): void {
    if (timeNs >= this.#wakeNs) return;
    this.#wakeNs = timeNs;
    this.clock.schedule(timeNs, this);
  }

  /** Management packets go first; data lanes take turns, unless tables say otherwise. */
  #arbitrate(now: number): Lane | undefined {
    if (this.#managementLane?.head) return this.#managementLane;
    const lanes = this.dataLanes;
    if (this.#arbiter) return this.#arbiter.choose(lanes, this.from.settings.vlHighLimit, now);
    for (let tried = 0; tried < lanes.length; tried++) {
      if (this.#nextLane >= lanes.length) this.#nextLane = 0;
      const lane = lanes[this.#nextLane++]!;
      if (lane.canSend(now)) return lane;
    }
    return undefined;
  }

  #transmit(lane: Lane, now: number): void {
    const frame = lane.shift();
    this.queued--;
    this.#busyUntilNs = now + this.durationNs(frame);
    this.#headOfQueue?.sent(lane, this.#busyUntilNs);
    frame.vacate(this.#busyUntilNs);
    frame.lane = lane;
    frame.ignoreCredits = false;
    frame.blocks = frame.blocksNeeded();
    lane.sent += frame.blocks;
    frame.tailNs = this.#busyUntilNs + this.latencyNs;

    const { counters, node } = this.from;
    counters.transmittedPackets++;
    counters.transmittedBytes += frame.length;
    if (frame.hops === 0) frame.multicast = isMulticast(frame);
    if (frame.multicast) counters.transmittedMulticastPackets++;
    node.fabric.countHop();
    const lateNs = this.from.hooks || node.fabric.hooks ? runHooks(this, frame) : 0;
    frame.hops++;
    frame.tailNs += lateNs;

    const { cutThroughNs } = this.to.node;
    const mustBeWhole =
      lane.vl === MANAGEMENT_VL || frame.crcs === 'given' || cutThroughNs === undefined;
    const arrivalNs = mustBeWhole ? frame.tailNs : now + this.latencyNs + lateNs;
    this.clock.schedule(arrivalNs + (cutThroughNs ?? 0), frame);
  }
}
