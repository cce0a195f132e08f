import { EventHeap } from './event-heap.js';

/** An event in the heap is one integer: its subject times this, plus the index of its stream. */
const MOST_STREAMS = 16;

/**
 * Events by time, and ties in the order they were added. An event is an integer, its subject, for
 * the handler of a `Stream`. Most events come a fixed delay after their cause, so those of one
 * stream are added in order and need no heap.
 */
export class EventQueue {
  /** `Infinity` if there are no events. */
  nextTime = Infinity;
  size = 0;
  #added = 0;
  readonly #heap = new EventHeap<number>();
  readonly #streams: Stream[] = [];
  /** The stream that has the next event; the heap if `undefined`. */
  #next: Stream | undefined = undefined;

  stream(handler: (subject: number) => void): Stream {
    if (this.#streams.length === MOST_STREAMS) throw new Error('a clock has too many streams');
    const stream = new Stream(this, this.#streams.length, handler);
    this.#streams.push(stream);
    return stream;
  }

  /** Takes an event that would break the order of its stream. */
  addOutOfOrder(time: number, stream: Stream, subject: number): void {
    this.#heap.push(time, subject * MOST_STREAMS + stream.index, this.enlist(time, undefined));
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

  fireNext(): void {
    let stream = this.#next;
    let subject: number;
    if (stream) {
      subject = stream.pop();
    } else {
      const event = this.#heap.pop();
      stream = this.#streams[event % MOST_STREAMS]!;
      subject = (event - stream.index) / MOST_STREAMS;
    }
    this.size--;
    this.#findNext();
    stream.handler(subject);
  }

  #findNext(): void {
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
  }
}

const FIRST_CAPACITY = 16;

/** The events of one handler, in a ring in the order of their times. */
export class Stream {
  nextTime = Infinity;
  nextSerial = Infinity;
  #lastTime = -Infinity;
  #first = 0;
  #size = 0;
  #subjects = new Int32Array(FIRST_CAPACITY);
  /** A time and a serial number for each event. */
  #keys = new Float64Array(2 * FIRST_CAPACITY);

  constructor(
    private readonly queue: EventQueue,
    readonly index: number,
    readonly handler: (subject: number) => void,
  ) {}

  /** Has the handler called with `subject` at `time`. */
  add(time: number, subject: number): void {
    if (time < this.#lastTime && this.#size > 0) {
      this.queue.addOutOfOrder(time, this, subject);
      return;
    }
    if (this.#size === this.#subjects.length) this.#grow();
    const serial = this.queue.enlist(time, this);
    const slot = (this.#first + this.#size) & (this.#subjects.length - 1);
    this.#subjects[slot] = subject;
    this.#keys[2 * slot] = this.#lastTime = time;
    this.#keys[2 * slot + 1] = serial;
    if (this.#size++ > 0) return;
    this.nextTime = time;
    this.nextSerial = serial;
  }

  pop(): number {
    const subject = this.#subjects[this.#first]!;
    const first = (this.#first + 1) & (this.#subjects.length - 1);
    const isEmpty = --this.#size === 0;
    this.#first = first;
    this.nextTime = isEmpty ? Infinity : this.#keys[2 * first]!;
    this.nextSerial = isEmpty ? Infinity : this.#keys[2 * first + 1]!;
    return subject;
  }

  /** A full ring twice over holds its events in order from the same first slot. */
  #grow(): void {
    this.#subjects = twiceOver(this.#subjects, new Int32Array(2 * this.#size));
    this.#keys = twiceOver(this.#keys, new Float64Array(4 * this.#size));
  }
}

function twiceOver<Ring extends Int32Array | Float64Array>(ring: Ring, doubled: Ring): Ring {
  doubled.set(ring);
  doubled.set(ring, ring.length);
  return doubled;
}
