import type { KeyTable } from '@ibkit/codec';
import { checkKnown, checkWhole } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import type { Ring } from '../formats/ring.js';
import type { ReceiveRequest, SharedReceiveQueueOptions } from './arguments.js';
import type { Domain, Interruptible } from './driver.js';
import { Lifetime } from './lifetime.js';
import { SharedReceiveQueue } from './model.js';
import { ReceivePoster } from './receive-poster.js';

const OPTIONS: KeyTable<SharedReceiveQueueOptions> = { depth: true, maxSegments: true };

export class Srq extends SharedReceiveQueue implements Interruptible {
  readonly depth: number;
  readonly maxSegments: number;
  readonly srqn: number;
  readonly lifetime: Lifetime;
  readonly poster: ReceivePoster;

  constructor(
    readonly domain: Domain,
    options: SharedReceiveQueueOptions,
  ) {
    super();
    checkKnown('createSharedReceiveQueue', options, OPTIONS);
    const { depth = 256, maxSegments = 1 } = options;
    const { face, memory, formats, queues } = domain.adapter;
    this.depth = checkWhole('depth', depth, 1, LIMITS.queueDepth);
    this.maxSegments = checkWhole('maxSegments', maxSegments, 0, LIMITS.segments);
    this.lifetime = new Lifetime('shared receive queue', [domain.lifetime]);
    this.poster = new ReceivePoster(memory, formats.sharedReceive, depth, maxSegments, true);
    this.srqn = face.create({
      kind: 'sharedReceiveQueue',
      domain: domain.number,
      ring: this.poster.ring.setup,
    });
    this.poster.reset(this.srqn);
    queues.set(this.srqn, this);
  }

  get limit(): number {
    return this.domain.adapter.face.query('sharedReceiveQueue', this.srqn)?.limit ?? 0;
  }

  set limit(limit: number) {
    this.lifetime.check();
    this.domain.adapter.face.armLimit(this.srqn, checkWhole('limit', limit, 0, this.depth));
  }

  get ring(): Ring {
    return this.poster.ring.view();
  }

  postReceive(request: ReceiveRequest): void {
    this.lifetime.check();
    this.poster.post(request);
  }

  destroy(): void {
    if (!this.lifetime.end()) return;
    const { face, queues } = this.domain.adapter;
    face.destroy('sharedReceiveQueue', this.srqn);
    queues.delete(this.srqn);
    this.poster.ring.free();
  }

  handleInterrupt(): void {
    this.domain.adapter.raise({ type: 'srqLimitReached', sharedReceiveQueue: this });
  }
}
