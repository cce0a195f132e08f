import { LIDS_PER_BLOCK, NO_ROUTE } from '@ibkit/mad';
import { Lrh, MANAGEMENT_VL, MAX_UNICAST_LID } from '@ibkit/packet';
import type { Device } from '../device.js';
import type { Frame } from '../link/frame.js';
import { isForQp1, isMulticast, longestPacket, vlOf } from '../link/peek.js';
import type { FabricNode } from '../node.js';
import type { Port } from '../port.js';
import { type Cause, countCause } from '../ports/counters.js';
import { mayEnter, mayLeave } from './filters.js';
import { MulticastTable } from './multicast-table.js';

export const TABLE_CAPACITY: number = MAX_UNICAST_LID + 1;

/** The fields of SwitchInfo that a switch keeps just as they are set, with their first values. */
const POWER_ON_SETTINGS = {
  lifeTimeValue: 31,
  defaultMulticastPrimaryPort: NO_ROUTE,
  defaultMulticastNotPrimaryPort: NO_ROUTE,
};

/** Forwards by the forwarding tables. A packet keeps its input buffer until it has left. */
export class SwitchRelay implements Device {
  readonly cutThroughNs: number;
  /** The highest LID that the linear table is valid for. */
  top = 0;
  portStateChanged = false;
  settings: Readonly<typeof POWER_ON_SETTINGS> = POWER_ON_SETTINGS;
  multicast: MulticastTable;
  #table = new Uint8Array(0);

  constructor(private readonly node: FabricNode) {
    this.cutThroughNs = node.fabric.switchLatencyNs;
    this.multicast = new MulticastTable(node.spec.portCount);
  }

  /** Forgets everything, as when the power goes. */
  reset(): void {
    this.top = 0;
    this.settings = POWER_ON_SETTINGS;
    this.multicast = new MulticastTable(this.node.spec.portCount);
    this.#table = new Uint8Array(0);
  }

  receive(inPort: Port, frame: Frame): void {
    const vl = vlOf(frame);
    const isData = vl !== MANAGEMENT_VL;
    if (isData && !mayEnter(inPort, frame)) {
      frame.release();
      return;
    }
    const dlid = Lrh.get.dlid(frame.buffer);
    const route = dlid <= this.top && dlid < this.#table.length ? this.#table[dlid]! : NO_ROUTE;
    const outPort = route === NO_ROUTE ? undefined : this.node.ports[route];
    if (route === 0) this.#takeIn(inPort, frame);
    else if (!outPort && isData && isMulticast(frame)) this.#replicate(inPort, frame, dlid);
    else if (!outPort) refuse(inPort, frame);
    else if (outPort === inPort) refuse(inPort, frame, 'looping');
    else if (isData) forward(inPort, outPort, frame, vl);
    else outPort.send(frame);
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

  /** Port 0 has QPs 0 and 1, and no others. */
  #takeIn(inPort: Port, frame: Frame): void {
    if (vlOf(frame) === MANAGEMENT_VL) this.node.smps.receive(inPort, frame);
    else if (isForQp1(frame)) this.node.gmps.receive(inPort, frame);
    else refuse(inPort, frame);
  }

  #replicate(inPort: Port, frame: Frame, mlid: number): void {
    const { ports, fabric } = this.node;
    const masks = this.multicast.masksOf(mlid);
    if (!masks) {
      const { defaultMulticastPrimaryPort: primary, defaultMulticastNotPrimaryPort: other } =
        this.settings;
      const outPort = ports[inPort.number === primary ? other : primary];
      if (outPort?.number && outPort !== inPort) forward(inPort, outPort, frame);
      else refuse(inPort, frame);
      return;
    }
    // The loop holds a share too, or a copy that leaves at once would free the original under it.
    frame.copies = 1;
    for (let number = 1; number < ports.length; number++) {
      if (number === inPort.number || !MulticastTable.includes(masks, mlid, number)) continue;
      const copy = fabric.frames.copy(frame);
      copy.tailNs = frame.tailNs;
      copy.original = frame;
      frame.copies++;
      forward(inPort, ports[number]!, copy);
    }
    if (--frame.copies === 0) frame.release();
  }
}

function forward(inPort: Port, outPort: Port, frame: Frame, inVl: number = vlOf(frame)): void {
  const vl = outPort.vlFor(Lrh.get.sl(frame.buffer), inPort.number);
  if (vl === MANAGEMENT_VL) {
    refuse(inPort, frame, 'noLane');
  } else if (frame.length > longestPacket(outPort.mtuCode)) {
    outPort.discard(frame, 'tooLong');
  } else if (mayLeave(outPort, frame)) {
    if (vl !== inVl) frame.moveToLane(vl);
    outPort.send(frame);
  } else {
    frame.release();
  }
}

function refuse(inPort: Port, frame: Frame, cause?: Cause): void {
  if (cause) countCause(inPort.counters, cause);
  inPort.counters.relayErrors++;
  frame.release();
}
