import type { Frame, Port } from '@ibkit/fabric';
import { Fifo } from '@ibkit/fabric';
import { Bth, Grh, LinkNextHeader, Lrh, MANAGEMENT_VL, MAX_UNICAST_LID } from '@ibkit/packet';
import { Dma, type DmaClient } from '../memory/dma.js';
import type { Extent } from '../memory/region.js';
import type { Engine } from './engine.js';

/** One half of a queue pair, which sends when it is given a turn. */
export interface PacketSource {
  /** It is waiting for a turn. The transmitter's to set. */
  inLine: boolean;
  /** Sends one packet if it has one that may go now, and then asks for another turn. */
  takeTurn(): void;
  /** The packet that it gave this ticket has left or, unless `ok`, its payload could not be read. */
  departed(ok: boolean, ticket: number): void;
}

/** A packet that waits for its payload, or for that of one before it. */
class Outgoing implements DmaClient {
  frame!: Frame;
  source: PacketSource | undefined = undefined;
  ticket = 0;
  state: 'gathering' | 'ready' | 'failed' = 'ready';
  readonly dma = new Dma();

  constructor(private readonly transmitter: Transmitter) {}

  transferred(ok: boolean): void {
    this.state = ok ? 'ready' : 'failed';
    this.transmitter.sendReady();
  }
}

/** Packets that may be on their way from host memory, or back to this adapter, at one time. */
const MAX_UNDER_WAY = 16;

/** Shares one lane of a port among queue pairs, a packet each in turn, as fast as it takes them. */
export class Transmitter {
  readonly #line = new Fifo<PacketSource>();
  readonly #outgoing = new Fifo<Outgoing>();
  readonly #spare: Outgoing[] = [];
  #looping: Fifo<Frame> | undefined = undefined;
  #pumping = false;

  constructor(
    private readonly engine: Engine,
    readonly port: Port,
    readonly vl: number,
  ) {}

  /** The source may have something to send. */
  wake(source: PacketSource): void {
    if (!source.inLine) this.#line.push(source);
    source.inLine = true;
    this.pump();
  }

  pump(): void {
    if (this.#pumping) return;
    this.#pumping = true;
    while (
      this.#line.size > 0 &&
      this.#outgoing.size + (this.#looping?.size ?? 0) < MAX_UNDER_WAY &&
      !this.port.hasBacklog(this.vl)
    ) {
      const source = this.#line.shift()!;
      source.inLine = false;
      source.takeTurn();
    }
    this.#pumping = false;
  }

  /** Sends a packet that is complete. Packets leave in the order that they are given. */
  send(frame: Frame): void {
    if (this.#outgoing.size === 0) this.#launch(frame);
    else this.#enqueue(frame, undefined, 0).state = 'ready';
  }

  /** Sends a packet once `length` bytes, `start` bytes into the extents, have been put at `at`. */
  gatherAndSend(
    frame: Frame,
    at: number,
    extents: readonly Extent[],
    start: number,
    length: number,
    source: PacketSource,
    ticket: number,
  ): void {
    const outgoing = this.#enqueue(frame, source, ticket);
    outgoing.dma.begin(outgoing).move('read', extents, start, length, frame.buffer, at).end();
  }

  sendReady(): void {
    while (this.#outgoing.size > 0 && this.#outgoing.at(0)!.state !== 'gathering') {
      const outgoing = this.#outgoing.shift()!;
      const { frame, source, ticket, state } = outgoing;
      outgoing.source = undefined;
      this.#spare.push(outgoing);
      if (state === 'ready') this.#launch(frame);
      else frame.release();
      source?.departed(state === 'ready', ticket);
    }
    this.pump();
  }

  #enqueue(frame: Frame, source: PacketSource | undefined, ticket: number): Outgoing {
    const outgoing = this.#spare.pop() ?? new Outgoing(this);
    outgoing.frame = frame;
    outgoing.source = source;
    outgoing.ticket = ticket;
    outgoing.state = 'gathering';
    this.#outgoing.push(outgoing);
    return outgoing;
  }

  #launch(frame: Frame): void {
    const { port } = this;
    const dlid = Lrh.get.dlid(frame.buffer);
    Lrh.set.vl(frame.buffer, 0, this.vl);
    if (port.hasLid(dlid)) {
      port.reportLoopback(frame);
      this.#loopBack(frame);
      return;
    }
    // No switch sends a multicast packet back the way that it came.
    if (dlid > MAX_UNICAST_LID && this.engine.groups?.membersFor(port, frame.buffer).length)
      this.#loopBack(port.node.fabric.frameOf(frame.packet()));
    if (this.vl !== MANAGEMENT_VL) {
      port.send(frame);
      return;
    }
    // That is how the SL-to-VL table bars a service level.
    port.counters.transmitDiscards++;
    frame.release();
  }

  /** A packet for the port's own LID never reaches the wire. */
  #loopBack(frame: Frame): void {
    this.#looping ??= new Fifo();
    this.#looping.push(frame);
    if (this.#looping.size === 1) this.engine.clock.after(0, () => this.#deliverLooped());
  }

  #deliverLooped(): void {
    const looping = this.#looping!;
    for (let left = looping.size; left > 0; left--) {
      const frame = looping.at(0)!;
      const receiver = isForQp1(frame.buffer) ? this.port.node.gmps : this.engine;
      receiver.receive(this.port, frame);
      looping.shift();
    }
    if (looping.size > 0) this.engine.clock.after(0, () => this.#deliverLooped());
    this.pump();
  }
}

function isForQp1(packet: Uint8Array): boolean {
  const hasGrh = Lrh.get.lnh(packet) === LinkNextHeader.global;
  return Bth.get.destQp(packet, Lrh.size + (hasGrh ? Grh.size : 0)) === 1;
}
