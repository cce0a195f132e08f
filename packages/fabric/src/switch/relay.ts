import { LIDS_PER_BLOCK, NO_ROUTE } from '@ibkit/mad';
import { MANAGEMENT_VL, MAX_UNICAST_LID } from '@ibkit/packet';
import type { Device } from '../device.js';
import type { Frame } from '../link/frame.js';
import { isForQp1, longestPacket } from '../link/peek.js';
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

const NO_TABLE = new Uint8Array(0);

/** Forwards by the forwarding tables. A packet keeps its input buffer until it has left. */
export class SwitchRelay implements Device {
  /** The highest LID that the linear table is valid for. */
  top = 0;
  portStateChanged = false;
  settings: Readonly<typeof POWER_ON_SETTINGS> = POWER_ON_SETTINGS;
  multicast: MulticastTable;
  #table = NO_TABLE;
  readonly #ports: readonly Port[];

  constructor(private readonly node: FabricNode) {
    this.#ports = node.ports;
    this.multicast = new MulticastTable(node.spec.portCount);
  }

  /** Forgets everything, as when the power goes. */
  reset(): void {
    this.top = 0;
    this.settings = POWER_ON_SETTINGS;
    this.multicast = new MulticastTable(this.node.spec.portCount);
    this.#table = NO_TABLE;
  }

  receive(inPort: Port, frame: Frame): void {
    frame.readRoute();
    this.route(inPort, frame);
  }

  /** Where the linear table sends a LID: port 0 for the switch's own. */
  portFor(dlid: number): Port | undefined {
    const route = dlid <= this.top && dlid < this.#table.length ? this.#table[dlid]! : NO_ROUTE;
    return route === NO_ROUTE ? undefined : this.#ports[route];
  }

  /** Takes over a frame whose route has been read. */
  route(inPort: Port, frame: Frame): void {
    const isData = frame.vl !== MANAGEMENT_VL;
    if (isData && !mayEnter(inPort, frame)) {
      frame.release();
      return;
    }
    const outPort = this.portFor(frame.dlid);
    if (outPort?.number === 0) this.#takeIn(inPort, frame);
    else if (!outPort && isData && frame.multicast) this.#replicate(inPort, frame, frame.dlid);
    else if (!outPort) refuse(inPort, frame);
    else if (outPort === inPort) refuse(inPort, frame, 'looping');
    else if (isData) forward(inPort, outPort, frame);
    else outPort.relay(frame);
  }

  /** The linear table, which grows only as far as it is used. */
  tableUpTo(end: number): Uint8Array {
    if (end > this.#table.length) {
      const toTop = Math.ceil((this.top + 1) / LIDS_PER_BLOCK) * LIDS_PER_BLOCK;
      const grown = new Uint8Array(end <= toTop ? toTop : Math.min(2 * end, TABLE_CAPACITY));
      grown.fill(NO_ROUTE).set(this.#table);
      this.#table = grown;
    }
    return this.#table;
  }

  /** Port 0 has QPs 0 and 1, and no others. */
  #takeIn(inPort: Port, frame: Frame): void {
    if (frame.vl === MANAGEMENT_VL) this.node.smps.receive(inPort, frame);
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

function forward(inPort: Port, outPort: Port, frame: Frame): void {
  const vl = outPort.vlFor(frame.sl, inPort.number);
  if (vl === MANAGEMENT_VL) {
    refuse(inPort, frame, 'noLane');
  } else if (frame.length > longestPacket(outPort.mtuCode)) {
    outPort.discard(frame, 'tooLong');
  } else if (mayLeave(outPort, frame)) {
    if (vl !== frame.vl) frame.moveToLane(vl);
    outPort.relay(frame);
  } else {
    frame.release();
  }
}

function refuse(inPort: Port, frame: Frame, cause?: Cause): void {
  if (cause) countCause(inPort.counters, cause);
  inPort.counters.relayErrors++;
  frame.release();
}
