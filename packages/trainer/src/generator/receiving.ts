import { MANAGEMENT_VL } from '@ibkit/packet';
import { PatternScope, VLResource, VLState } from '../constants.js';
import { duration, flag, integer } from '../conversions.js';
import { MOST_CREDITS } from '../exerciser/credits.js';
import type { IGCPacket } from '../packets/packets.js';
import { IGCPerformance } from '../readings.js';
import { GeneratorSending } from './sending.js';

const anyLane = (vl: number): number => integer('vl', vl, 0, MANAGEMENT_VL);
export const dataLane = (vl: number): number => integer('vl', vl, 0, MANAGEMENT_VL - 1);

/** The part of `IGCGenerator` that receives, grants credit and counts. */
export abstract class GeneratorReceiving extends GeneratorSending {
  /** Takes the oldest packet of the buffer or else of the memory, waiting up to `timeoutNs` for one. */
  PacketReceive(timeoutNs = 0): IGCPacket | undefined {
    const { receiver, context } = this.exerciser;
    context.events.waitUntil(
      duration('timeoutNs', timeoutNs),
      () => receiver.buffer.size + receiver.memory.size > 0,
    );
    return receiver.take();
  }

  /** Has the node's agents answer Get and Set MADs, ahead of any handler. It is off at first. */
  EnableMADHandling(enable = true): void {
    this.exerciser.receiver.handlesMads = flag('enable', enable);
  }

  /** Whether they do. */
  IsMADHandling(): boolean {
    return this.exerciser.receiver.handlesMads;
  }

  /** Sets the value of term 0 to 3: up to 32 bytes, with zeros after them. */
  PatternValueWrite(term: number, value: Uint8Array): void {
    this.exerciser.receiver.matcher.term(term).setValue(value);
  }

  /** Sets the bits that are compared. A packet too short to have them does not match. */
  PatternMaskWrite(term: number, mask: Uint8Array): void {
    this.exerciser.receiver.matcher.term(term).setMask(mask);
  }

  /** Sets where the comparison starts, in DWORDs from the start of the LRH. */
  PatternOffsetWrite(term: number, offset: number): void {
    this.exerciser.receiver.matcher.term(term).setOffset(offset);
  }

  /** Sets a term's `Action` bits, and its `PatternScope`. Any one term can discard a packet. */
  PatternActionWrite(
    term: number,
    actions: number,
    scope: number = PatternScope.PATTERN_GENERIC,
  ): void {
    this.exerciser.receiver.matcher.term(term).setActions(actions, scope);
  }

  /** A lane's `VLResource`: at first the buffer for VL 15, and the memory for the rest. */
  VLResourceRead(vl: number): number {
    return this.exerciser.receiver.resources[anyLane(vl)]!;
  }

  /** Sets it. */
  VLResourceWrite(vl: number, resource: number): void {
    const { resources, credits } = this.exerciser.receiver;
    resources[anyLane(vl)] = integer(
      'resource',
      resource,
      0,
      VLResource.VLRES_MEMORY,
      'VLResource',
    );
    credits.update();
  }

  /** Every lane's resource, in two bits each, with VL 0 lowest. */
  VLAllResourceRead(): number {
    return this.exerciser.receiver.resources.reduceRight(
      (packed, resource) => 4 * packed + resource,
    );
  }

  /** Sets them all. */
  VLAllResourceWrite(resources: number): void {
    const { receiver } = this.exerciser;
    const packed = integer('resources', resources, 0, 2 ** 32 - 1);
    const each = receiver.resources.map((_, vl) =>
      integer(`the resource of VL ${vl}`, (packed >>> (2 * vl)) & 3, 0, VLResource.VLRES_MEMORY),
    );
    Object.assign(receiver.resources, each);
    receiver.credits.update();
  }

  /** `VLState` bits: the lane is in use, it has credit to send, it grants credit. */
  VLStateRead(vl: number): number {
    const { receiver, context } = this.exerciser;
    const lane = anyLane(vl);
    if (context.port.state === 'down' || (lane >= context.port.dataVls && lane !== MANAGEMENT_VL))
      return 0;
    return (
      VLState.VLSTATE_OPERATIONAL |
      (context.probe.credits(lane) > 0 ? VLState.VLSTATE_CREDIT : 0) |
      (receiver.credits.granted(lane) > 0 ? VLState.VLSTATE_GRANTING : 0)
    );
  }

  /** The blocks of 64 bytes that the peer lets it send on a lane now. */
  VLCreditRead(vl: number): number {
    return this.exerciser.context.probe.credits(dataLane(vl));
  }

  /** Limits the blocks that it grants ahead on a lane: 2048 at first, and 0 starves the peer. */
  VLCreditWrite(vl: number, blocks: number): void {
    this.exerciser.receiver.credits.setCapacity(
      dataLane(vl),
      integer('blocks', blocks, 0, MOST_CREDITS),
    );
  }

  /** Chooses the lanes of counter 0 or 1, with a bit for each. At first both count all. */
  PerformanceCtrMaskWrite(counter: number, rxMask: number, txMask: number): void {
    this.exerciser.context.counters.select(counter, rxMask, txMask);
  }

  /** Starts both counters from zero. */
  PerformanceStart(): void {
    this.exerciser.context.counters.start();
  }

  /** What a counter has seen since it was last read or started. */
  PerformanceRead(counter = 0): IGCPerformance {
    return Object.assign(new IGCPerformance(), {
      values: this.exerciser.context.counters.read(counter),
    });
  }
}
