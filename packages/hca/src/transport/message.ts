import { CompletionSyndrome } from '@ibkit/prm';
import { mtuOf } from '../engine/port-tables.js';
import type { QpContext } from '../engine/qp-context.js';
import { type Extent, totalLength } from '../memory/region.js';
import {
  ATOMIC_SIZE,
  fetchesData,
  isAtomic,
  MAX_MESSAGE_SIZE,
  type QueuePairType,
  type SendWork,
} from '../work.js';

const LOCAL: readonly SendWork['operation'][] = ['nop', 'bindWindow', 'localInvalidate'];
const ALLOWED: Record<QueuePairType, readonly SendWork['operation'][]> = {
  rc: [...LOCAL, 'send', 'write', 'read', 'compareSwap', 'fetchAdd'],
  uc: [...LOCAL, 'send', 'write'],
  ud: ['nop', 'send'],
  rawPacket: ['nop', 'send'],
};

/** A send WQE that a requester has begun. */
export class Message {
  readonly length: number;
  /** Its response carries data. */
  readonly fetches: boolean;
  /** `undefined` if a local key is bad. A READ or an atomic finds out when its data arrives. */
  readonly extents: readonly Extent[] | undefined;
  /** Not 0 if it has failed locally. */
  syndrome: number;
  /** It owns the packets from `first` up to `end`; a READ, its responses. */
  first = 0;
  end = 0;

  constructor(
    readonly work: SendWork,
    qp: QpContext,
  ) {
    this.length = totalLength(work.pieces);
    this.fetches = fetchesData(work.operation);
    const access = this.fetches ? 'localWrite' : undefined;
    this.extents = qp.engine.keys.resolveLocal(work.pieces, qp.domain, access);
    if (!isLegal(work, qp)) this.syndrome = CompletionSyndrome.localQpOperation;
    else if (!this.#hasLegalLength(qp)) this.syndrome = CompletionSyndrome.localLength;
    else this.syndrome = this.extents || this.fetches ? 0 : CompletionSyndrome.localProtection;
  }

  /** It has failed already, or is not meant to leave the adapter. */
  get sendsNothing(): boolean {
    return this.syndrome !== 0 || LOCAL.includes(this.work.operation);
  }

  /** Ends a message that `sendsNothing`, which must be the oldest. */
  finishLocally(qp: QpContext): void {
    const { operation, binding, invalidate } = this.work;
    const { keys } = qp.engine;
    const refused =
      !this.syndrome &&
      (binding
        ? !keys.bind(binding, qp)
        : operation === 'localInvalidate' && !keys.invalidate(invalidate!, qp));
    this.finish(qp, refused ? CompletionSyndrome.memoryWindowBind : this.syndrome);
  }

  finish(qp: QpContext, syndrome: number): void {
    qp.sends.complete(this.work, syndrome, this.length);
    if (syndrome) qp.sendFailed();
  }

  #hasLegalLength({ setup, port }: QpContext): boolean {
    if (isAtomic(this.work.operation)) return this.length === ATOMIC_SIZE;
    return this.length <= (setup.type === 'ud' ? mtuOf(port!) : MAX_MESSAGE_SIZE);
  }
}

function isLegal(work: SendWork, { setup, domain, attributes }: QpContext): boolean {
  const { operation } = work;
  if (!ALLOWED[setup.type].includes(operation)) return false;
  if (operation === 'send' && work.invalidate !== undefined) return setup.type === 'rc';
  if (setup.type === 'rawPacket') return work.immediate === undefined;
  if (work.destination) return (work.destination.domain ?? domain) === domain;
  if (!fetchesData(operation)) return true;
  const hasInline = work.pieces.some((piece) => piece instanceof Uint8Array);
  return !hasInline && attributes.maxOutstandingReads > 0;
}
