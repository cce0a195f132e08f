export type { QueuePairAttributes, QueuePairState } from './engine/attributes.js';
export type { AdapterCounters } from './engine/counters.js';
export type { FrameSink, QueuePairEventType } from './engine/qp-context.js';
export type { FamilyName } from './families/index.js';
export type { Ring } from './families/ring.js';
export type { HostMemory, MappableMemory } from './memory/host-memory.js';
export { LocalMemory } from './memory/local-memory.js';
export type { Access, Segment } from './memory/region.js';
export type { AdapterOptions } from './verbs/adapter.js';
export { Adapter } from './verbs/adapter.js';
export { AddressHandle } from './verbs/address-handle.js';
export { CompletionQueue } from './verbs/completion-queue.js';
export type { ConnectionOptions, Endpoint } from './verbs/connection.js';
export { connect } from './verbs/connection.js';
export type { VerbsErrorCode } from './verbs/errors.js';
export { VerbsError } from './verbs/errors.js';
export type { AsyncEvent, PortEventType } from './verbs/events.js';
export type { DeviceLimits } from './verbs/limits.js';
export type { MemoryRange } from './verbs/memory-region.js';
export { MemoryRegion } from './verbs/memory-region.js';
export { MemoryWindow } from './verbs/memory-window.js';
export { ProtectionDomain } from './verbs/protection-domain.js';
export { QueuePair } from './verbs/queue-pair.js';
export type { QueuePairCapacity, QueuePairOptions } from './verbs/queue-pair-options.js';
export type {
  AtomicRequest,
  BindRequest,
  InvalidateRequest,
  ReceiveRequest,
  RequestId,
  SendFlags,
  SendRequest,
  TransferRequest,
} from './verbs/requests.js';
export type { SharedReceiveQueueOptions } from './verbs/shared-receive-queue.js';
export { SharedReceiveQueue } from './verbs/shared-receive-queue.js';
export type { QueuePairChanges } from './verbs/transitions.js';
export type { CompletionStatus, MessageSource, WorkCompletion } from './verbs/work-completion.js';
export type { GlobalRoute, Offloads, Path, QueuePairType, SendOperation } from './work.js';
export { MAX_MESSAGE_SIZE } from './work.js';
