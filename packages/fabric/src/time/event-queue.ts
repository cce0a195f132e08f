import { EventHeap } from './event-heap.js';

/** Frames and channels are their own events, so that a hop allocates nothing. */
export interface ClockEvent {
  fire(): void;
}

/**
 * Events by time, and ties in the order they were added. Most events come a fixed delay after their
 * cause, so those of one kind are added in order and need no heap: each kind has a `Stream`.
 */
export class EventQueue {
  /** `Infinity` if there are no events. */
  nextTime = Infinity;
  size = 0;
  #added = 0;
  readonly #heap = new EventHeap<ClockEvent>();
  readonly #streams: Stream[] = [];
  /** The one that has the next event; the heap if `undefined`. */
  #next: Stream | undefined = undefined;

  stream(): Stream {
    const stream = new Stream(this);
    this.#streams.push(stream);
    return stream;
  }

  add(time: number, event: ClockEvent): void {
    this.#heap.push(time, event, this.enlist(time, undefined));
  }

  /** Counts in an event that `stream` will hold, and returns its serial number. */
  enlist(time: number, stream: Stream | undefined): number {
    if (time < this.nextTime) {
      this.nextTime = time;
      this.#next = stream;
    }
    this.size++;
    return this.#added++;
  }

  pop(): ClockEvent {
    const event = this.#next ? this.#next.pop() : this.#heap.pop();
    const streams = this.#streams;
    let { nextTime, nextSerial } = this.#heap;
    let next: Stream | undefined;
    for (let i = 0; i < streams.length; i++) {
      const stream = streams[i]!;
      const time = stream.nextTime;
      if (time > nextTime || (time === nextTime && stream.nextSerial >= nextSerial)) continue;
      nextTime = time;
      nextSerial = stream.nextSerial;
      next = stream;
    }
    this.nextTime = nextTime;
    this.#next = next;
    this.size--;
    return event;
  }
}

/** A ring of events in the order of their times. One that would break the order goes to the heap. */
export class Stream {
  nextTime = Infinity;
  nextSerial = Infinity;
  #lastTime = -Infinity;
  #first = 0;
  #size = 0;
  #events: (ClockEvent | undefined)[] = new Array(64).fill(undefined);
  /** A time and a serial number for each. */
  #keys = new Float64Array(2 * 64);

  constructor(private readonly queue: EventQueue) {}

  add(time: number, event: ClockEvent): void {
    if (time < this.#lastTime) {
      this.queue.add(time, event);
      return;
    }
    if (this.#size === this.#events.length) this.#grow();
    const serial = this.queue.enlist(time, this);
    const slot = this.#slot(this.#size);
    this.#events[slot] = event;
    this.#keys[2 * slot] = this.#lastTime = time;
    this.#keys[2 * slot + 1] = serial;
    if (this.#size++ > 0) return;
    this.nextTime = time;
    this.nextSerial = serial;
  }

  pop(): ClockEvent {
    const event = this.#events[this.#first]!;
    this.#events[this.#first] = undefined;
    const first = this.#slot(1);
    const isEmpty = --this.#size === 0;
    this.#first = first;
    this.nextTime = isEmpty ? Infinity : this.#keys[2 * first]!;
    this.nextSerial = isEmpty ? Infinity : this.#keys[2 * first + 1]!;
    return event;
  }

  #slot(index: number): number {
    return (this.#first + index) & (this.#events.length - 1);
  }

  /** A full ring twice over holds its events in order from the same first slot. */
  #grow(): void {
    const keys = new Float64Array(2 * this.#keys.length);
    keys.set(this.#keys);
    keys.set(this.#keys, this.#keys.length);
    this.#keys = keys;
    this.#events = this.#events.concat(this.#events);
    this.#events.fill(undefined, 0, this.#first).fill(undefined, this.#first + this.#size);
  }
}
