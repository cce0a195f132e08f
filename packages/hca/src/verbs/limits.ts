import { MAX_QUEUE_PAIRS } from '../engine/engine.js';
import { FAMILIES, type FamilyName } from '../families/index.js';
import { MAX_KEYS } from '../memory/keys.js';
import { MAX_MESSAGE_SIZE } from '../work.js';

/** What an adapter can do: libibverbs' `ibv_device_attr`. Only memory limits what is not here. */
export interface DeviceLimits {
  /** That can exist at once. */
  readonly queuePairs: number;
  /** Regions and windows together. */
  readonly keys: number;
  /** Requests in one send, receive or shared receive queue. */
  readonly queueDepth: number;
  /** Completions in one queue. */
  readonly completionQueueDepth: number;
  /** In one gather or scatter list. */
  readonly segments: number;
  /** Bytes in one request. */
  readonly inlineData: number;
  /** READs and atomics in flight on one queue pair, in each direction. */
  readonly outstandingReads: number;
  /** Bytes in one message. */
  readonly messageSize: number;
  /** Entries in each port's P_Key table. */
  readonly pKeys: number;
  /** Entries in each port's GID table. */
  readonly gids: number;
  /** It has type 2 windows, local invalidation and SEND with invalidate. */
  readonly invalidation: boolean;
  /** It has queue pairs that send Ethernet frames. */
  readonly rawPacket: boolean;
}

export const LIMITS = {
  queuePairs: MAX_QUEUE_PAIRS,
  keys: MAX_KEYS,
  queueDepth: 32_768,
  completionQueueDepth: 2 ** 22,
  segments: 30,
  inlineData: 912,
  outstandingReads: 16,
  messageSize: MAX_MESSAGE_SIZE,
  pKeys: 64,
  gids: 8,
} as const;

export function limitsOf(family: FamilyName): DeviceLimits {
  const { invalidation, rawPacket } = FAMILIES[family];
  return { ...LIMITS, invalidation, rawPacket };
}
