import type { KeyTable } from '@ibkit/codec';
import type { FrameSink } from '../engine/qp-context.js';
import { TRANSPORTS } from '../transport/transports.js';
import type { QueuePairType } from '../work.js';
import type { Adapter } from './adapter.js';
import type { CompletionQueue } from './completion-queue.js';
import {
  checkChoice,
  checkFlag,
  checkFunction,
  checkKnown,
  checkWhole,
  invalid,
  VerbsError,
} from './errors.js';
import { LIMITS } from './limits.js';
import type { SharedReceiveQueue } from './shared-receive-queue.js';

/** The sizes of a queue pair: libibverbs' `ibv_qp_cap`. Each is enforced exactly. */
export interface QueuePairCapacity {
  /** Requests that may be posted and not yet polled; 64 unless given. */
  readonly sendDepth: number;
  /** Receive requests that may be posted and not yet polled; 64 unless given, and 0 with a shared receive queue. */
  readonly receiveDepth: number;
  /** In one send request's gather list; 2 unless given. */
  readonly maxSegments: number;
  /** In one receive request's scatter list; `maxSegments` unless given, and 0 with a shared receive queue. */
  readonly maxReceiveSegments: number;
  /** Bytes of one request's `inline`. Unless given, 128 on a raw packet queue pair and 0 on others. */
  readonly maxInlineData: number;
}

/** What a queue pair is, and where it reports. */
export interface QueuePairOptions extends Partial<QueuePairCapacity> {
  /** `rc` unless given. */
  readonly type?: QueuePairType | undefined;
  /** Unless given, a new one that is deep enough for both queues. */
  readonly sendCq?: CompletionQueue | undefined;
  /** `sendCq` unless given. */
  readonly receiveCq?: CompletionQueue | undefined;
  /** Takes the place of its own receive queue. */
  readonly sharedReceiveQueue?: SharedReceiveQueue | undefined;
  /** Every send request completes, whatever its `signaled`. */
  readonly signalAll?: boolean | undefined;
  /** Where a raw packet queue pair's frames go. */
  readonly sink?: FrameSink | undefined;
  /** The port that `connect` and `activate` choose; the adapter's lowest cabled one unless given. */
  readonly port?: number | undefined;
  /** The first PSN that they choose; drawn from the fabric's seed unless given. */
  readonly psn?: number | undefined;
}

const OPTIONS: KeyTable<QueuePairOptions> = {
  type: true,
  sendDepth: true,
  receiveDepth: true,
  maxSegments: true,
  maxReceiveSegments: true,
  maxInlineData: true,
  sendCq: true,
  receiveCq: true,
  sharedReceiveQueue: true,
  signalAll: true,
  sink: true,
  port: true,
  psn: true,
};
const TYPES = Object.keys(TRANSPORTS) as QueuePairType[];

export function checkOptions(adapter: Adapter, options: QueuePairOptions): QueuePairCapacity {
  checkKnown('createQueuePair', options, OPTIONS);
  const { type = 'rc', sendCq, receiveCq, sharedReceiveQueue: shared } = options;
  const isRaw = checkChoice('type', type, TYPES) === 'rawPacket';
  if (isRaw && !adapter.formats.rawPacket)
    throw new VerbsError('EOPNOTSUPP', `${adapter.family} has no rawPacket queue pairs`);
  if (options.sink !== undefined) checkFunction('sink', options.sink);
  if (options.sink && !isRaw) invalid('only a rawPacket queue pair has a sink');
  checkFlag('signalAll', options.signalAll);
  const owners = [sendCq, receiveCq, shared && (shared.domain ?? {})];
  if (owners.some((owner) => owner && owner.adapter !== adapter))
    invalid("a queue pair's queues must be its own adapter's");
  for (const other of [sendCq, receiveCq, shared]) other?.lifetime.check();
  if (adapter.engine.queuePairs.size === LIMITS.queuePairs)
    throw new VerbsError('ENOMEM', 'no queue pair numbers are left');

  const {
    sendDepth = 64,
    receiveDepth = 64,
    maxSegments = 2,
    maxReceiveSegments = maxSegments,
    maxInlineData = isRaw ? 128 : 0,
  } = options;
  return Object.freeze({
    sendDepth: checkWhole('sendDepth', sendDepth, 0, LIMITS.queueDepth),
    receiveDepth: shared ? 0 : checkWhole('receiveDepth', receiveDepth, 0, LIMITS.queueDepth),
    maxSegments: checkWhole('maxSegments', maxSegments, 0, LIMITS.segments),
    maxReceiveSegments: shared
      ? 0
      : checkWhole('maxReceiveSegments', maxReceiveSegments, 0, LIMITS.segments),
    maxInlineData: checkWhole('maxInlineData', maxInlineData, 0, LIMITS.inlineData),
  });
}
