import type { Clock, Device, FabricNode, Frame, Port, PortChange } from '@ibkit/fabric';
import { Fifo } from '@ibkit/fabric';
import { Bth } from '@ibkit/packet';
import { KeyTable } from '../memory/keys.js';
import { Arrival } from './arrival.js';
import { type AdapterCounters, newCounters } from './counters.js';
import { MULTICAST_QPN, type MulticastGroups } from './multicast.js';
import type { QpContext } from './qp-context.js';
import { Transmitter } from './transmitter.js';

/** QPs 0 and 1 belong to management, and adapters keep more low numbers for themselves. */
const FIRST_QPN = 0x40;
export const MAX_QUEUE_PAIRS: number = MULTICAST_QPN - FIRST_QPN;

/** The adapter's hardware: it hands arriving packets to queue pairs, and owns what they share. */
export class Engine implements Device {
  readonly clock: Clock;
  readonly keys: KeyTable;
  readonly queuePairs = new Map<number, QpContext>();
  readonly counters: AdapterCounters = newCounters();
  groups: MulticastGroups | undefined = undefined;
  onPortChange: ((port: Port, change?: PortChange) => void) | undefined = undefined;

  readonly #transmitters: Transmitter[] = [];
  #lastQpn = FIRST_QPN - 1;

  /** A frame keeps its credits until host memory has taken its payload. */
  readonly #frames = new Fifo<Frame>();
  readonly #ports = new Fifo<Port>();
  readonly #packet = new Arrival(() => this.#packetDone());
  /** Those who have yet to see the multicast packet in hand. */
  #audience: QpContext[] = [];
  #busy = false;
  #draining = false;

  constructor(readonly node: FabricNode) {
    this.clock = node.fabric.clock;
    this.keys = new KeyTable(node.fabric.random);
  }

  freeQpn(): number {
    do this.#lastQpn = this.#lastQpn + 1 < MULTICAST_QPN ? this.#lastQpn + 1 : FIRST_QPN;
    while (this.queuePairs.has(this.#lastQpn));
    return this.#lastQpn;
  }

  transmitter(port: Port, sl = 0): Transmitter {
    const vl = port.vlFor(sl);
    for (const transmitter of this.#transmitters)
      if (transmitter.port === port && transmitter.vl === vl) return transmitter;
    const transmitter = new Transmitter(this, port, vl);
    this.#transmitters.push(transmitter);
    return transmitter;
  }

  receive(port: Port, frame: Frame): void {
    this.#frames.push(frame);
    this.#ports.push(port);
    this.#drain();
  }

  drained(port: Port): void {
    for (const transmitter of this.#transmitters) if (transmitter.port === port) transmitter.pump();
  }

  portChanged(port: Port): void {
    this.drained(port);
    this.onPortChange?.(port);
  }

  portConfigured(port: Port, change: PortChange): void {
    this.onPortChange?.(port, change);
  }

  /** A loop, so that packets which are done at once do not deepen the stack. */
  #drain(): void {
    if (this.#draining) return;
    this.#draining = true;
    while (!this.#busy && (this.#audience.length > 0 || this.#frames.size > 0)) {
      this.#busy = true;
      const qp = this.#audience.length > 0 ? this.#audience.shift() : this.#loadPacket();
      if (qp?.accepts(this.#packet)) qp.receive(this.#packet);
      else this.#packet.drop();
    }
    this.#draining = false;
  }

  #loadPacket(): QpContext | undefined {
    const packet = this.#packet;
    if (!packet.load(this.#ports.shift()!, this.#frames.shift()!)) return undefined;
    const destQp = Bth.get.destQp(packet.bytes, packet.bthAt);
    if (!packet.isMulticast) return this.queuePairs.get(destQp);
    if (destQp !== MULTICAST_QPN) return undefined;
    this.#audience = this.groups?.membersFor(packet.port, packet.bytes) ?? [];
    return this.#audience.shift();
  }

  #packetDone(): void {
    if (this.#audience.length === 0) {
      if (this.#packet.isDropped) this.counters.droppedPackets++;
      this.#packet.frame.release();
    }
    this.#busy = false;
    this.#drain();
  }
}
