import type { KeyTable } from '@ibkit/codec';
import { ReceiveQueue } from '../engine/receive-queue.js';
import type { Ring } from '../families/ring.js';
import { checkKnown, checkWhole } from './errors.js';
import { Lifetime } from './lifetime.js';
import { LIMITS } from './limits.js';
import type { ProtectionDomain } from './protection-domain.js';
import { ReceivePoster } from './receive-poster.js';
import type { ReceiveRequest } from './requests.js';

/** The size of a shared receive queue. */
export interface SharedReceiveQueueOptions {
  /** Requests that may be posted and not yet polled; 256 unless given. */
  readonly depth?: number | undefined;
  /** In one request's scatter list; 1 unless given. */
  readonly maxSegments?: number | undefined;
}

const OPTIONS: KeyTable<SharedReceiveQueueOptions> = { depth: true, maxSegments: true };

/** Receive requests that any of several queue pairs may take. Each reports to its own completion queue. */
export class SharedReceiveQueue {
  /** The domain whose keys its requests use. */
  readonly domain: ProtectionDomain;
  /** Requests that may be posted and not yet polled. */
  readonly depth: number;
  /** In one request's scatter list. */
  readonly maxSegments: number;
  /** @internal */
  readonly lifetime: Lifetime;
  /** @internal */
  readonly poster: ReceivePoster;
  /** @internal */
  readonly hardware: ReceiveQueue;

  /** @internal */
  constructor(domain: ProtectionDomain, options: SharedReceiveQueueOptions) {
    checkKnown('createSharedReceiveQueue', options, OPTIONS);
    const { depth = 256, maxSegments = 1 } = options;
    const { adapter } = domain;
    const format = adapter.formats.sharedReceive;
    this.domain = domain;
    this.depth = checkWhole('depth', depth, 1, LIMITS.queueDepth);
    this.maxSegments = checkWhole('maxSegments', maxSegments, 0, LIMITS.segments);
    this.lifetime = new Lifetime('shared receive queue', [domain.lifetime]);
    const srqn = adapter.nextNumber();
    this.poster = new ReceivePoster(adapter.memory, format, srqn, {
      depth,
      maxSegments,
      shared: true,
    });
    this.poster.reset();
    this.hardware = new ReceiveQueue(this.poster.ring, format, srqn);
    this.hardware.onLimit = () =>
      adapter.events?.raise({ type: 'srqLimitReached', sharedReceiveQueue: this });
  }

  /** Once a message leaves fewer requests than this, `srqLimitReached` is raised and it becomes 0. */
  get limit(): number {
    return this.hardware.limit;
  }

  set limit(limit: number) {
    this.lifetime.check();
    this.hardware.limit = checkWhole('limit', limit, 0, this.depth);
  }

  /** Its memory, for posting by hand. */
  get ring(): Ring {
    return this.poster.ring.view();
  }

  /** Offers room for one message. Throws `ENOMEM` if the queue is full. */
  postReceive(request: ReceiveRequest): void {
    this.lifetime.check();
    this.poster.post(request);
  }

  /** Throws `EBUSY` while a queue pair uses it. */
  destroy(): void {
    if (this.lifetime.end()) this.poster.ring.free();
  }
}
