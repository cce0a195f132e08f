import { Fifo } from '@ibkit/fabric';
import { VerbsError } from '../common/errors.js';
import type { QueuePairType, SendOperation, SendWork } from '../common/work.js';
import type { SendFormat, SendShape, SendWriter } from '../formats/family.js';
import { RingMemory } from '../formats/ring.js';
import type { MappableMemory } from '../memory/host-memory.js';
import type { RequestId } from './arguments.js';

export interface PostedSend {
  readonly tag: number;
  readonly id: RequestId;
  readonly operation: SendOperation;
  readonly signaled: boolean;
}

/** The driver's side of a send queue: it writes WQEs, and remembers what each was for. */
export class SendPoster {
  readonly ring: RingMemory;
  /** From the first request after a reset. */
  #writer: SendWriter | undefined = undefined;
  #posted: Fifo<PostedSend> | undefined = undefined;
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
    return this.#posted?.size ?? 0;
  }

  /** Requests after the last signaled one, which no completion will retire unless one fails. */
  get unsignaled(): number {
    let signaled = this.outstanding;
    while (signaled > 0 && !this.#posted!.at(signaled - 1)!.signaled) signaled--;
    return this.outstanding - signaled;
  }

  reset(): void {
    this.ring.bytes.fill(0);
    this.#writer = this.#posted = undefined;
    this.#slots = 0;
  }

  checkRoom(works: readonly SendWork[]): void {
    let slots = this.#slots;
    for (const { operation } of works) slots += this.#slotsFor(operation);
    if (this.outstanding + works.length <= this.depth && slots <= this.ring.slots) return;
    const advice = `poll a signaled request's completion, or raise sendDepth above ${this.depth}`;
    throw new VerbsError('ENOMEM', `the send queue is full: ${advice}`);
  }

  /** There must be room. Returns the doorbell to ring. */
  post(work: SendWork, id: RequestId, qpn: number, type: QueuePairType): Uint8Array {
    this.#writer ??= this.format.writer(this.ring, qpn, type);
    this.#posted ??= new Fifo();
    this.#slots += this.#slotsFor(work.operation);
    const doorbell = this.#writer.post(work);
    const { tag, operation, signaled } = work;
    this.#posted.push({ tag, id, operation: operation as SendOperation, signaled });
    return doorbell;
  }

  /** Frees the WQE that a CQE names, and the unsignaled ones before it. */
  retire(tag: number): PostedSend | undefined {
    while (this.#posted?.size) {
      const posted = this.#posted.shift()!;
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
