import { RmppFlag, RmppHeader, RmppStatus } from '@ibkit/mad';
import {
  acknowledgement,
  dataOf,
  flagsOf,
  RMPP_AT,
  rmppHeadersSize,
  termination,
  turnedRound,
} from './rmpp-packets.js';

const WINDOW = 64;

/** Joins one message's segments, and acknowledges each window. Its owner keeps the time. */
export class RmppReceiver {
  state: 'receiving' | 'complete' | 'ended' = 'receiving';
  /** The segments so far, all in order. */
  received = 0;

  readonly #replyHeaders: Uint8Array;
  #parts: Uint8Array[];
  #size: number;
  #windowLast = 1;

  constructor(
    first: Uint8Array,
    private readonly maxBytes: number,
    private readonly transmit: (mad: Uint8Array) => void,
  ) {
    this.#replyHeaders = turnedRound(first);
    this.#size = rmppHeadersSize(first)!;
    this.#parts = [first.slice(0, this.#size)];
  }

  /** Takes a sound data segment. Returns the message, once, when it is whole. */
  accept(segment: Uint8Array): Uint8Array | undefined {
    const number = RmppHeader.get.segmentNumber(segment, RMPP_AT);
    if (this.state === 'complete' || number !== this.received + 1) {
      this.#acknowledge();
      return undefined;
    }
    const data = dataOf(segment);
    this.#size += data.length;
    if (this.#size > this.maxBytes) {
      this.end(RmppStatus.resourcesExhausted);
      return undefined;
    }
    this.#parts.push(data);
    this.received = number;
    if (flagsOf(segment) & RmppFlag.last) return this.#complete();
    if (number === this.#windowLast) {
      this.#windowLast += WINDOW;
      this.#acknowledge();
    }
    return undefined;
  }

  /** Tells the sender to give up. */
  end(status: number): void {
    this.state = 'ended';
    this.transmit(termination(this.#replyHeaders, status));
  }

  #complete(): Uint8Array {
    const message = new Uint8Array(this.#size);
    let at = 0;
    for (const part of this.#parts) {
      message.set(part, at);
      at += part.length;
    }
    this.#parts = [];
    this.state = 'complete';
    this.#acknowledge();
    return message;
  }

  #acknowledge(): void {
    this.transmit(acknowledgement(this.#replyHeaders, this.received, this.#windowLast));
  }
}
