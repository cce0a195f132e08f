import type { SendFormat, SendWriter } from '../families/family.js';
import type { RingShape } from '../families/ring.js';
import { RingMemory } from '../families/ring.js';
import { Fifo } from '../fifo.js';
import type { MappableMemory } from '../memory/host-memory.js';
import type { QueuePairType, SendOperation, SendWork } from '../work.js';
import { VerbsError } from './errors.js';
import type { RequestId } from './requests.js';

export interface PostedSend {
  readonly tag: number;
  readonly id: RequestId;
  readonly operation: SendOperation;
}

/** The driver's side of a send queue: it writes WQEs, and remembers what each was for. */
export class SendPoster {
  readonly ring: RingMemory;
  #writer!: SendWriter;
  #posted!: Fifo<PostedSend>;

  constructor(
    memory: MappableMemory,
    shape: RingShape,
    private readonly format: SendFormat,
    private readonly depth: number,
  ) {
    this.ring = new RingMemory(memory, shape);
  }

  get outstanding(): number {
    return this.#posted.size;
  }

  reset(qpn: number, type: QueuePairType): void {
    this.ring.bytes.fill(0);
    this.#writer = this.format.writer(this.ring, qpn, type);
    this.#posted = new Fifo();
  }

  checkRoom(requests: number): void {
    if (this.#posted.size + requests <= this.depth) return;
    const advice = `poll a signaled request's completion, or raise sendDepth above ${this.depth}`;
    throw new VerbsError('ENOMEM', `the send queue is full: ${advice}`);
  }

  /** Returns the doorbell to ring. */
  post(work: SendWork, id: RequestId): Uint8Array {
    this.checkRoom(1);
    const doorbell = this.#writer.post(work);
    this.#posted.push({ tag: work.tag, id, operation: work.operation as SendOperation });
    return doorbell;
  }

  /** Frees the WQE that a CQE names, and the unsignaled ones before it. */
  retire(tag: number): PostedSend | undefined {
    let posted = this.#posted.shift();
    while (posted && posted.tag !== tag) posted = this.#posted.shift();
    return posted;
  }
}
