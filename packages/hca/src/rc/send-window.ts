import { Fifo } from '../fifo.js';
import type { Extent } from '../memory/keys.js';
import type { SendWork } from '../work.js';

/** A send WQE in progress. It owns the packets from `first` up to `end`; a READ, its responses. */
export interface Message {
  readonly work: SendWork;
  readonly extents: readonly Extent[];
  readonly length: number;
  readonly first: number;
  readonly end: number;
  /** Not 0 if it has failed locally. It says so once all before it have completed. */
  syndrome: number;
}

/**
 * A requester's messages, and how far they have been sent and acknowledged. Packets are counted
 * from the first PSN on without wrapping, so that order is plain comparison.
 */
export class SendWindow {
  /** The oldest packet that is not acknowledged. */
  oldest: number;
  /** The packet to send next, which goes back for a retry. */
  next: number;
  /** The first packet that has never been sent. */
  fresh: number;
  /** The first packet that no message owns. */
  end: number;
  /** READs whose request is out. */
  outstandingReads = 0;

  readonly #messages = new Fifo<Message>();
  /** How many of them have been sent in full. */
  #sent = 0;

  constructor(firstPsn: number) {
    this.oldest = this.next = this.fresh = this.end = firstPsn;
  }

  get head(): Message | undefined {
    return this.#messages.at(0);
  }

  /** The message that `next` belongs to. */
  get upcoming(): Message | undefined {
    return this.#messages.at(this.#sent);
  }

  add(message: Message): void {
    this.#messages.push(message);
    this.end = message.end;
  }

  markSent(upTo: number): void {
    this.next = upTo;
    this.fresh = Math.max(this.fresh, upTo);
    const { end, work } = this.upcoming!;
    if (upTo < end) return;
    this.#sent++;
    if (work.operation === 'read') this.outstandingReads++;
  }

  /** Acknowledges part or all of the head message, and returns it if that completes it. */
  acknowledge(upTo: number): Message | undefined {
    this.oldest = upTo;
    this.next = Math.max(this.next, upTo);
    return upTo < this.head!.end ? undefined : this.removeHead();
  }

  removeHead(): Message {
    const message = this.#messages.shift()!;
    if (this.#sent > 0) {
      this.#sent--;
      if (message.work.operation === 'read') this.outstandingReads--;
    }
    return message;
  }

  rewind(): void {
    this.next = this.oldest;
    this.#sent = 0;
    this.outstandingReads = 0;
  }
}
