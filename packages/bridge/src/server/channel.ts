import type { Socket } from 'node:net';
import type { Fields, Layout, StructOf } from '@ibkit/codec';
import { encodeFrame } from '../protocol/frames.js';

/** The sending half of a connection. What one turn of the server sends leaves in one write. */
export class Channel {
  readonly #socket: Socket;
  #waiting: Buffer[] = [];
  #waitingBytes = 0;

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  /** Bytes that the client has yet to take. */
  get backlog(): number {
    return this.#waitingBytes + this.#socket.writableLength;
  }

  get closed(): boolean {
    return this.#socket.destroyed;
  }

  /** Copies the tail. Does nothing once the connection has closed. */
  send<F extends Fields>(layout: Layout<F>, value: StructOf<F, 'input'>, tail?: Uint8Array): void {
    if (this.closed) return;
    const frame = encodeFrame(layout, value, tail);
    this.#waitingBytes += frame.length;
    if (this.#waiting.push(frame) === 1) process.nextTick(this.flush);
  }

  readonly flush = (): void => {
    const frames = this.#waiting;
    this.#waiting = [];
    this.#waitingBytes = 0;
    if (frames.length === 0 || this.closed) return;
    this.#socket.write(frames.length === 1 ? frames[0]! : Buffer.concat(frames));
  };

  close(): void {
    this.flush();
    this.#socket.destroy();
  }
}
