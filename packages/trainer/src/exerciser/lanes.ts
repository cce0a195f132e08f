import { MANAGEMENT_VL } from '@ibkit/packet';
import { VLResource, VLState } from '../constants.js';
import { integer } from '../conversions.js';
import type { Context } from './context.js';
import { MOST_CREDITS } from './credits.js';
import type { Receiver } from './receiver.js';

const anyLane = (vl: number): number => integer('vl', vl, 0, MANAGEMENT_VL);

export const dataLane = (vl: number): number => integer('vl', vl, 0, MANAGEMENT_VL - 1);

const resourceOf = (what: string, value: number): number =>
  integer(what, value, 0, VLResource.VLRES_MEMORY, 'VLResource');

/** The virtual lanes as a script sees and sets them: where their packets go, and their credit. */
export class Lanes {
  constructor(
    private readonly context: Context,
    private readonly receiver: Receiver,
  ) {}

  resource(vl: number): number {
    return this.receiver.resources[anyLane(vl)]!;
  }

  setResource(vl: number, resource: number): void {
    this.receiver.resources[anyLane(vl)] = resourceOf('resource', resource);
    this.receiver.credits.update();
  }

  /** Two bits for each lane, with VL 0 lowest. */
  packedResources(): number {
    return this.receiver.resources.reduceRight((packed, resource) => 4 * packed + resource);
  }

  setPackedResources(value: number): void {
    const { resources, credits } = this.receiver;
    const packed = integer('resources', value, 0, 2 ** 32 - 1);
    const each = resources.map((_, vl) =>
      resourceOf(`the resource of VL ${vl}`, (packed >>> (2 * vl)) & 3),
    );
    Object.assign(resources, each);
    credits.update();
  }

  /** `VLState` bits. */
  state(vl: number): number {
    const { port, probe } = this.context;
    const lane = anyLane(vl);
    if (port.state === 'down' || (lane >= port.dataVls && lane !== MANAGEMENT_VL)) return 0;
    return (
      VLState.VLSTATE_OPERATIONAL |
      (probe.credits(lane) > 0 ? VLState.VLSTATE_CREDIT : 0) |
      (this.receiver.credits.granted(lane) > 0 ? VLState.VLSTATE_GRANTING : 0)
    );
  }

  /** The blocks that the peer lets the exerciser send on a lane now. */
  credits(vl: number): number {
    return this.context.probe.credits(dataLane(vl));
  }

  /** Limits the blocks that the exerciser grants ahead on a lane. */
  limitCredits(vl: number, blocks: number): void {
    this.receiver.credits.setCapacity(dataLane(vl), integer('blocks', blocks, 0, MOST_CREDITS));
  }
}
