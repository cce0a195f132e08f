import type { Frame, Port } from '@ibkit/fabric';
import {
  Bth,
  CRC_SIZE,
  declaredLength,
  describeOpcode,
  Lrh,
  type PacketHeaders,
  writeHeaders,
} from '@ibkit/packet';
import { Fifo } from '../fifo.js';
import { type Slice, transfer } from '../memory/dma.js';

/** One half of a queue pair, which sends when it is given a turn. */
export interface PacketSource {
  /** It is waiting for a turn. The transmitter's to set. */
  inLine: boolean;
  /** Sends one packet, or returns false if it has none that may go now. */
  sendNext(): boolean;
}

interface Outgoing {
  readonly frame: Frame;
  state: 'gathering' | 'ready' | 'failed';
}

/** Packets whose payload may be on its way from host memory at one time. */
const MAX_GATHERING = 16;

/** Shares one lane of a port among queue pairs, a packet each in turn, as fast as it takes them. */
export class Transmitter {
  readonly #line = new Fifo<PacketSource>();
  readonly #outgoing = new Fifo<Outgoing>();
  #pumping = false;

  constructor(
    private readonly port: Port,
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
      this.#outgoing.size < MAX_GATHERING &&
      !this.port.hasBacklog(this.vl)
    ) {
      const source = this.#line.shift()!;
      source.inLine = false;
      if (source.sendNext()) this.wake(source);
    }
    this.#pumping = false;
  }

  /** Packets leave in the order of these calls. If the payload cannot be read, `onFault` runs. */
  send(headers: PacketHeaders, payload?: Slice, onFault?: () => void): void {
    const length = payload?.length ?? 0;
    const headersSize = Lrh.size + Bth.size + describeOpcode(headers.bth.opcode!)!.headersSize;
    const mostPadding = 3;
    const frame = this.port.node.fabric.allocateFrame(
      headersSize + length + mostPadding + CRC_SIZE,
    );
    const payloadAt = writeHeaders(headers, length, frame.buffer);
    frame.length = declaredLength(frame.buffer);

    const outgoing: Outgoing = { frame, state: payload ? 'gathering' : 'ready' };
    this.#outgoing.push(outgoing);
    if (!payload) {
      this.#sendReady();
      return;
    }
    transfer('read', payload, frame.buffer, payloadAt, (ok) => {
      outgoing.state = ok ? 'ready' : 'failed';
      if (!ok) onFault?.();
      this.#sendReady();
      this.pump();
    });
  }

  #sendReady(): void {
    while (this.#outgoing.size > 0 && this.#outgoing.at(0)!.state !== 'gathering') {
      const { frame, state } = this.#outgoing.shift()!;
      if (state === 'failed') frame.release();
      else if (this.port.hasLid(Lrh.get.dlid(frame.buffer))) this.#loopBack(frame);
      else this.port.send(frame);
    }
  }

  /** A packet for the port's own LID never reaches the wire. */
  #loopBack(frame: Frame): void {
    const { node } = this.port;
    node.fabric.clock.after(0, () => node.device!.receive(this.port, frame));
  }
}
