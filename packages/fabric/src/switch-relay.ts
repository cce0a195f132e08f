import { LIDS_PER_BLOCK, NO_ROUTE } from '@ibkit/mad';
import { Lrh, MANAGEMENT_VL, MAX_UNICAST_LID } from '@ibkit/packet';
import type { Device } from './device.js';
import { vlOf } from './link/channel.js';
import type { Frame } from './link/frame.js';
import type { FabricNode } from './node.js';
import type { Port } from './port.js';

export const TABLE_CAPACITY: number = MAX_UNICAST_LID + 1;

/** Forwards by the linear forwarding table. A packet keeps its input buffer until it has left. */
export class SwitchRelay implements Device {
  readonly cutThroughNs: number;
  /** The highest LID that the table is valid for. */
  top = 0;
  portStateChanged = false;
  #table = new Uint8Array(0);

  constructor(private readonly node: FabricNode) {
    this.cutThroughNs = node.fabric.switchLatencyNs;
  }

  receive(inPort: Port, frame: Frame): void {
    const dlid = Lrh.get.dlid(frame.buffer);
    const route = dlid <= this.top && dlid < this.#table.length ? this.#table[dlid]! : NO_ROUTE;
    const outPort = this.node.ports[route];
    if (route === 0 && vlOf(frame) === MANAGEMENT_VL) {
      this.node.smps.receive(inPort, frame);
    } else if (outPort && route !== 0 && outPort !== inPort) {
      outPort.send(frame);
    } else {
      inPort.counters.relayErrors++;
      frame.release();
    }
  }

  /** One block of the table, in place. The table grows only as far as it is used. */
  block(number: number): Uint8Array {
    const end = (number + 1) * LIDS_PER_BLOCK;
    if (end > this.#table.length) {
      const toTop = Math.ceil((this.top + 1) / LIDS_PER_BLOCK) * LIDS_PER_BLOCK;
      const grown = new Uint8Array(end <= toTop ? toTop : Math.min(2 * end, TABLE_CAPACITY));
      grown.fill(NO_ROUTE).set(this.#table);
      this.#table = grown;
    }
    return this.#table.subarray(end - LIDS_PER_BLOCK, end);
  }
}
