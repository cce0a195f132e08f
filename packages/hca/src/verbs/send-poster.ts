import { Fifo } from '@ibkit/fabric';
import type { SendFormat, SendShape, SendWriter } from '../families/family.js';
import { RingMemory } from '../families/ring.js';
import type { MappableMemory } from '../memory/host-memory.js';
import type { QueuePairType, SendOperation, SendWork } from '../work.js';
import { VerbsError } from './errors.js';
import type { RequestId } from './requests.js';

export interface PostedSend {
  readonly tag: number;
  readonly id: RequestId;
  readonly operation: SendOperation;
  readonly signaled: boolean;
}

/** The driver's side of a send queue: it writes WQEs, and remembers what each was for. */
export class SendPoster {
  readonly ring: RingMemory;
  #writer!: SendWriter;
  #posted!: Fifo<PostedSend>;
  /** The slots set aside for what is posted. Only binds can use up the ring before the depth is reached. */
  #slots = 0;

  constructor(
    memory: MappableMemory,
    private readonly shape: SendShape,
    private readonly format: SendFormat,
    private readonly depth: number,
  ) {
    this.ring = new RingMemory(memory, shape);
  }

  get outstanding(): number {
    return this.#posted.size;
  }

  /** Requests after the last signaled one, which no completion will retire unless one fails. */
  get unsignaled(): number {
    const posted = this.#posted;
    let count = 0;
    while (count < posted.size && !posted.at(posted.size - 1 - count)!.signaled) count++;
    return count;
  }

  reset(qpn: number, type: QueuePairType): void {
    this.ring.bytes.fill(0);
    this.#writer = this.format.writer(this.ring, qpn, type);
    this.#posted = new Fifo();
    this.#slots = 0;
  }

  checkRoom(works: readonly SendWork[]): void {
    let slots = this.#slots;
    for (const { operation } of works) slots += this.#slotsFor(operation);
    if (this.#posted.size + works.length <= this.depth && slots <= this.ring.slots) return;
    const advice = `poll a signaled request's completion, or raise sendDepth above ${this.depth}`;
    throw new VerbsError('ENOMEM', `the send queue is full: ${advice}`);
  }

  /** There must be room. Returns the doorbell to ring. */
  post(work: SendWork, id: RequestId): Uint8Array {
    this.#slots += this.#slotsFor(work.operation);
    const doorbell = this.#writer.post(work);
    this.#posted.push({
      tag: work.tag,
      id,
      operation: work.operation as SendOperation,
      signaled: work.signaled,
    });
    return doorbell;
  }

  /** Frees the WQE that a CQE names, and the unsignaled ones before it. */
  retire(tag: number): PostedSend | undefined {
    for (let posted = this.#posted.shift(); posted; posted = this.#posted.shift()) {
      this.#slots -= this.#slotsFor(posted.operation);
      if (posted.tag === tag) return posted;
    }
    return undefined;
  }

  #slotsFor(operation: SendWork['operation']): number {
    const isBind = operation === 'bindWindow' || operation === 'localInvalidate';
    return isBind ? this.shape.slotsPerBind : this.shape.slotsPerTransfer;
  }
}
