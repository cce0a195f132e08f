import { RmppAck, RmppStatus } from '@ibkit/mad';
import { countSegments, dataSegment, RMPP_AT } from './rmpp-packets.js';

/** Sends one message's segments as the receiver's window allows. Its owner keeps the time. */
export class RmppSender {
  readonly #count: number;
  #acknowledged = 0;
  #sent = 0;
  #windowLast = 1;

  constructor(
    private readonly message: Uint8Array,
    private readonly transmit: (mad: Uint8Array) => void,
  ) {
    this.#count = countSegments(message);
  }

  get isDone(): boolean {
    return this.#acknowledged === this.#count;
  }

  /** Sends the window from its start: at first, and after a timeout. */
  sendWindow(): void {
    this.#sent = this.#acknowledged;
    this.#sendMore();
  }

  /** Takes an ACK. Returns whether it was news, or the status with which to abort. */
  acknowledge(mad: Uint8Array): boolean | number {
    const { segmentNumber, newWindowLast } = RmppAck.decode(mad, RMPP_AT);
    if (segmentNumber > Math.min(this.#count, this.#windowLast)) {
      return RmppStatus.segmentNumberTooBig;
    }
    if (segmentNumber < this.#acknowledged || newWindowLast < this.#windowLast) return false;
    const isNews = segmentNumber > this.#acknowledged || newWindowLast > this.#windowLast;
    this.#acknowledged = segmentNumber;
    this.#windowLast = newWindowLast;
    this.#sent = Math.max(this.#sent, segmentNumber);
    this.#sendMore();
    return isNews;
  }

  #sendMore(): void {
    while (this.#sent < Math.min(this.#count, this.#windowLast)) {
      this.transmit(dataSegment(this.message, ++this.#sent));
    }
  }
}
