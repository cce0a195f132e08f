import { InputError } from '../input/input-error.js';
import type { Workload } from './options.js';
import type { FlowPlan } from './patterns.js';

/** Enough to keep the fastest link busy over a round trip. */
const BYTES_IN_FLIGHT = 256 * 1024;
const HEADER_BYTES = 32;
const MAX_WINDOW = 4096;
const MAX_FLOWS_AT_ONCE = 4;

/** Past this much in all, senders keep less in flight. */
const MEMORY_BUDGET = 512 * 2 ** 20;
/** Roughly what a message in flight takes besides its buffer. */
const BOOKKEEPING_BYTES = 2048;
/** The most that one message from each sender may add up to. */
const MEMORY_LIMIT = 8 * 2 ** 30;

export interface Concurrency {
  /** Of one sender's flows. */
  readonly flowsAtOnce: number;
  /** Messages that a flow keeps in flight. Each has a receive buffer. */
  readonly window: number;
}

/** Keeps memory the same however many messages or flows there are in all. */
export function concurrencyFor(
  { senders, flowsPerSender }: FlowPlan,
  { size, count }: Workload,
): Concurrency {
  if (senders.length * size > MEMORY_LIMIT) {
    const most = Math.floor(MEMORY_LIMIT / senders.length);
    throw new InputError(
      `receive buffers may take ${MEMORY_LIMIT / 2 ** 30} GiB, so with ${senders.length} senders the size can be ${most} at most, not ${size}`,
    );
  }
  const perSender = MEMORY_BUDGET / (size + BOOKKEEPING_BYTES) / senders.length;
  const flowsAtOnce = atLeastOne(Math.min(flowsPerSender, MAX_FLOWS_AT_ONCE, perSender));
  const wanted = 1 + Math.ceil(BYTES_IN_FLIGHT / (size + HEADER_BYTES));
  return {
    flowsAtOnce,
    window: atLeastOne(Math.min(count, wanted, MAX_WINDOW, perSender / flowsAtOnce)),
  };
}

function atLeastOne(count: number): number {
  return Math.max(1, Math.floor(count));
}
